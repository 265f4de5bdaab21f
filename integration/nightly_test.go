//go:build integration

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
)

// runNightlyJob runs the manual's script in a project, and expects an exit code and some texts in its output.
func runNightlyJob(t *testing.T, dir string, code int, texts ...string) {
	t.Helper()
	_, job, _ := strings.Cut(string(ok(os.ReadFile("../docs/guide/ci.md"))), "```sh\n")
	job, _, _ = strings.Cut(job, "```")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", job)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(navwatch)+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(out), text) }) {
		t.Fatalf("want exit code %d and %q: %v\n%s", code, texts, err, out)
	}
}

func TestTheManualsNightlyJob(t *testing.T) {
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
		runNightlyJob(t, dir, night.code, night.prints)
	}
}

// cellAround returns the text of a map's entity with four walls and a lid around a point.
func cellAround(at geom.Vec) string {
	const brush = `{
( %[1]g 0 0 ) ( %[1]g 1 0 ) ( %[1]g 0 1 ) wall 0 0 0 1 1
( %[4]g 0 0 ) ( %[4]g 0 1 ) ( %[4]g 1 0 ) wall 0 0 0 1 1
( 0 %[2]g 0 ) ( 0 %[2]g 1 ) ( 1 %[2]g 0 ) wall 0 0 0 1 1
( 0 %[5]g 0 ) ( 1 %[5]g 0 ) ( 0 %[5]g 1 ) wall 0 0 0 1 1
( 0 0 %[3]g ) ( 1 0 %[3]g ) ( 0 1 %[3]g ) wall 0 0 0 1 1
( 0 0 %[6]g ) ( 0 1 %[6]g ) ( 1 0 %[6]g ) wall 0 0 0 1 1
}
`
	text := "{\n\"classname\" \"func_detail\"\n"
	for _, box := range [][2]geom.Vec{
		{{-72, -72, -48}, {-64, 72, 96}}, {{64, -72, -48}, {72, 72, 96}}, {{-72, -72, -48}, {72, -64, 96}},
		{{-72, 64, -48}, {72, 72, 96}}, {{-72, -72, 88}, {72, 72, 96}},
	} {
		low, high := at.Add(box[0]), at.Add(box[1])
		text += fmt.Sprintf(brush, low[0], low[1], low[2], high[0], high[1], high[2])
	}
	return text + "}\n"
}

func TestRealLevelsFailTheNightlyJobOnceAnItemIsWalledIn(t *testing.T) {
	const manifest = `up = "z"
		agent = [{height = 56, radius = 16, max_step = 18, max_drop = 256, max_jump = 160, max_climb = 44}]
		source = [{path = LEVEL, markers = ["info_player_*", "item_*", "weapon_*"]}]
		check = [{from = "info_player_*", to = ["item_*", "weapon_*"]}]`
	for file, c := range map[string]struct {
		// secrets are the lines of the items that take swimming, a moving floor or a trick to reach.
		secrets []int
		item    string
		at      geom.Vec
	}{
		"lq-solstice/lqdm1.map": {nil, "weapon_rocketlauncher#2", geom.Vec{1376, -160, 0}},
		"lq-feudal-anomaly/lq_e1m2.map": {
			[]int{12123, 12214, 12220, 12226, 12406, 12413, 12518, 12524, 12530, 13247, 18404, 19075, 19081, 19087, 20774},
			"weapon_supershotgun", geom.Vec{1440, 1408, -32},
		},
	} {
		t.Run(file, func(t *testing.T) {
			lines := strings.SplitAfter(string(ok(os.ReadFile(realFile(t, "levels", file)))), "\n")
			for _, line := range c.secrets {
				lines[line-1] += `"nav_marker" "0" `
			}
			level := filepath.Join(t.TempDir(), "level.map")
			dir := filepath.Dir(writeManifest(t, level, manifest))
			run(t, strings.Join(lines, ""), "tee", level)
			runNightlyJob(t, dir, 0, `every route from "info_player_*"`)
			run(t, cellAround(c.at), "tee", "-a", level)
			runNightlyJob(t, dir, 1, fmt.Sprintf("to %q: the nearest way ends", c.item), " cut off ")
		})
	}
}
