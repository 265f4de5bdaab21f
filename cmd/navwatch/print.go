package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"navwatch/internal/base/diag"
)

// The ANSI colours of the labels.
const (
	red    = "1;31"
	yellow = "1;33"
)

// printJSON writes a result to standard output as one line.
func (a *app) printJSON(result any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// printf writes a result to standard output.
func (a *app) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(a.stdout, format, args...)
	return err
}

// printWarnings writes warnings to standard error, except those that the same build has shown already.
func (a *app) printWarnings(warnings []diag.Diagnostic) {
	for i := range warnings {
		if !slices.ContainsFunc(a.warnedEarly, func(d diag.Diagnostic) bool { return reflect.DeepEqual(d, warnings[i]) }) {
			a.printDiagnostic("warning", yellow, &warnings[i])
		}
	}
	a.warnedEarly = nil
}

// printError writes every fault in err to standard error. With --json it also writes one object to standard output:
// the first fault's fields, and all the faults under "errors".
func (a *app) printError(err error) {
	faults := diag.All(err)
	if errors.Is(err, context.Canceled) {
		faults = []*diag.Diagnostic{diag.New("interrupted", "interrupted; finished work is kept, so run the command again to go on")}
	}
	for _, fault := range faults {
		a.printDiagnostic("error", red, fault)
	}
	if a.json && len(faults) > 0 {
		_ = a.printJSON(struct { // the error is already on standard error
			*diag.Diagnostic
			Errors []*diag.Diagnostic `json:"errors"`
		}{faults[0], faults})
	}
}

func (a *app) printDiagnostic(label, colour string, d *diag.Diagnostic) {
	label += ":"
	if isTerminal(a.stderr) && os.Getenv("NO_COLOR") == "" {
		label = "\x1b[" + colour + "m" + label + "\x1b[0m"
	}
	_, _ = fmt.Fprintln(a.stderr, label, printable(d.Error())) // there is nowhere left to report a failure
}

// printable escapes control characters, so that a name in a level cannot drive the terminal.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isTerminal reports whether w is a terminal that can redraw a line.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// counted returns a number with its noun, in the plural if need be.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
