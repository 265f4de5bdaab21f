//go:build integration

package integration

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/internal/testing/testproject"
)

// Each of these projects has a make.py, with which Blender writes its level.
func TestProjectsMadeInBlender(t *testing.T) {
	binary := func(t *testing.T, stdin string, args ...string) (stdout, stderr string, exitCode int) {
		var out, errs bytes.Buffer
		command := exec.CommandContext(t.Context(), navwatch, args...)
		command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &out, &errs
		if err := command.Run(); command.ProcessState == nil {
			t.Fatal(err)
		}
		return out.String(), errs.String(), command.ProcessState.ExitCode()
	}
	testproject.Run(t, filepath.Join("testdata", "projects", "*"), binary, func(t *testing.T, folder string) {
		t.Chdir(folder)
		run(t, "", "blender", "-b", "--factory-startup", "--python-exit-code", "1", "--python", "make.py")
	})
}
