package process

import (
	"cmp"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// resumeProcess stands in for ResumeThread, which needs a handle that package exec does not keep.
var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// group is a hook and its descendants: a job object. It is empty if the system refuses a job; the hook itself is
// stopped in any case.
type group struct{ job windows.Handle }

// startGroup keeps the process suspended until it has joined the job, so that no child of it starts outside.
func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	job, _ := windows.CreateJobObject(nil, nil)
	// The process's creator has every right to it, so only joining can fail.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
		_, _, _ = resumeProcess.Call(process)
	})
	return group{job}, nil
}

// terminate kills, since Windows has no polite request that every program hears.
func (g group) terminate() { g.kill() }
func (g group) kill()      { _ = windows.TerminateJobObject(g.job, 1) }
func (g group) release()   { _ = windows.CloseHandle(g.job) }
