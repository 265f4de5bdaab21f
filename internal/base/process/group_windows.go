package process

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// group is a hook and its descendants: a job object. It misses a child that starts before the hook has joined, and
// is empty if the system refuses a job; the hook itself is stopped in any case.
type group struct{ job windows.Handle }

func startGroup(cmd *exec.Cmd) (group, error) {
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	job, _ := windows.CreateJobObject(nil, nil)
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return group{job}, nil
}

// terminate kills, since Windows has no polite request that every program hears.
func (g group) terminate() { g.kill() }
func (g group) kill()      { _ = windows.TerminateJobObject(g.job, 1) }
func (g group) release()   { _ = windows.CloseHandle(g.job) }
