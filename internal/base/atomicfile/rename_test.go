package atomicfile

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestRenameOutwaitsAHolder(t *testing.T) {
	const forEver = time.Hour
	for _, c := range []struct {
		system      string
		answer      syscall.Errno
		held        time.Duration
		least, most time.Duration
		fails       bool
	}{
		{"windows", sharingViolation, 0, 0, 0, false},
		{"windows", sharingViolation, time.Second, time.Second, 1100 * time.Millisecond, false},
		{"windows", accessDenied, 5 * time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, false},
		{"windows", lockViolation, forEver, patience, patience + 100*time.Millisecond, true},
		{"windows", 2, forEver, 0, 0, true},          // not found
		{"linux", accessDenied, forEver, 0, 0, true}, // the number means something else here
	} {
		var waited time.Duration
		err := system{c.system, func(from, to string) error {
			if waited < c.held {
				return &os.LinkError{Op: "rename", Old: from, New: to, Err: c.answer}
			}
			return nil
		}, func(pause time.Duration) { waited += pause }}.replace("new", "old")
		if waited < c.least || waited > c.most || (err != nil) != c.fails {
			t.Errorf("%+v: %v after %v", c, err, waited)
		}
		if fault, ok := errors.AsType[*os.PathError](err); c.fails &&
			(!ok || fault.Path != "old" || !errors.Is(err, c.answer) || strings.Contains(err.Error(), "another program") != (waited > 0)) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
