//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// family is a hook and its descendants: a process group. Signalling it fails only when it is gone.
type family struct{ group int }

func startFamily(cmd *exec.Cmd) (family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return family{}, err
	}
	return family{cmd.Process.Pid}, nil
}

func (f family) ask()   { _ = syscall.Kill(-f.group, syscall.SIGTERM) }
func (f family) kill()  { _ = syscall.Kill(-f.group, syscall.SIGKILL) }
func (family) release() {}
