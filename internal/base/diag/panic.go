package diag

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Panic is a panic that has been recovered. It keeps its site when it is raised again on another goroutine.
type Panic struct {
	Value any
	// Site is the line of code that panicked, for a bug report.
	Site string
}

func (p *Panic) Error() string { return fmt.Sprintf("panic: %v, at %s", p.Value, p.Site) }

// Catch calls do, and returns its panic, or nil.
func Catch(do func()) (caught *Panic) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Panic:
			caught = value
		default:
			caught = &Panic{value, panicSite()}
		}
	}()
	do()
	return nil
}

// panicSite must be called by a deferred function, under which the stack of the panic still is.
func panicSite() string {
	const ownFrames = 3
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
		}
	}
}

// Recover calls do, and returns a panic in it as a *[Panic].
func Recover(do func() error) (err error) {
	if caught := Catch(func() { err = do() }); caught != nil {
		return caught
	}
	return err
}

// Recovering returns a task, for a goroutine of its own, that returns a panic as [Recover] does.
func Recovering(task func() error) func() error {
	return func() error { return Recover(task) }
}

const codeInternal = "internal_error"

// Guard calls do, and returns a panic in it as an error about a file, and about an object unless that is "".
func Guard(file, object string, do func() error) (err error) {
	if caught := Catch(func() { err = do() }); caught != nil {
		problem := New(codeInternal, "navwatch failed on this input (%v); this is a bug in navwatch, so please report it "+
			"with the file, and meanwhile change or leave out what is named", caught)
		problem.Object = object
		return problem.In(file, 0)
	}
	return err
}

// IsInternal reports whether an error has come from [Guard].
func IsInternal(err error) bool { return errors.Is(err, Kind(codeInternal)) }
