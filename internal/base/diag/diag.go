// Package diag holds errors and warnings as values, so that the terminal and JSON show the same thing.
package diag

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Diagnostic is one error or warning. Its message gives the problem and, after a semicolon, the remedy.
type Diagnostic struct {
	// Code is a stable snake_case name for the kind of problem.
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Object  string `json:"object,omitempty"`
	// At is a position in the manifest's frame.
	At *[3]float64 `json:"at,omitempty"`
}

// New returns a diagnostic with a formatted message and no place.
func New(code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Code: code, Message: fmt.Sprintf(format, args...)}
}

// In sets the file and the line, which is 0 if unknown, and returns d.
func (d *Diagnostic) In(file string, line int) *Diagnostic {
	d.File, d.Line = file, line
	return d
}

// Error returns the place and the message on one line.
func (d *Diagnostic) Error() string {
	var text strings.Builder
	if d.File != "" {
		text.WriteString(d.File)
		if d.Line > 0 {
			fmt.Fprintf(&text, ":%d", d.Line)
		}
		text.WriteString(": ")
	}
	if d.Object != "" {
		fmt.Fprintf(&text, "object %q: ", d.Object)
	}
	text.WriteString(d.Message)
	return text.String()
}

// Kind is a code as a target for [errors.Is].
type Kind string

func (k Kind) Error() string { return strings.ReplaceAll(string(k), "_", " ") }

// Is reports whether target is the [Kind] of d's code.
func (d *Diagnostic) Is(target error) bool { return target == Kind(d.Code) }

// All returns the diagnostics in err, which may wrap one or join several. Any other error gets the code "failure".
func All(err error) []*Diagnostic {
	switch e := err.(type) { //nolint:errorlint // this is the walk over the chain
	case nil:
		return nil
	case *Diagnostic:
		return []*Diagnostic{e}
	case interface{ Unwrap() []error }:
		var all []*Diagnostic
		for _, part := range e.Unwrap() {
			all = append(all, All(part)...)
		}
		return all
	case interface{ Unwrap() error }:
		if inner := All(e.Unwrap()); len(inner) > 0 && inner[0].Code != failure {
			return inner
		}
	}
	return []*Diagnostic{{Code: failure, Message: err.Error()}}
}

const failure = "failure"

// Prefixed returns a copy of the diagnostic in err whose message starts with a prefix. Any other error is returned as it is.
func Prefixed(prefix string, err error) error {
	d, ok := errors.AsType[*Diagnostic](err)
	if !ok {
		return err
	}
	prefixed := *d
	prefixed.Message = prefix + d.Message
	return &prefixed
}

// CannotWrite reports a failure to write a file, which what describes.
func CannotWrite(what, path string, err error) error {
	return New("write_failed", "cannot write the %s: %v; check its folder, the permissions and the free space", what, Cause(err)).In(path, 0)
}

// Cause returns a file system's error without its operation and path, for a message that names the file itself.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// Set holds diagnostics by value. Make one with Set{}.
type Set map[identity]bool

// identity is a diagnostic without its pointer.
type identity struct {
	Diagnostic
	at     [3]float64
	placed bool
}

// Add adds a diagnostic, and reports whether it is new.
func (s Set) Add(d Diagnostic) bool {
	key := identity{Diagnostic: d}
	if d.At != nil {
		key.At, key.at, key.placed = nil, *d.At, true
	}
	isNew := !s[key]
	s[key] = true
	return isNew
}
