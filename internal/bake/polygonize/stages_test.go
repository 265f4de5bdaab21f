package polygonize

import (
	"fmt"
	"math"
	"testing"

	"navwatch/internal/bake/areas"
	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/golden"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// In the golden files X runs to the right and Z down, and lengths are in voxels.

const side = testscene.InputVoxels * geom.Voxel

var limits = Limits{
	TileSize: side, Bounds: geom.Everywhere, Away: geom.Voxel, Towards: geom.Voxel / 5, Noise: geom.Voxel / 8,
	Height: geom.Voxel / 2, Spacing: geom.Voxel, AreaEdge: geom.Voxel / 8,
}

// mound is level ground with a pyramid on it, 3 high and 8 across, whose top is at X 6 and Z 6.
type mound struct{}

func (mound) Clear(_, _, _, _ int32) bool { return true }
func (mound) Locate(_, _ int32) int32     { return 0 }

func (mound) HeightAt(_, x, z int32) (y, anchor int32) {
	return max(4*geom.Voxel-max(geom.Abs(x-6*geom.Voxel), geom.Abs(z-6*geom.Voxel)), 0) * 3 / 4, 0
}

func (m mound) Farthest(t *[3]geom.Point, inset *[3]int32) (at geom.Point, farthest int32) {
	for cell := range int32(testscene.InputVoxels * testscene.InputVoxels) {
		p := geom.Point{X: cell % testscene.InputVoxels * geom.Voxel, Z: cell / testscene.InputVoxels * geom.Voxel}
		p.Y, _ = m.HeightAt(0, p.X, p.Z)
		var weighted int64
		inside := true
		for k := range t {
			turn := geom.Turn(t[k], t[(k+1)%3], p)
			inside = inside && turn >= int64(inset[k])*distance(t[k], t[(k+1)%3])
			weighted += turn * int64(t[(k+2)%3].Y)
		}
		if gap := geom.Abs(p.Y - int32(weighted/geom.Turn(t[0], t[1], t[2]))); inside && gap > farthest {
			at, farthest = p, gap
		}
	}
	return at, farthest
}

// room is an L against the tile's border, with one rough wall, and a square pillar whose corners erosion has rounded.
func room() *Region {
	r := &Region{}
	add := func(x, z float64, kind EdgeKind) {
		r.Contour = append(r.Contour, ContourPoint{At: geom.XZ{X: x, Z: z}.Scale(geom.Voxel).Round(), Edge: kind})
	}
	add(0, 1, Border)
	for x := range 23 {
		add(float64(x), 23+float64(x%2)/10, Wall)
	}
	for _, p := range [][2]float64{{22, 11}, {12, 11}, {12, 1}} {
		add(p[0], p[1], Wall)
	}
	r.LoopEnds = append(r.LoopEnds, int32(len(r.Contour)))
	for quarter, center := range [][2]float64{{14, 18}, {8, 18}, {8, 16}, {14, 16}} {
		for step := range 4 {
			sin, cos := math.Sincos((float64(quarter) + float64(step)/3) * math.Pi / 2)
			add(center[0]+cos, center[1]+sin, Wall)
		}
	}
	r.LoopEnds = append(r.LoopEnds, int32(len(r.Contour)))
	return r
}

func show(p geom.Point) string {
	return fmt.Sprintf("(%.3g %.3g %.3g)", float64(p.X)/geom.Voxel, float64(p.Y)/geom.Voxel, float64(p.Z)/geom.Voxel)
}

func triangulated(t *testing.T) *Builder {
	b := &Builder{limits: limits}
	if err := b.triangulate(room(), mound{}); err != nil {
		t.Fatal(err)
	}
	return b
}

func built(t *testing.T, input *tile.Input, level bool) *tile.Tile {
	var areas areas.Map
	areas.Set(input)
	region := room()
	region.Level = level
	out, err := new(Builder).Build(limits, &areas, func(yield func(*Region, Ground) bool) { yield(region, mound{}) })
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestSimplifyDropsNoiseAndMitresArcs(t *testing.T) {
	text := ""
	for i, c := range triangulated(t).corners {
		text += fmt.Sprintf("%d %s: %s to %d\n", i, show(c.at), [...]string{"wall", "border"}[c.kind], c.next)
	}
	golden.Check(t, "corners", text)
}

func TestTrianglesFillTheRegionAndNotItsHole(t *testing.T) {
	m := &triangulated(t).mesh
	golden.Check(t, "triangles", golden.Map(testscene.InputVoxels, func(x, z int32) string {
		e := m.LocateFrom(0, geom.Point{X: x*geom.Voxel + 100, Z: z*geom.Voxel + 140})
		if m.Label(e) == cdt.Outside {
			return ""
		}
		e = min(e, m.Next(e), m.Prev(e))
		return show(m.Start(e)) + show(m.End(e)) + show(m.Start(m.Prev(e)))
	}))
}

func listPolygons(out *tile.Tile) (text string) {
	for i, p := range out.Polygons {
		text += fmt.Sprintf("%d: area %d, neighbors %v,", i, p.Area, p.Neighbours[:p.Count])
		for _, corner := range p.Corners[:p.Count] {
			text += " " + show(out.Vertices[corner])
		}
		text += "\n"
	}
	return text
}

func TestTrianglesMergeIntoConvexPolygons(t *testing.T) {
	golden.Check(t, "polygons", listPolygons(built(t, testscene.Input(), true)))
}

func TestAreasDividePolygonsAndBlockedOnesGo(t *testing.T) {
	input := testscene.Input(testscene.Floor(geom.Vec{-8, 0, -8}, geom.Vec{32, 0, 32}))
	beyond := func(x float64) geom.Shape {
		return geom.Shape{Form: geom.Cuboid, Center: geom.Vec{x + 20, 0, 12}.Scale(geom.Voxel), Half: geom.Vec{20, 20, 20}.Scale(geom.Voxel)}
	}
	input.Volumes = []tile.AreaVolume{{Shape: beyond(17), Area: 3}, {Shape: beyond(20), Area: tile.Blocked}}
	golden.Check(t, "areas", listPolygons(built(t, input, true)))
}

func TestDetailMeshFollowsTheGround(t *testing.T) {
	out, text := built(t, testscene.Input(), false), ""
	for i := range out.Polygons {
		text += fmt.Sprintf("polygon %d\n", i)
		for _, v := range out.TrianglesOf(&out.Polygons[i]) {
			triangle := [3]geom.Point{out.Vertices[v[0]], out.Vertices[v[1]], out.Vertices[v[2]]}
			text += "  " + show(triangle[0]) + show(triangle[1]) + show(triangle[2]) + "\n"
			if at, gap := (mound{}).Farthest(&triangle, &[3]int32{geom.Voxel / 4, geom.Voxel / 4, geom.Voxel / 4}); gap > limits.Height {
				t.Errorf("the detail mesh is %d units from the ground at %s", gap, show(at))
			}
		}
	}
	golden.Check(t, "detail", text)
}
