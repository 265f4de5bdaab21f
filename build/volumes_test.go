package build

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

// markedProject builds level.glb, in which objects may have properties.
type markedProject struct {
	t        testing.TB
	manifest *manifest.Manifest
}

func newMarkedProject(t testing.TB, settings string) markedProject {
	path := filepath.Join(t.TempDir(), "manifest.toml")
	text := "area = [{name = 'mud'}, {name = 'water'}]\nsource = [{path = '*.glb'}]\n[build]\nmin_island_area = 0\n" + settings
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	m, err := manifest.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return markedProject{t, m}
}

func (p markedProject) save(name string, content []byte) {
	if err := os.WriteFile(filepath.Join(p.manifest.Dir, name), content, 0o666); err != nil {
		p.t.Fatal(err)
	}
}

func (p markedProject) build(level ...testscene.Object) *Report {
	p.save("level.glb", testscene.Scene(level).GLB())
	report, err := Run(p.t.Context(), p.manifest, Options{})
	if err != nil {
		p.t.Fatal(err)
	}
	return report
}

// areas returns a function that gives the area at a point of the ground, or "" if there is no navmesh.
func (p markedProject) areas() func(geom.Vec) string {
	s, err := store.Open(p.manifest.Store)
	if err != nil {
		p.t.Fatal(err)
	}
	m, err := navmesh.Load(s, "")
	if err != nil {
		p.t.Fatal(err)
	}
	return func(at geom.Vec) string {
		found, _ := m.Nearest(at, geom.Vec{0, 0.3, 0})
		return found.Area
	}
}

func volumeOf(o testscene.Object, area string) testscene.Object {
	o.Properties = map[string]any{"nav_role": "volume", "nav_area": area}
	return o
}

func sheet(x0, z0, x1, z1, height float64) testscene.Object {
	return testscene.Floor(geom.Vec{x0, height, z0}, geom.Vec{x1, height, z1})
}

// blob returns a turned, closed mesh with dents and bulges, of which a wide one has more faces than are searched one by one.
func blob(rng *rand.Rand) (o testscene.Object) {
	rings, sides := 3+rng.IntN(5), 4+rng.IntN(8)
	place := mesh.Rotation(0, 360*rng.Float64()).Then(mesh.Rotation(2, 360*rng.Float64()))
	place.Offset = geom.Vec{8*rng.Float64() - 4, 2*rng.Float64() - 1, 8*rng.Float64() - 4}
	points := make([][]geom.Vec, rings+1)
	for i := range points {
		for k := range sides {
			sinUp, cosUp := geom.SinCos(180 * float64(i) / float64(rings))
			sin, cos := geom.SinCos(360 * float64(k) / float64(sides))
			points[i] = append(points[i], place.Apply(geom.Vec{sinUp * cos, cosUp, sinUp * sin}.Scale(1+6*rng.Float64())))
		}
	}
	points[0], points[rings] = slices.Repeat(points[0][:1], sides), slices.Repeat(points[rings][:1], sides)
	for i := range rings {
		for k := range sides {
			a, b, c, d := points[i][k], points[i][(k+1)%sides], points[i+1][(k+1)%sides], points[i+1][k]
			o.Triangles = append(o.Triangles, [3]geom.Vec{a, b, c}, [3]geom.Vec{a, c, d})
		}
	}
	o.Triangles = slices.DeleteFunc(o.Triangles, func(t [3]geom.Vec) bool { return t[0] == t[1] || t[1] == t[2] })
	return o
}

// heightsOf returns where a vertical line meets an object.
func heightsOf(o testscene.Object, x, z float64) (heights []float64) {
	for _, t := range o.Triangles {
		weight := func(a, b geom.Vec) float64 { return (a[0]-x)*(b[2]-z) - (a[2]-z)*(b[0]-x) }
		u, v, w := weight(t[1], t[2]), weight(t[2], t[0]), weight(t[0], t[1])
		if min(u, v, w) > 0 || max(u, v, w) < 0 {
			heights = append(heights, (u*t[0][1]+v*t[1][1]+w*t[2][1])/(u+v+w))
		}
	}
	return heights
}

func TestMeshVolumesPaintTheGroundInsideOrBeneathThem(t *testing.T) {
	forSeeds(t, 12, func(t *testing.T, seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 9))
		ground, solid, waves := testscene.Hills(rng, 24), blob(rng), testscene.Hills(rng, 18)
		later := []string{"water", "blocked"}[seed/2%2]
		p := newMarkedProject(t, "tile_size = 6.4\nmethod = "+[]string{"'voxels'", "'bsp'"}[seed%2])
		p.build(ground, volumeOf(solid, later), volumeOf(waves, "mud"))
		areaAt := p.areas()
		expected := func(x, z float64) string {
			height := heightsOf(ground, x, z)[0]
			isUnder := func(y float64) bool { return y < height }
			switch {
			case len(slices.DeleteFunc(heightsOf(solid, x, z), isUnder))%2 == 1:
				return map[string]string{"water": "water"}[later]
			case len(slices.DeleteFunc(heightsOf(waves, x, z), isUnder)) > 0:
				return "mud"
			}
			return "ground"
		}
		seen := map[string]int{}
		for range 1500 {
			x, z := 22*rng.Float64()-11, 22*rng.Float64()-11
			want, nearBorder := expected(x, z), false
			for k := range 16 {
				sin, cos := math.Sincos(float64(k) * math.Pi / 8)
				nearBorder = nearBorder || expected(x+0.1*cos, z+0.1*sin) != want
			}
			if got := areaAt(geom.Vec{x, heightsOf(ground, x, z)[0], z}); !nearBorder && got != want {
				t.Errorf("%.3f, %.3f is %q, want %q", x, z, got, want)
			}
			seen[want]++
		}
		if len(seen) < 3 {
			t.Errorf("only %v were tried", seen)
		}
	})
}

func TestShapesOfVolumes(t *testing.T) {
	box := func(x0, y0, z0, x1, y1, z1 float64) testscene.Object {
		return testscene.Box("Box", geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1})
	}
	joined := func(a, b testscene.Object) testscene.Object {
		return testscene.Object{Triangles: slices.Concat(a.Triangles, b.Triangles)}
	}
	flipped := func(o testscene.Object) testscene.Object {
		for i := range o.Triangles {
			slices.Reverse(o.Triangles[i][:])
		}
		return o
	}
	// A deck covers the floor's half with x over 10. The four points are inside the volumes' outline but for the last.
	floor, deck := box(0, -1, 0, 20, 0, 10), box(10, 2.8, 0, 20, 3, 10)
	open, under, over, outside := geom.Vec{7, 0, 5}, geom.Vec{10.1, 0, 5}, geom.Vec{13, 3, 5}, geom.Vec{4.9, 0, 5}
	for name, c := range map[string]struct {
		volume testscene.Object
		want   []geom.Vec
	}{
		"a box that stands on the floor": {box(5, 0, 2, 15, 1, 8), []geom.Vec{open, under}},
		"a box that is sunk flush":       {box(5, -1, 2, 15, 0, 8), []geom.Vec{open, under}},
		"a box round both storeys":       {box(5, -1, 2, 15, 4, 8), []geom.Vec{open, under, over}},
		"a box in the air":               {box(5, 1, 2, 15, 2, 8), nil},
		"a box that is inside out":       {flipped(box(5, -1, 2, 15, 1, 8)), []geom.Vec{open, under}},
		"boxes that overlap":             {joined(box(5, -1, 2, 12, 1, 8), box(6, -2, 3, 15, 2, 7)), []geom.Vec{open, under}},
		"a sheet on the floor":           {sheet(5, 2, 15, 8, 0), []geom.Vec{open, under}},
		"a sheet under the floor":        {sheet(5, 2, 15, 8, -0.1), nil},
		"a sheet over the deck":          {sheet(5, 2, 15, 8, 3.5), []geom.Vec{open, over}},
		"a sheet within the deck":        {sheet(5, 2, 15, 8, 2.9), []geom.Vec{open}},
		"a sheet that faces down":        {flipped(sheet(5, 2, 15, 8, 1)), []geom.Vec{open, under}},
		"a sheet with two faces":         {joined(sheet(5, 2, 15, 8, 1), flipped(sheet(5, 2, 15, 8, 1))), []geom.Vec{open, under}},
		"a sea":                          {sheet(5, -4e5, 4e5, 4e5, 1), []geom.Vec{open, under}},
	} {
		for _, method := range []string{"voxels", "bsp"} {
			t.Run(name+" by "+method, func(t *testing.T) {
				t.Parallel()
				p := newMarkedProject(t, "method = '"+method+"'")
				if report := p.build(floor, deck, volumeOf(c.volume, "water")); report.Tiles > 6 {
					t.Errorf("%d tiles", report.Tiles)
				}
				areaAt := p.areas()
				for _, at := range []geom.Vec{open, under, over, outside} {
					if got := areaAt(at); got != map[bool]string{true: "water", false: "ground"}[slices.Contains(c.want, at)] {
						t.Errorf("%v is %q", at, got)
					}
				}
			})
		}
	}
}

func TestABlockedMeshVolumeForbidsGeneratedLinks(t *testing.T) {
	p := newMarkedProject(t, "[[agent]]\nmax_jump = 1.5")
	near, far := sheet(0, 0, 5, 4, 0), sheet(6, 0, 11, 4, 0)
	fence := volumeOf(testscene.Box("Fence", geom.Vec{5.3, 0, -1}, geom.Vec{5.7, 2, 5}), "blocked")
	if without, with := p.build(near, far).Links, p.build(near, far, fence).Links; without == 0 || with != 0 {
		t.Errorf("%d links without the volume, and %d with it", without, with)
	}
}

func TestMovingMarkupBuildsOnlyItsOwnTiles(t *testing.T) {
	p := newMarkedProject(t, "tile_size = 12.8")
	floor, pond := sheet(0, 0, 60, 60, 0), volumeOf(sheet(4, 4, 7, 7, 1), "water")
	pond.Name = "Pond"
	ladder := testscene.Object{Name: "Ladder", At: geom.Vec{20, 0, 20}, Properties: map[string]any{"nav_link": "Top"}}
	top := testscene.Object{Name: "Top", At: geom.Vec{40, 0, 20}}
	first := p.build(floor, pond, ladder, top)
	ladder.At[2] = 45
	if r := p.build(floor, pond, ladder, top); r.Built+r.Cached > 0 || r.Links != 1 || r.Agents[0].Digest == first.Agents[0].Digest {
		t.Errorf("moving the ladder gave %+v", r)
	}
	pond = pond.Moved(geom.Vec{25.6, 0, 0})
	p.save("level.glb", testscene.Scene{floor, pond, ladder, top}.GLB())
	status, err := Inspect(t.Context(), p.manifest, Options{})
	must(t, err)
	if dirty := status.Agents[0].Dirty; len(dirty) != 2 || dirty[0].Reasons[0].Message != `level.glb: object "Pond" changed` {
		t.Errorf("moving the pond makes these dirty: %+v", dirty)
	}
	if r := p.build(floor, pond, ladder, top); r.Built+r.Cached != 2 {
		t.Errorf("moving the pond gave %+v", r.Counts)
	}
}
