package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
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

// printResult writes a result to standard output: as JSON if that was asked for, and otherwise as lines of text.
func (a *app) printResult(result any, lines ...string) error {
	if a.json {
		return a.printJSON(result)
	}
	return a.printf("%s\n", printable(strings.Join(lines, "\n")))
}

// printAnswer is printResult for a command that can answer no.
func (a *app) printAnswer(yes bool, result any, lines ...string) error {
	err := a.printResult(result, lines...)
	if err == nil && !yes {
		return errNo
	}
	return err
}

func (a *app) warn(warning *diag.Diagnostic) { a.printDiagnostic("warning", yellow, warning) }

// printWarnings writes warnings to standard error, except those that the same build has shown already.
func (a *app) printWarnings(warnings []diag.Diagnostic) {
	for i := range warnings {
		a.warnOnce(&warnings[i])
	}
	a.warned = nil
}

// warnOnce writes a warning, unless the same build has shown it already.
func (a *app) warnOnce(warning *diag.Diagnostic) {
	if a.warned == nil {
		a.warned = diag.Set{}
	}
	if a.warned.Add(*warning) {
		a.warn(warning)
	}
}

// printError writes every problem in err to standard error. With --json it also writes one object to standard output:
// the first problem's fields, and all the problems under "errors".
func (a *app) printError(err error) {
	problems := diag.All(err)
	if errors.Is(err, context.Canceled) {
		problems = []*diag.Diagnostic{diag.New("interrupted", "interrupted; finished work is kept, so run the command again to go on")}
	}
	for _, problem := range problems {
		a.printDiagnostic("error", red, problem)
	}
	if a.json && len(problems) > 0 {
		_ = a.printJSON(struct { // the error is already on standard error
			*diag.Diagnostic
			Errors []*diag.Diagnostic `json:"errors"`
		}{problems[0], problems})
	}
}

func (a *app) printDiagnostic(label, color string, d *diag.Diagnostic) {
	label += ":"
	if isTerminal(a.stderr) && os.Getenv("NO_COLOR") == "" && enableColor(a.stderr) {
		label = "\x1b[" + color + "m" + label + "\x1b[0m"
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

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// formatPoint writes a point as the flags take it.
func formatPoint(p [3]float64) string {
	return formatNumber(p[0]) + "," + formatNumber(p[1]) + "," + formatNumber(p[2])
}
