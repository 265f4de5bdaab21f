package process

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// family is a hook and its descendants: a job object. It misses a child that starts before the hook has joined, and
// is empty if the system refuses a job; the hook itself is stopped in any case.
type family struct{ job windows.Handle }

func startFamily(cmd *exec.Cmd) (family, error) {
	if err := cmd.Start(); err != nil {
		return family{}, err
	}
	job, _ := windows.CreateJobObject(nil, nil)
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return family{job}, nil
}

// ask kills, since Windows has no polite request that every program hears.
func (f family) ask()     { f.kill() }
func (f family) kill()    { _ = windows.TerminateJobObject(f.job, 1) }
func (f family) release() { _ = windows.CloseHandle(f.job) }
