//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// windowsTests are the tests whose results depend on the system: those of files, locks, processes and the terminal.
var windowsTests = []struct{ folder, run, skip string }{
	{folder: "internal/base/atomicfile"},
	{folder: "internal/base/filestamp"},
	{folder: "internal/base/process"},
	{folder: "internal/source"},
	{folder: "store/internal/boltfile"},
	{folder: "store", skip: "TestChangedBytes"}, // it repeats one check thousands of times
	{folder: "build/internal/watch"},
	{
		folder: "build",
		run:    "Watch|Save|KeptOpen|Hook|OnBuild|ExportsAreCurrent|OvertakenExport|FailedExport|PostBuild|Session|Conver|SettledInputs|StatCache|GC|Interrupted|Restored",
		// Each of these polls for minutes of a fake clock or builds dozens of times, which is slow in Wine.
		skip: "TestWatch(TendsItsExports|Restores|FollowsAllThatAGodotSceneNeeds)|TestSavesThatKeepTheGeometry",
	},
	{
		folder: "cmd/navwatch",
		run: "Watch|Writer|Console|Tutorial|Stores|" +
			"TestScripts/^(batch_file|build_(incremental|memory|store)|export_(store|tiles)|gc.*|hooks|init_.*|own-files|text_forms|two_manifests|watch)$",
	},
}

func TestWindowsUnderWine(t *testing.T) {
	wine := startWine(t)
	t.Run("digest", func(t *testing.T) { checkSameDigestOnWindows(t, wine) })
	for _, tests := range windowsTests {
		t.Run(tests.folder, func(t *testing.T) {
			folder := ok(filepath.Abs(filepath.Join("..", tests.folder)))
			cmd := wine.command(t, compileTestsForWine(t, folder), "-test.v", "-test.timeout=10m", "-test.run="+tests.run, "-test.skip="+tests.skip)
			cmd.Dir = folder
			out, err := cmd.CombinedOutput()
			passed, skipped := strings.Count(string(out), "--- PASS"), strings.Count(string(out), "--- SKIP")
			if err != nil || passed == 0 {
				t.Fatalf("%v\n%s", err, out)
			}
			t.Logf("%d passed, %d skipped", passed, skipped)
		})
	}
}

func checkSameDigestOnWindows(t *testing.T, wine winePrefix) {
	program := filepath.Join(t.TempDir(), "navwatch.exe")
	goForWindows(t, "build", "-pgo=off", "-o", program, "../cmd/navwatch")
	type outcome struct {
		Digest          string
		Polygons, Links int
	}
	scene := randomScene(t, 0, 0)
	for _, method := range []string{"voxels", "bsp"} {
		build := func(manifest string) []string {
			return []string{"build", "--manifest", writeManifest(t, "", manifest), "--method", method, "--json"}
		}
		want := decode[outcome](t, run(t, "", navwatch, build(scene)...))[0]
		// Wine's drive Z: is the root folder.
		out, err := wine.command(t, program, build(strings.ReplaceAll(scene, `path = "/`, `path = "Z:/`))...).Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		if got := decode[outcome](t, string(out))[0]; got != want || want.Polygons == 0 {
			t.Errorf("by %s, Windows builds %+v, and Linux %+v", method, got, want)
		}
	}
}

// winePrefix is the environment of a Windows installation that lasts for one test.
type winePrefix []string

func (w winePrefix) command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "wine", append([]string{program}, args...)...)
	cmd.Env = w
	return cmd
}

func startWine(t *testing.T) winePrefix {
	prefix := t.TempDir()
	wine := winePrefix(append(os.Environ(), "WINEPREFIX="+prefix, "TMPDIR="+t.TempDir(), "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "DISPLAY=",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=")) // no offer of .NET or a browser, and no entries in the user's menus
	// These get no pipes, which the processes that they leave running would hold open.
	server := func(flag string) error {
		cmd := exec.Command("wineserver", flag)
		cmd.Env = wine
		return cmd.Run()
	}
	// The server outlasts the pauses between programs, but ends by itself if the test is killed.
	if err := server("--persistent=600"); err != nil {
		t.Fatalf("starting Wine: %v", err)
	}
	t.Cleanup(func() {
		_ = server("--kill") // it fails if the server has ended
		if err := server("--wait"); err != nil {
			t.Errorf("stopping Wine: %v", err)
		}
	})
	if err := wine.command(t, "wineboot", "--init").Run(); err != nil {
		t.Fatalf("making Wine's prefix: %v", err)
	}
	// Go takes its random numbers from this library, which Wine 8 lacks.
	const exports = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
	run(t, "", "ld", "-m", "i386pep", "--shared", "-e", "0", temporaryFile(t, "bcryptprimitives.def", exports),
		"-o", filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll"))
	return wine
}

// olderDeletion is added to each package's tests. Wine 8 lacks the call by which os.RemoveAll deletes, and says so with
// an error that Go does not expect. This switch of Go's own tests selects the call that Go uses on FAT.
const olderDeletion = `package %s

import _ "unsafe"

//go:linkname deleteatFallback internal/syscall/windows.TestDeleteatFallback
var deleteatFallback bool

func init() { deleteatFallback = true }
`

// compileTestsForWine returns the path of a package's test program.
func compileTestsForWine(t *testing.T, folder string) string {
	name := strings.TrimSpace(run(t, "", "go", "list", "-f", "{{.Name}}", folder))
	added := map[string]string{filepath.Join(folder, "wine_test.go"): temporaryFile(t, "added.go", fmt.Sprintf(olderDeletion, name))}
	overlay := temporaryFile(t, "overlay.json", string(ok(json.Marshal(map[string]any{"Replace": added}))))
	program := filepath.Join(t.TempDir(), filepath.Base(folder)+".test.exe")
	goForWindows(t, "test", "-c", "-pgo=off", "-vet=off", "-overlay", overlay, "-ldflags=-checklinkname=0 -w", "-o", program, folder)
	return program
}

func goForWindows(t *testing.T, args ...string) {
	t.Helper()
	run(t, "", "env", append([]string{"GOOS=windows", "GOARCH=amd64", "go"}, args...)...)
}

func temporaryFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
