//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// The town's geometry alone takes 70 MB, and the same watch without a budget 200 MB.
func TestAWatchKeepsToItsMemoryBudget(t *testing.T) {
	const budget, mostResident = "40MB", 110_000_000
	dir := generateTown(t, 512, "chunks")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	manifest := filepath.Join(dir, "manifest.toml")
	must(os.WriteFile(manifest, []byte("[[source]]\npath = 'chunks/*.obj'\n"), 0o666))
	watch := exec.CommandContext(t.Context(), navwatch, "watch", "-m", manifest, "--json", "--jobs", "2", "--memory", budget)
	out, err := watch.StdoutPipe()
	must(err)
	must(watch.Start())
	t.Cleanup(func() { _ = watch.Wait() }) // the test's context has killed it
	events := json.NewDecoder(out)
	type event struct {
		Digest   string
		Built    int
		Warnings []any
	}
	var report event
	awaitBuild := func() {
		t.Helper()
		report = event{}
		must(events.Decode(&report))
		if report.Built == 0 || len(report.Warnings) > 0 {
			t.Fatalf("got %+v", report)
		}
	}
	awaitBuild()

	chunks, err := filepath.Glob(filepath.Join(dir, "chunks", "*.obj"))
	must(err)
	for i, chunk := range chunks {
		text, err := os.ReadFile(chunk)
		must(err)
		x, z, draft := 64*(i/8-4), 64*(i%8-4), filepath.Join(dir, "draft")
		must(os.WriteFile(draft, fmt.Appendf(text, "o raft\nv %d 30 %d\nv %[1]d 30 %[3]d\nv %[4]d 30 %[2]d\nf -3 -2 -1\n", x, z, z+9, x+9), 0o666))
		must(os.Rename(draft, chunk))
		awaitBuild()
	}

	// The figure that wait gives would count this process too.
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", watch.Process.Pid))
	must(err)
	kibibytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	must(err)
	t.Logf("at most %d KiB were resident", kibibytes)
	if kibibytes<<10 > mostResident {
		t.Errorf("that is over %d bytes", mostResident)
	}
	if clean := decode[event](t, run(t, "", navwatch, "build", "-m", manifest, "--full", "--json"))[0]; clean.Digest != report.Digest {
		t.Errorf("the digest is %s, and %s without a budget", report.Digest, clean.Digest)
	}
}
