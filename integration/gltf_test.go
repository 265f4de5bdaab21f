//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"navwatch/internal/export"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// validate prints a line of JSON for each file that it is given.
const validate = `
const validator = require("gltf-validator"), fs = require("fs");
(async () => {
	for (const file of process.argv.slice(1)) {
		const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
		console.log(JSON.stringify({file, ...report.issues}));
	}
})();`

// installPackages installs the locked npm packages outside the checkout, where node then finds them.
func installPackages(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"package.json", "package-lock.json"} {
		data, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run(t, "", "npm", "ci", "--prefix", dir, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")
	t.Setenv("NODE_PATH", filepath.Join(dir, "node_modules"))
}

func TestKhronosAcceptsEveryGLB(t *testing.T) {
	yard := ok(filepath.Abs("../examples/yard.obj"))
	files := exportGLBs(t, yard, yard, "up = 'z'\n"+sourceTable(yard, "rotation = [90, 0, 0]"))
	marked, _ := markedWorld("hills", 1)
	for i := range int(tile.Blocked) {
		marked.Areas = append(marked.Areas, tile.Area{Name: fmt.Sprintf("<area %d>", i), Cost: float64(1 + i)})
	}
	files = append(files, filepath.Join(t.TempDir(), "marked.glb"))
	if _, err := (&export.Exporter{World: marked}).Write(t.Context(), manifest.Export{Path: files[len(files)-1], Layer: manifest.LayerNavmesh}, nil); err != nil {
		t.Fatal(err)
	}
	checkWithKhronos(t, files)
}

func TestRealLevelsExportAsGLBsThatKhronosAccepts(t *testing.T) {
	quake := "up = 'z'\n[[agent]]\nheight = 56\n" + sourceTable(realFile(t, "levels/lq-solstice/lqdm1.map"), "")
	checkWithKhronos(t, exportGLBs(t, realFile(t, "levels/bridges/bridges.glb"), realFile(t, "levels/recast-dungeon/dungeon.obj"), quake))
}

func sourceTable(level, keys string) string {
	return fmt.Sprintf("[[source]]\npath = %q\n%s\n", filepath.ToSlash(level), keys)
}

// exportGLBs returns the paths of every layer's export, from two origins, of four projects: the level kit ignored, kit
// placed three times, the level far placed far from the origin, and a manifest with Z up.
func exportGLBs(t *testing.T, kit, far, zUpManifest string) (files []string) {
	for name, text := range map[string]string{
		"empty":     sourceTable(kit, "role = 'ignore'"),
		"instances": sourceTable(kit, "") + sourceTable(kit, "rotation = [10, 180, 30]\nscale = [-1, 2, 3]") + sourceTable(kit, "scale = -0.001"),
		"far":       sourceTable(far, "position = [100000, 0, -100000]"),
		"z-up":      zUpManifest,
	} {
		dir := t.TempDir()
		manifest := filepath.Join(dir, "manifest.toml")
		if err := os.WriteFile(manifest, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		run(t, "", navwatch, "build", "-m", manifest)
		for _, layer := range []string{"navmesh", "scene", "voxels", "surface"} {
			for i, origin := range []string{"0,0,0", "100000.1,2,-100000"} {
				file := filepath.Join(dir, fmt.Sprintf("%s-%s-%d.glb", name, layer, i))
				run(t, "", navwatch, "export", "-m", manifest, "-o", file, "--layer", layer, "--origin", origin)
				files = append(files, file)
			}
		}
	}
	return files
}

// checkWithKhronos fails the test if the glTF validator has an error or a warning for a file.
func checkWithKhronos(t *testing.T, files []string) {
	installPackages(t)
	reports := decode[struct {
		File                   string
		NumErrors, NumWarnings int
		Messages               []struct{ Code, Pointer string }
	}](t, run(t, "", "node", append([]string{"-e", validate}, files...)...))
	if len(reports) != len(files) {
		t.Fatalf("%d reports for %d files", len(reports), len(files))
	}
	for _, r := range reports {
		if r.NumErrors+r.NumWarnings > 0 {
			t.Errorf("%s: %v", filepath.Base(r.File), r.Messages)
		}
	}
}
