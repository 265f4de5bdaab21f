package manifest

import (
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"navwatch/internal/config/sourceformat"
)

// Converter is one [[converter]]: a program that turns files of some format into GLB.
type Converter struct {
	// Match is a glob in which case does not count. Without a slash it is tried on the last part of a file's name.
	Match string
	// Command holds the program and its arguments, in which {in} and {out} stand for the two files. It is empty in an
	// entry that only gives a built-in converter its inputs or its timeout.
	Command []string
	// Inputs are the other files that the program reads, as paths or globs like a source's.
	Inputs []string
	// Timeout is how long one conversion may take, or zero for the default.
	Timeout time.Duration
	// Line is where the converter's match stands in the manifest.
	Line int
}

func readConverter(t *table) Converter {
	c := Converter{Match: t.path("match"), Line: t.place("match"), Command: t.command("command")}
	c.Timeout = t.seconds("timeout", 0)
	t.require("match", `"*.usd"`)
	if !sourceformat.Of(c.Match).HasConverter() {
		t.require("command", `["usd2glb", "{in}", "{out}"]`)
	}
	if !doublestar.ValidatePattern(c.Match) {
		t.reject("match", "%q is not a valid glob; close each [ and {", c.Match)
	}
	if _, isList := t.values["command"].([]any); isList && !strings.Contains(strings.Join(c.Command, " "), "{out}") {
		t.reject("command", `command does not say where to write; pass "{in}" for the file to read and "{out}" for the GLB`)
	}
	value, given := t.get("inputs")
	list, ok := value.([]any)
	if given && !ok {
		t.wrongType("inputs", value, `a list of paths or globs, as in ["props/*.usd"]`)
	}
	for _, item := range list {
		input, _ := item.(string)
		if strings.TrimSpace(input) == "" {
			t.reject("inputs", "inputs holds %s; put a path or a glob there, in quotes", describe(item))
		}
		c.Inputs = append(c.Inputs, strings.ReplaceAll(input, `\`, "/"))
	}
	return c
}
