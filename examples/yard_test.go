package examples

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite yard.gltf and yard.obj")

func TestYardIsCurrent(t *testing.T) {
	yard := drawYard()
	for name, want := range map[string]string{"yard.gltf": yard.gltf(), "yard.obj": yard.obj()} {
		if *update {
			if err := os.WriteFile(name, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf(`%s is out of date; run "go test ./examples -update"`, name)
		}
	}
}

func TestTheRepositorysManifestHasTheDesign(t *testing.T) {
	if text, err := os.ReadFile("../manifest.toml"); err != nil || !strings.HasSuffix(string(text), YardDesign()) {
		t.Errorf("manifest.toml does not end with yard.toml: %v", err)
	}
}

// North is -z and east is +x.
const (
	storey = 3.0
	slab   = 0.2
	wall   = 0.4
)

const about = "A walled yard with a house of three levels, a bridge to a tower, and a ramp. Y is up; lengths are metres."

func drawYard() *level {
	l := &level{}
	l.prism("Ground", rectangle(-24, -18, 24, 18), -0.5, 0)
	l.prism("YardWallNorth", rectangle(-24, -18, 24, -18+wall), 0, 2)
	l.prism("YardWallWest", rectangle(-24, -18+wall, -24+wall, 18-wall), 0, 2)
	l.prism("YardWallEast", rectangle(24-wall, -18+wall, 24, 18-wall), 0, 2)
	l.prism("YardWallSouthWest", rectangle(-24, 18-wall, -2, 18), 0, 2)
	l.prism("YardWallSouthEast", rectangle(2, 18-wall, 24, 18), 0, 2)

	l.room("Hall", -21, -15, -3, -1, 0, -7)
	l.prism("HallPartition", rectangle(-12, -15+wall, -12+wall, -4), 0, storey-slab)
	l.stairs("YardStairs", -15, -1, 0)
	l.room("Loft", -21, -15, -10, -8, storey, -12.5)
	l.stairs("RoofStairs", -17.5, -8, storey)

	l.prism("Bridge", rectangle(-3, -10.5, 10.2, -7.5), storey-slab, storey)
	l.prism("BridgePier", rectangle(3.2, -10, 4, -8), 0, storey-slab)
	l.prism("Tower", regular(8, 15, -9, 5, 0), 0, storey)
	l.prism("Beacon", regular(8, 15, -9, 0.7, 0), storey, storey+2.5)
	l.solid("Ramp", []point{{13.3, 0, -4}, {13.3, storey, -4}, {13.3, 0, 6}}, point{3.4, 0, 0})

	l.prism("FountainStep", regular(12, 0, 7, 4.5, 0), 0, 0.25)
	l.prism("Fountain", regular(12, 0, 7, 0.8, 0), 0.25, 2)
	l.prism("Shed", regular(4, -17, 12, 2.4, 20), 0, 2.4)
	for i, at := range [][3]float64{{-11, 13, 10}, {-9.6, 11.8, 40}, {-9, 5, 25}, {19, 13, 0}, {17.3, 13.6, 30}, {20, 10.8, 55}} {
		l.prism(fmt.Sprint("Crate", i+1), regular(4, at[0], at[1], 0.6, at[2]), 0, 1.2)
	}
	for i := range 4 {
		l.prism(fmt.Sprint("Column", i+1), regular(6, 9, 2+4*float64(i), 0.35, 0), 0, storey)
	}

	l.prism("Pond", regular(12, 0, 7, 3.5, 0), 0.1, 0.5)
	l.mark(fields{"nav_role": "volume", "nav_area": "water"})
	l.empty("Ladder", point{-17, 0, 8.5})
	l.mark(fields{"nav_link": "LadderTop"})
	l.empty("LadderTop", point{-17, 2.4, 11.2})
	return l
}

// room draws four walls and a flat roof. The south wall has a door, centred at doorX.
func (l *level) room(name string, west, north, east, south, floor, doorX float64) {
	const halfDoor, doorHeight = 0.9, 2.2
	ceiling := floor + storey - slab
	l.prism(name+"WallNorth", rectangle(west, north, east, north+wall), floor, ceiling)
	l.prism(name+"WallWest", rectangle(west, north+wall, west+wall, south-wall), floor, ceiling)
	l.prism(name+"WallEast", rectangle(east-wall, north+wall, east, south-wall), floor, ceiling)
	l.prism(name+"WallSouthWest", rectangle(west, south-wall, doorX-halfDoor, south), floor, ceiling)
	l.prism(name+"WallSouthEast", rectangle(doorX+halfDoor, south-wall, east, south), floor, ceiling)
	l.prism(name+"Lintel", rectangle(doorX-halfDoor, south-wall, doorX+halfDoor, south), floor+doorHeight, ceiling)
	l.prism(name+"Roof", rectangle(west, north, east, south), ceiling, floor+storey)
}

// stairs draws a flight that comes down one storey southwards from topZ.
func (l *level) stairs(name string, centreX, topZ, floor float64) {
	const steps, tread, width = 12, 0.4, 2.4
	x := centreX - width/2
	profile := []point{{x, floor, topZ}} // the corner from which a fan of triangles stays inside the profile
	for i := range steps {
		y, z := floor+storey*float64(steps-i)/steps, topZ+tread*float64(i)
		profile = append(profile, point{x, y, z}, point{x, y, z + tread})
	}
	l.solid(name, append(profile, point{x, floor, topZ + tread*steps}), point{width, 0, 0})
}
