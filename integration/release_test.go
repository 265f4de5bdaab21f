//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// released runs "make dist" for one Linux target, checks the archive's sum, and returns the folder that it unpacks to.
func released(t *testing.T, processor string) string {
	dist, name := t.TempDir(), "navwatch_v0.0.0-test_linux_"+processor
	run(t, "", "make", "-C", "..", "dist", "DIST="+dist, "DIST_TARGETS=linux/"+processor, "VERSION=v0.0.0-test")
	if checked := runIn(t, dist, "sha256sum", "--check", "--strict", "SHA256SUMS"); checked != name+".tar.gz: OK\n" {
		t.Fatalf("sha256sum says %q", checked)
	}
	runIn(t, dist, "tar", "-xzf", name+".tar.gz")
	return filepath.Join(dist, name)
}

// runIn is [run] in another folder.
func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	return run(t, "", "env", append([]string{"-C", dir, program}, args...)...)
}

// mainJob does what the README shows, in a new folder and with an empty environment.
func mainJob(t *testing.T, binary string) {
	dir := t.TempDir()
	for _, step := range [][2]string{
		{"init", "manifest.toml"},
		{"build --strict --report report.html", "generation 1"},
		{"query path --from 0,0,16 --to -13,6,-12 --json", `"status":"complete"`},
		{"check", "0 failed"},
		{"export -o navmesh.png", "Wrote navmesh.png"},
		{"export -o level.navmesh", "Wrote level.navmesh"},
		{"export -o level.db", "Wrote level.db"},
		{"verify", "equals a clean build"},
		{"diff level.db .navwatch/tiles.db", "the same ground"},
	} {
		if out := runIn(t, dir, "env", append([]string{"-i", binary}, strings.Fields(step[0])...)...); !strings.Contains(out, step[1]) {
			t.Errorf("navwatch %s printed %q, without %q", step[0], out, step[1])
		}
	}
}

func TestAReleaseRunsOutsideTheCheckout(t *testing.T) {
	folder := released(t, runtime.GOARCH)
	binary := filepath.Join(folder, "navwatch")
	if got := run(t, "", binary, "version"); !strings.HasPrefix(got, "navwatch v0.0.0-test ") {
		t.Errorf("the version is %q", got)
	}
	for _, name := range []string{"LICENSE", "THIRD_PARTY_LICENSES", "README.md", "CHANGELOG.md",
		"docs/reference/manifest.md", "docs/images/viewer.png", "completions/_navwatch"} {
		if info, err := os.Stat(filepath.Join(folder, name)); err != nil || info.Size() == 0 {
			t.Errorf("the archive lacks %s: %v", name, err)
		}
	}
	run(t, "", "bash", "-c", `source "$0" && complete -p navwatch`, filepath.Join(folder, "completions", "navwatch.bash"))
	mainJob(t, binary)
}

// The clone has only what is committed, so this finds a file that the build needs and Git ignores.
func TestAnInstallFromAFreshCloneRunsWithoutIt(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	if exec.Command("git", "-C", checkout, "rev-parse", "HEAD").Run() != nil {
		checkout = committedCopy(t, checkout)
	}
	clone, bin := filepath.Join(t.TempDir(), "navwatch"), t.TempDir()
	run(t, "", "git", "clone", "--quiet", "file://"+checkout, clone)
	commit := runIn(t, clone, "git", "rev-parse", "HEAD")
	// With the flags of a release, Go's cache has the packages already.
	runIn(t, clone, "env", "GOBIN="+bin, "CGO_ENABLED=0", "go", "install", "-trimpath", "-buildvcs=true", "./cmd/navwatch")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	binary := filepath.Join(bin, "navwatch")
	if got := run(t, "", binary, "version", "--json"); !strings.Contains(got, strings.TrimSpace(commit)) {
		t.Errorf("the version %s does not name the commit %s", got, commit)
	}
	mainJob(t, binary)
}

// committedCopy returns a repository of sources that came without their history.
func committedCopy(t *testing.T, sources string) string {
	repository := t.TempDir()
	runIn(t, repository, "git", "init", "--quiet")
	runIn(t, repository, "git", "--work-tree", sources, "add", "--all")
	runIn(t, repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message", "Copy")
	return repository
}
