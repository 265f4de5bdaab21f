// Package apirecord lets tests hold the product to a record of what it has offered to users' programs.
package apirecord

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "add what is newly offered to the records of promises")

// Hold fails if a line of a record is no longer offered, or if something is offered that the record lacks. The flag
// -record adds such lines, and never removes one.
func Hold(t *testing.T, path string, offered []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range without(promised, offered) {
		t.Errorf("a promise in %s is broken: %s", path, line)
	}
	added := without(offered, promised)
	if *record {
		all := slices.Sorted(slices.Values(append(promised, added...)))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range added {
		t.Errorf("this is new; if it is offered for good, run the test with -record: %s", line)
	}
}

// without returns the distinct lines that others lacks, in order.
func without(lines, others []string) []string {
	kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	slices.Sort(kept)
	return slices.Compact(kept)
}
