package initproject

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/manifest"
)

// saveOBJ writes a Y-up level in other units and another frame.
func saveOBJ(t *testing.T, name, level string, scale float64, frame geom.Frame) {
	var text []byte
	for line := range strings.Lines(level) {
		var v geom.Vec
		if _, err := fmt.Sscanf(line, "v %f %f %f", &v[0], &v[1], &v[2]); err == nil {
			v = frame.Out(v.Scale(scale))
			line = fmt.Sprintln("v", v[0], v[1], v[2])
		}
		text = append(text, line...)
	}
	must(t, os.WriteFile(name, text, 0o666))
}

// yardOBJ is read before any test changes the working folder.
var yardOBJ = func() string {
	text, _ := os.ReadFile("../../../examples/yard.obj") // without it, every test of it fails
	return string(text)
}()

func TestTheAgentAndTheUpAxisFollowTheLevel(t *testing.T) {
	for frame, up := range map[geom.Frame]manifest.Axis{geom.YUp: manifest.UpY, geom.ZUp: manifest.UpZ} {
		for scale, heights := range map[float64][2]float64{1: {1.8, 1.8}, 100: {180, 180}, 0.01: {0.018, 0.1}} {
			t.Chdir(t.TempDir())
			saveOBJ(t, "yard.OBJ", yardOBJ, scale, frame)
			m := createAndLoad(t, ".")
			if height := m.Agents[0].Height; m.Up != up || height < heights[0] || height > heights[1] || len(m.Warnings) > 0 {
				t.Errorf("%s up at scale %g: got %s up, height %g and warnings %v", up, scale, m.Up, height, m.Warnings)
			}
			if left, _ := os.ReadDir("."); len(left) != 2 || m.Sources[0].Path != "**/*.obj" {
				t.Errorf("the folder holds %v, and the source is %q", left, m.Sources[0].Path)
			}
		}
	}
}

func TestATowersWallsAreNotItsFloors(t *testing.T) {
	t.Chdir(t.TempDir())
	saveOBJ(t, "tower.obj", "v 0 0 0\nv 9 0 0\nv 9 0 9\nv 0 0 9\nv 0 50 0\nv 9 50 0\nv 9 50 9\nv 0 50 9\n"+
		"f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n", 1, geom.YUp)
	if m := createAndLoad(t, "tower.obj"); m.Up != manifest.UpY {
		t.Errorf("%s is up", m.Up)
	}
}

func TestAMapSetsTheFrameAndUnitsOfItsCompany(t *testing.T) {
	t.Chdir(t.TempDir())
	ramp := image.NewGray(image.Rect(0, 0, 41, 21))
	for i := range ramp.Pix {
		ramp.Pix[i] = uint8(i % 41 * 6)
	}
	var picture bytes.Buffer
	must(t, png.Encode(&picture, ramp))
	must(t, os.WriteFile("hill.png", picture.Bytes(), 0o666))
	must(t, os.WriteFile("e1m1.map", nil, 0o666))
	saveOBJ(t, "yard.obj", yardOBJ, 32, geom.YUp)
	m := createAndLoad(t, "e1m1.map", "yard.obj", "hill.png")
	if a := m.Agents[0]; m.Up != manifest.UpZ || a.Height != 56 || a.Radius != 16 || a.MaxStep != 18 {
		t.Errorf("%s is up, and the agent is %+v", m.Up, a)
	}
	if m.Sources[1].Up != manifest.UpY {
		t.Errorf("the OBJ file has %q up", m.Sources[1].Up)
	}
	if want := [3]float64{40 * 31, 20 * 31, 310}; m.Sources[2].Size != want {
		t.Errorf("the heightmap's size is %v, want %v", m.Sources[2].Size, want)
	}
}
