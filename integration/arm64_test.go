//go:build integration

package integration

import (
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/testing/testscene"
)

func TestArm64(t *testing.T) {
	arm := releasedForArm64(t)
	t.Run("fuses no product", func(t *testing.T) { checkNotFused(t, arm) })
	checkSameBuilds(t, arm, map[string]string{"near": randomScene(t, 0, 0), "far": randomScene(t, 1, 70_001.3)})
}

func TestRealLevelsOnArm64(t *testing.T) {
	checkSameBuilds(t, releasedForArm64(t), map[string]string{
		"gltf": fmt.Sprintf(`agent = [{height = 1, radius = 0.21, max_step = 0.4, max_slope = 47.3, max_drop = 3.1, max_jump = 1.3}]
source = [{path = %q, rotation = [2.3, 62, -1.7], scale = [1.07, 0.93, 1.01]}]
`, realFile(t, "levels/bridges/bridges.glb")),
		"quake": fmt.Sprintf(`up = "z"
agent = [{height = 56, radius = 16, max_step = 18, max_drop = 131, max_jump = 67}]
source = [{path = %q, rotation = [0.7, 0, 33.3]}]
`, realFile(t, "levels/lq-old-start/old-start.map")),
		"heightmap": fmt.Sprintf(`agent = [{max_slope = 38.5, max_drop = 2.3}]
source = [{path = %q, size = [41.3, 7.7, 39.1], rotation = [0, -17.9, 1.1]}]
`, realFile(t, "levels/raylib-island/heightmap.png")),
	})
}

// releasedForArm64 returns the path of a release's binary.
func releasedForArm64(t *testing.T) string {
	if runtime.GOARCH != "amd64" {
		t.Fatal("this compares an amd64 host with an emulated arm64")
	}
	return filepath.Join(released(t, "arm64"), "navwatch")
}

// checkSameBuilds builds each manifest by each method, on the host and on arm64. A manifest's numbers should not be
// round, so that every product has digits to lose.
func checkSameBuilds(t *testing.T, arm string, manifests map[string]string) {
	for name, text := range manifests {
		for _, method := range []string{"voxels", "bsp"} {
			t.Run(name+"/"+method, func(t *testing.T) {
				t.Parallel()
				checkSameBuild(t, arm, text, method)
			})
		}
	}
}

func checkSameBuild(t *testing.T, arm, manifest, method string) {
	path := filepath.Join(t.TempDir(), "manifest.toml")
	if err := os.WriteFile(path, []byte(manifest), 0o666); err != nil {
		t.Fatal(err)
	}
	type outcome struct {
		Digest          string
		Polygons, Links int
	}
	flags := []string{"--manifest", path, "--method", method, "--json"}
	native := decode[outcome](t, run(t, "", navwatch, append([]string{"build"}, flags...)...))[0]
	t.Logf("%+v", native)
	if native.Polygons < 50 || native.Links == 0 {
		t.Fatal("the scene is too bare to prove anything")
	}
	// Verify makes a clean build and exits with 1 if a tile's key, bytes or links are not those in the store.
	emulated := decode[outcome](t, run(t, "", "qemu-aarch64-static", append([]string{arm, "verify"}, flags...)...))[0]
	if emulated.Digest != native.Digest {
		t.Errorf("arm64 gives the digest %s", emulated.Digest)
	}
}

// randomScene has turned, scaled and mirrored sources, a hull, and brushes and volumes of every shape.
func randomScene(t *testing.T, seed uint64, far float64) string {
	level := filepath.Join(t.TempDir(), "level.obj")
	if err := os.WriteFile(level, testscene.Random(seed, 30).OBJ(), 0o666); err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	place := func() string {
		return fmt.Sprintf("[%v, %v, %v]", far+between(-11, 11), between(-0.5, 1), between(-11, 11))
	}
	text := fmt.Sprintf(`agent = [
	{name = "human", max_slope = 43.7, max_drop = 3.3, max_jump = 1.7},
	{name = "ogre", height = 2.9, radius = 0.77, max_slope = 31, max_drop = 1.9},
]
area = [{name = "water", cost = 3}]
link = [{from = %s, to = %s}]
source = [
	{path = %[3]q, position = [%[4]v, 0, 0], rotation = [1.3, %[5]v, -2.1], scale = [1.03, 0.97, 1.11]},
	{path = %[3]q, position = [%[4]v, 7.3, 1.9], rotation = [-3.7, 62, 0.9], scale = [-0.61, 0.59, 0.63], solid = "hull", max_slope = 52},
]
`, place(), place(), level, far, between(0, 360))
	for _, table := range []string{"brush]]\nop = 'add'", "brush]]\nop = 'subtract'", "volume]]\narea = 'water'", "volume]]\narea = 'blocked'"} {
		start := func(shape string) string { return fmt.Sprintf("[[%s\nshape = %q\n", table, shape) }
		text += start("sphere") + fmt.Sprintf("center = %s\nradius = %v\n", place(), between(1.5, 3))
		text += start("cylinder") + fmt.Sprintf("center = %s\nradius = %v\nheight = %v\n", place(), between(1, 3), between(1, 4))
		text += start("box") + fmt.Sprintf("center = %s\nsize = [%v, 2.3, %v]\nyaw = %v\n", place(), between(2, 6), between(2, 6), between(0, 360))
		if strings.HasPrefix(table, "volume") {
			text += start("prism") + fmt.Sprintf("points = [%s, %s, %s]\nheight = 1.7\n", place(), place(), place())
		}
	}
	return text
}

// feedsTiles lists the folders whose arithmetic reaches a key, a tile or a stitch record.
var feedsTiles = []string{
	"build", "manifest", "tiling", "voxelize", "internal/base/geom", "internal/tile", "internal/format", "internal/source", "internal/scene", "internal/bake", "internal/connect",
	"internal/pathfind", // feeds no tile, but a lockstep game needs the same paths on every machine
}

// checkNotFused reads the machine code. A fused product changes a last bit, which few scenes carry into a tile, so
// equal digests alone would miss nearly all of them.
func checkNotFused(t *testing.T, path string) {
	for _, folder := range feedsTiles {
		if _, err := os.Stat(filepath.Join("..", folder)); err != nil {
			t.Errorf("feedsTiles is out of date: %v", err)
		}
	}
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	section := func(name string) []byte {
		data, err := file.Section(name).Data()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	start, code := file.Section(".text").Addr, section(".text")
	lines, err := gosym.NewTable(nil, gosym.NewLineTable(section(".gopclntab"), start))
	if err != nil {
		t.Fatal(err)
	}
	elsewhere := 0
	for offset := 0; offset+4 <= len(code); offset += 4 {
		const fusedMultiply = 0x1f // the top byte of FMADD, FMSUB, FNMADD and FNMSUB
		if binary.LittleEndian.Uint32(code[offset:])>>24 != fusedMultiply {
			continue
		}
		source, line, function := lines.PCToLine(start + uint64(offset))
		if function == nil || !strings.HasPrefix(function.Name, "navwatch/") {
			continue
		}
		if slices.ContainsFunc(feedsTiles, func(folder string) bool { return strings.HasPrefix(function.PackageName()+"/", "navwatch/"+folder+"/") }) {
			t.Errorf("%s:%d, in %s: wrap the product, or the division by a power of two, in float64(...)", source, line, function.Name)
		} else {
			elsewhere++
		}
	}
	if elsewhere == 0 {
		t.Error("not even the code that draws pictures has a fused product, so this test cannot see them")
	}
}

func TestCrowdsWalkAlikeOnArm64(t *testing.T) {
	var digests []string
	for _, target := range []struct{ arch, emulator string }{{runtime.GOARCH, ""}, {"arm64", "qemu-aarch64-static"}} {
		log := run(t, "", "env", "GOARCH="+target.arch, "go", "test", "-exec="+target.emulator, "-v", "-run=TestTracksDoNotDependOnTheCores", "../crowd")
		digests = append(digests, regexp.MustCompile(`digest \w+`).FindString(log))
	}
	if digests[0] == "" || digests[0] != digests[1] {
		t.Errorf("the host and arm64 give %q", digests)
	}
}
