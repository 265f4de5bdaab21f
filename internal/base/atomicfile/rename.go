package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

// patience outlasts an engine that is loading the file or a virus scanner that is checking it, and is short enough
// for Ctrl-C to wait out.
const patience = 2 * time.Second

// Rename is [os.Rename], but tries again for two seconds while another process holds either file, which on Windows
// forbids it. Its error is an [*os.PathError] that names the target.
func Rename(from, to string) error {
	return system{runtime.GOOS, os.Rename, time.Sleep}.replace(from, to)
}

// system is what tests exchange to stand in for Windows.
type system struct {
	name   string
	rename func(from, to string) error
	sleep  func(time.Duration)
}

func (s system) replace(from, to string) error {
	var waited time.Duration
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := s.rename(from, to)
		if err == nil {
			return nil
		}
		if link, ok := errors.AsType[*os.LinkError](err); ok {
			err = link.Err
		}
		if s.held(err) {
			if waited < patience {
				s.sleep(pause)
				waited += pause
				continue
			}
			err = fmt.Errorf("another program may hold it open: %w", err)
		}
		return &os.PathError{Op: "replace", Path: to, Err: err}
	}
}

// What Windows answers when a file is held. A target that is open gives the first.
const (
	accessDenied     syscall.Errno = 5
	sharingViolation syscall.Errno = 32
	lockViolation    syscall.Errno = 33
)

func (s system) held(err error) bool {
	return s.name == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation) || errors.Is(err, lockViolation))
}
