package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// profiled demands that a file is a whole CPU profile: "profiled cpu.prof".
func profiled(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: profiled FILE")
	}
	unzipped, err := gzip.NewReader(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	profile, err := io.ReadAll(unzipped)
	ts.Check(err)
	if !bytes.Contains(profile, []byte("nanoseconds")) {
		ts.Fatalf("%s is no CPU profile", args[0])
	}
}

// appears waits for a command in the background to make a file: "appears out.obj".
func appears(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: appears FILE")
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}
