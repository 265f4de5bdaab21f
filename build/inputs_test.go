package build

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/internal/source/convert"
	"navwatch/internal/testing/testhook"
	"navwatch/internal/testing/testscene"
)

func converterEntry(match string, steps ...string) string {
	command, _ := json.Marshal(testhook.Command(append(steps, "{out}")...)) // strings always marshal
	return fmt.Sprintf("[[converter]]\nmatch = '%s'\ncommand = %s\n", match, command)
}

func checkoutOf(t *testing.T, files map[string]string) *checkout {
	c := &checkout{t: t, dir: t.TempDir(), files: files}
	for name, content := range files {
		c.write(name, content)
	}
	return c
}

func (c *checkout) wantConversions(want int) {
	c.t.Helper()
	marks, err := os.ReadFile(c.path("runs"))
	must(c.t, err)
	if len(marks) != want {
		c.t.Fatalf("the converter has run %d times, want %d", len(marks), want)
	}
}

func TestEditsOfInputsEqualCleanBuilds(t *testing.T) {
	forSeeds(t, max(1, *sequences/3), func(t *testing.T, seed uint64) {
		rng, c := rand.New(rand.NewPCG(seed, 4)), checkoutOf(t, map[string]string{"parts/stub.kit": "stub"})
		props := func() testscene.Scene { return testscene.Scene{testscene.Prop(rng, draftSize)} }
		glb := func(name string) func() { return func() { c.write(name, string(props().GLB())) } }
		uri := "a.bin"
		edits := []func(){
			func() {
				uri = oneOf(rng, []string{"a.bin", "../b.bin"})
				text, _ := slab(5).GLTF(uri)
				c.write("parts/slab.gltf", string(text))
			},
			glb("parts/one.dat"), glb("parts/two.dat"), glb("parts/own.usd"),
			func() {
				c.write("manifest.toml", "[[source]]\npath = 'parts/*'\n"+converterEntry("*.usd", "copy={in}")+
					converterEntry("*.KIT", "copy=parts/"+oneOf(rng, []string{"one", "two"})+".dat")+"inputs = ['parts/*.dat']\n")
			},
		}
		for _, name := range []string{"parts/a.bin", "b.bin"} {
			edits = append(edits, func() {
				_, buffer := slab(float64(4 + rng.IntN(20))).GLTF(uri)
				c.write(name, string(buffer))
			})
		}
		for _, edit := range edits {
			edit()
		}
		s := newSession(Options{})
		last := c.run("run")
		for _, i := range rng.Perm(len(edits)) {
			edits[i]()
			status := c.inspect("run")
			if reasons := status.Agents[0].Reasons; len(reasons) > 0 && reasons[0].Code == "not_converted" {
				_, err := scene.Load(convert.Permit(t.Context()), c.manifest("run"), 0)
				must(t, err)
				status = c.inspect("run")
			}
			next := map[string]*Report{"watched": c.resume(s, "watched"), "run": c.run("run")}
			convert.CacheOf(c.manifest("clean").Store).Collect(nil)
			c.wantClean(next)
			wantForetold(t, last, status, next["run"])
			last = next["run"]
		}
	})
}

func TestSettledInputsAreNotOpened(t *testing.T) {
	t.Parallel()
	text, buffer := slab(5).GLTF("a.bin")
	c := checkoutOf(t, map[string]string{"manifest.toml": "[[source]]\npath = 'a.gltf'", "a.gltf": string(text), "a.bin": string(buffer)})
	c.settle()
	s := newSession(Options{})
	first := c.resume(s, "db")
	m := c.manifest("db")
	listing, err := source.List(m)
	must(t, err)
	listing.Inputs[c.path("a.bin")] = s.tracker.Needs()[0].Stamp
	must(t, os.Remove(c.path("a.bin"))) // so that opening it would fail
	_, err = newSession(Options{}).build(t.Context(), m, listing, nil)
	must(t, err)

	for content, code := range map[string]string{"": "source_empty", "version https://git-lfs.github.com": "lfs_pointer"} {
		c.write("a.bin", content)
		_, err = Run(t.Context(), m, Options{})
		if problems := diag.All(err); len(problems) != 1 || problems[0].Code != code || !strings.Contains(problems[0].Message, "a.bin") {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	_, buffer = slab(9).GLTF("a.bin")
	c.write("a.bin", string(buffer))
	if c.run("db").Digest == first.Digest {
		t.Error("the new buffer was missed")
	}
}

func TestConversionsAreCached(t *testing.T) {
	t.Parallel()
	const name = `-it's {out} $(a b).glb` // also takes over a format that has a reader
	c := checkoutOf(t, map[string]string{name: string(slab(5).GLB()),
		"manifest.toml": "[[source]]\npath = '*.glb'\n" + converterEntry("*.glb", "mark=runs", "say=tool.py", "copy={in}")})
	step := func(width float64, conversions int) {
		t.Helper()
		c.write(name, string(slab(width).GLB()))
		if got := c.run("db").Bounds; got == nil || got[1][0] != width {
			t.Fatalf("got the bounds %v for a slab %v wide", got, width)
		}
		c.wantConversions(conversions)
	}
	step(5, 1)
	step(5, 1)
	step(9, 2)
	step(5, 2)
	c.write("say=tool.py", "a new version of a script among the arguments")
	step(5, 3)
	step(9, 4)

	collected, err := GC(t.Context(), c.manifest("db").Store, Options{})
	must(t, err)
	entries, err := filepath.Glob(filepath.Join(string(convert.CacheOf(c.manifest("db").Store)), "*"))
	must(t, err)
	if len(entries) != 2 || collected.BytesAfter >= collected.BytesBefore {
		t.Fatalf("gc did %+v, and left %q", collected, entries)
	}
	must(t, os.Remove(c.manifest("db").Store))
	step(9, 4)
	for _, entry := range entries {
		must(t, os.Truncate(entry, 10))
	}
	must(t, os.Remove(c.manifest("db").Store))
	step(9, 5)
	_, err = Run(t.Context(), c.manifest("db"), Options{Full: true})
	must(t, err)
	c.wantConversions(6)
}

func TestConverterErrors(t *testing.T) {
	t.Setenv("NAVWATCH_BLENDER", "no-such-blender")
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	for _, test := range []struct{ entry, code, message string }{
		{converterEntry("*", "warn=no licence", "exit=3"), "converter_failed", "| no licence"},
		{converterEntry("*", "exit=0"), "converter_failed", "wrote no GLB"},
		{converterEntry("*", "mark=runs", "exit=0") + "inputs = ['gone.txt']", "source_missing", "gone.txt"},
		{converterEntry("*", "copy={in}"), "", "in the GLB that its converter wrote"},
		{converterEntry("*", "call="+silent.Addr().String()) + "timeout = 0.05", "converter_timeout", "raise timeout in its [[converter]]"},
		{"[[converter]]\nmatch = '*'\ncommand = ['./none', '{out}']", "converter_failed", "cannot start"},
		{"", "converter_missing", "NAVWATCH_BLENDER"},
	} {
		c := checkoutOf(t, map[string]string{"a.blend": "not a model", "manifest.toml": "[[source]]\npath = 'a.blend'\n" + test.entry})
		_, err := Run(t.Context(), c.manifest("db"), Options{})
		if err == nil || !strings.HasPrefix(diag.All(err)[0].Code, test.code) || !strings.Contains(err.Error(), test.message) {
			t.Errorf("%s: got %v, want %s with %q", test.entry, err, test.code, test.message)
		}
	}
}

func TestWatchFollowsBuffers(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		outside := filepath.Join(t.TempDir(), "level.bin")
		uri, err := filepath.Rel(w.manifest.Dir, outside)
		must(t, err)
		text, buffer := slab(9).GLTF(filepath.ToSlash(uri))
		w.write("level.gltf", string(text))
		w.write("manifest.toml", "[[source]]\npath = 'level.gltf'\n[build]\ntile_size = 6.4\n")
		if problem := w.failed(); problem.Code != "source_missing" {
			t.Fatalf("got %v", problem)
		}
		w.silentFor(10 * time.Second)
		w.write(uri, string(buffer))
		w.wantClean(slab(9))

		// The old .gltf would find only the first object in the new buffer.
		both := append(slab(3), slab(20)...)
		text, buffer = both.GLTF(filepath.ToSlash(uri))
		w.write(uri, string(buffer))
		w.silentFor(time.Second)
		w.write("level.gltf", string(text))
		w.wantClean(both)
		w.silentFor(10 * time.Second)
	})
}

func TestProgressNamesTheFileThatIsBeingConverted(t *testing.T) {
	c := checkoutOf(t, map[string]string{
		"a.usd": string(slab(5).GLB()), "manifest.toml": "[[source]]\npath = 'a.usd'\n" + converterEntry("*.usd", "copy={in}"),
	})
	var got []string
	_, err := Run(t.Context(), c.manifest("db"), Options{Progress: func(at Progress) {
		got = append(got, strings.TrimSpace(string(at.Stage)+" "+at.Converting))
	}})
	must(t, err)
	if want := "loading, loading a.usd, loading, building"; !strings.HasPrefix(strings.Join(got, ", "), want) {
		t.Errorf("got %q, want %s first", got, want)
	}
}
