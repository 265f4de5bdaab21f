//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheManualsNightlyJob(t *testing.T) {
	page, err := os.ReadFile("../docs/guide/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	_, job, _ := strings.Cut(string(page), "```sh\n")
	job, _, _ = strings.Cut(job, "```")
	dir := t.TempDir()
	runIn(t, dir, navwatch, "init")
	for _, night := range []struct {
		addition, prints string
		code             int
	}{
		{"", "equals a clean build", 0},
		{"[[volume]]\narea = 'mud'\nshape = 'sphere'\ncenter = [15, 0, 3]\nradius = 2\n", " repainted ", 0},
		{"[[volume]]\narea = 'blocked'\nshape = 'sphere'\ncenter = [15, 0, 3]\nradius = 1\n", " lost ", 1},
		{"[[marker]]\nname = 'cloud'\nposition = [0, 50, 0]\n", "marker_off_mesh", 1},
		{"[[sauce]]\n", "unknown key", 2},
	} {
		run(t, "\n"+night.addition, "tee", "-a", filepath.Join(dir, "manifest.toml"))
		cmd := exec.CommandContext(t.Context(), "sh", "-c", job)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(navwatch)+":"+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != night.code || !strings.Contains(string(out), night.prints) {
			t.Fatalf("after %q, want exit code %d and %q: %v\n%s", night.addition, night.code, night.prints, err, out)
		}
	}
}
