package main

import (
	"os"
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"

	"navwatch/internal/testing/testformat"
)

// resave rewrites text files as an editor might have saved them: "resave UTF-16LE level.obj".
func resave(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: resave FORM FILE...")
	}
	for _, name := range args[1:] {
		text, known := testformat.Savings(ts.ReadFile(name))[args[0]]
		if !known {
			ts.Fatalf("unknown form %q", args[0])
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o666))
	}
}

// remember sets a variable to what a pattern's group matches in the last output: "remember NAME 'count (\d+)'".
func remember(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: remember NAME PATTERN")
	}
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(match) != 2 {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
