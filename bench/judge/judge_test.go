package main

import (
	"math"
	"testing"

	"navwatch/bench/internal/geom"
)

var v = geom.V

// rect appends an upward rectangle whose height runs from y0 at x0 to y1 at x1.
func rect(m *geom.Mesh, x0, z0, x1, z1, y0, y1 float64) *geom.Mesh {
	m.AddFan(m.AddVertex(v(x0, y0, z0)), m.AddVertex(v(x0, y0, z1)), m.AddVertex(v(x1, y1, z1)), m.AddVertex(v(x1, y1, z0)))
	return m
}

func square(half, y float64) *geom.Mesh { return rect(&geom.Mesh{}, -half, -half, half, half, y, y) }

// frame is a level square with a square hole.
func frame(outer, inner float64) *geom.Mesh {
	m := &geom.Mesh{}
	rect(m, -outer, -outer, outer, -inner, 0, 0)
	rect(m, -outer, inner, outer, outer, 0, 0)
	rect(m, -outer, -inner, -inner, inner, 0, 0)
	return rect(m, inner, -inner, outer, inner, 0, 0)
}

// floorWith is a 10 m floor with one box. fullNav is right for the bare floor.
func floorWith(lo, hi geom.Vec) *geom.Mesh {
	m := square(5, 0)
	m.AddBox(lo, hi)
	return m
}

func fullNav() *geom.Mesh { return square(4.6, 0) }

const fullArea = 9.2 * 9.2

// moved turns a mesh off the axes and carries it far from the origin.
func moved(m *geom.Mesh) *geom.Mesh {
	out := &geom.Mesh{Faces: m.Faces}
	for _, p := range m.Verts {
		out.AddVertex(p.Vec().Yaw(0.6).Add(v(-900, 40, 700)))
	}
	return out
}

func score(scene, nav *geom.Mesh) *report {
	s := defaults
	s.Samples = 8000
	return newReport(runTrial(scene, nav, s))
}

// want lists expected percentages. Zeros must be met exactly, and the rest to
// within sampling noise.
type want struct{ noGround, noHeadroom, inWall, overLedge, insideSolid, tooSteep, overlap, missed float64 }

func check(t *testing.T, scene, nav *geom.Mesh, w want) *report {
	t.Helper()
	r := score(scene, nav)
	for place, r := range map[string]*report{"at the origin": r, "moved": score(moved(scene), moved(nav))} {
		for name, pair := range map[string][2]float64{
			"no_ground": {r.NoGround, w.noGround}, "no_headroom": {r.NoHeadroom, w.noHeadroom},
			"in_wall": {r.InWall, w.inWall}, "over_ledge": {r.OverLedge, w.overLedge},
			"inside_solid": {r.InsideSolid, w.insideSolid}, "too_steep": {r.TooSteep, w.tooSteep},
			"overlap": {r.Overlap, w.overlap}, "missed": {100 - r.Coverage, w.missed},
			"unsafe": {r.Unsafe, w.noGround + w.noHeadroom + w.inWall + w.overLedge},
		} {
			got, expected := pair[0], pair[1]
			noise := 3.5 * math.Sqrt(expected*(100-expected)/float64(r.NavSamples))
			if !(math.Abs(got-expected) <= noise) {
				t.Errorf("%s: %s = %.3f%%, want %.3f%%, e.g. %v", place, name, got, expected, r.Examples[name])
			}
		}
	}
	return r
}

func near(t *testing.T, name string, got, want, slack float64) {
	t.Helper()
	if !(math.Abs(got-want) <= slack) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

// rim is the area within r of a square, outside it.
func rim(side, r float64) float64 { return 4*side*r + math.Pi*r*r }

func TestPerfectFloorAndBox(t *testing.T) {
	nav := rect(frame(4.6, 1.4), -0.6, -0.6, 0.6, 0.6, 1, 1)
	for corner := range 4 { // fill in the corners of the hole, to round them
		at := func(p geom.Vec) uint32 { return nav.AddVertex(p.Yaw(float64(corner) * math.Pi / 2)) }
		for i := range 8 {
			arc := func(i int) geom.Vec { return v(1, 0, 1).Add(v(0, 0, 0.4).Yaw(float64(i) * math.Pi / 16)) }
			nav.AddFan(at(v(1.4, 0, 1.4)), at(arc(i)), at(arc(i+1)))
		}
	}
	r := check(t, floorWith(v(-1, 0, -1), v(1, 1, 1)), nav, want{})
	near(t, "height error", r.HeightError.Max, 0, 1e-4)
	near(t, "area", r.Area, fullArea-4-rim(2, 0.4)+1.44, 0.01)
	near(t, "standable area", r.StandableArea, 81-4-rim(2, 0.5)+1, 1.5)
}

// incline is a 4 m wide strip along x: level, a rise over 0 <= x <= run, level.
func incline(inset, run, rise float64) *geom.Mesh {
	m, z := &geom.Mesh{}, 2-inset
	rect(m, -3+inset, -z, 0, z, 0, 0)
	rect(m, 0, -z, run, z, 0, rise)
	return rect(m, run, -z, run+3-inset, z, rise, rise)
}

func TestPerfectRamps(t *testing.T) {
	for _, degrees := range []float64{15, 44} {
		rise := 4 * math.Tan(degrees*math.Pi/180)
		r := check(t, incline(0, 4, rise), incline(0.4, 4, rise), want{})
		near(t, "standable area", r.StandableArea, 3*(5+math.Hypot(4, rise)), 1)
	}
}

func TestPerfectStaircases(t *testing.T) {
	for _, step := range []struct{ tread, riser float64 }{{0.3, 0.18}, {0.2, 0.3}} {
		scene := rect(&geom.Mesh{}, -3, -2, 0, 2, 0, 0)
		run := 10 * step.tread
		for i := range 10 {
			x := float64(i) * step.tread
			scene.AddBox(v(x, 0, -2), v(run+3, float64(i+1)*step.riser, 2))
		}
		r := check(t, scene, incline(0.4, run, 10*step.riser), want{})
		near(t, "standable area", r.StandableArea, 3*(5+run), 2.5)
		near(t, "height error", r.HeightError.Max, step.riser, 0.01)
	}
}

func TestSlopeBeyondTheLimit(t *testing.T) {
	slope := func(half, degrees float64) *geom.Mesh {
		rise := half * math.Tan(degrees*math.Pi/180)
		return rect(&geom.Mesh{}, -half, -half, half, half, -rise, rise)
	}
	check(t, slope(5, 50), slope(4.6, 50), want{tooSteep: 100})
	near(t, "unsafe on a cliff", score(slope(5, 65), slope(4.6, 65)).Unsafe, 100, 0)
}

func TestIgnoredRadius(t *testing.T) {
	check(t, square(5, 0), square(5, 0), want{overLedge: 100 - 9.4*9.4})
	scene := floorWith(v(-1, 0, -1), v(1, 2.5, 1))
	check(t, scene, rect(frame(4.6, 1), -0.6, -0.6, 0.6, 0.6, 2.5, 2.5), want{inWall: 100 * rim(2, 0.3) / (fullArea - 4 + 1.44)})
}

func TestToleranceForgivesBothWays(t *testing.T) {
	check(t, square(5, 0), square(4.69, 0), want{})
	check(t, square(5, 0), square(4.51, 0), want{})
	check(t, square(5, 0), square(4.3, 0), want{missed: 100 * (1 - 8.6*8.6/81)})
}

func TestArch(t *testing.T) {
	beam := func(y float64) *geom.Mesh { return floorWith(v(-0.4, y, -5), v(0.4, y+0.3, 5)) }
	check(t, beam(1.7), fullNav(), want{noHeadroom: 100 * 0.8 / 9.2, inWall: 100 * 0.6 / 9.2})
	check(t, beam(1.85), fullNav(), want{})
}

func TestFloatingMesh(t *testing.T) {
	r := check(t, square(5, 0), square(4.6, 1), want{noGround: 100, missed: 100})
	near(t, "height error", r.HeightError.P50, 1, 1e-4)
	r = check(t, square(5, 0), square(4.6, 0.25), want{})
	near(t, "height error", r.HeightError.P99, 0.25, 1e-4)
}

func TestHoles(t *testing.T) {
	check(t, square(5, 0), frame(4.6, 1.5), want{missed: 100 * 9 / 81.0})
	check(t, frame(5, 1.5), fullNav(), want{noGround: 100 * 9 / fullArea, overLedge: 100 * rim(3, 0.3) / fullArea})
}

func TestCrackIsNotALedge(t *testing.T) {
	scene := rect(rect(&geom.Mesh{}, -5, -5, -0.01, 5, 0, 0), 0.01, -5, 5, 5, 0, 0)
	check(t, scene, fullNav(), want{})
}

func TestThinObstacles(t *testing.T) {
	pole := floorWith(v(0, 0, 0), v(0.002, 3, 0.002))
	check(t, pole, fullNav(), want{inWall: 100 * rim(0.002, 0.3) / fullArea})
	sheet := square(5, 0)
	sheet.AddFan(sheet.AddVertex(v(0, 0, -5)), sheet.AddVertex(v(0, 0, 5)), sheet.AddVertex(v(0, 1, 5)), sheet.AddVertex(v(0, 1, -5)))
	check(t, sheet, fullNav(), want{inWall: 100 * 0.6 / 9.2})
}

func TestKerbHeight(t *testing.T) {
	kerb := func(height float64) *geom.Mesh { return floorWith(v(-0.1, 0, -5), v(0.1, height, 5)) }
	check(t, kerb(0.39), fullNav(), want{})
	check(t, kerb(0.41), fullNav(), want{noHeadroom: 100 * 0.2 / 9.2, inWall: 100 * 0.6 / 9.2})
}

func TestInsideSolid(t *testing.T) {
	scene := floorWith(v(-2, -0.5, -2), v(2, 3, 2))
	scene.AddBox(v(-2, 3, -2), v(2, 6, 2)) // abuts the first
	nav := rect(frame(4.6, 2.3), -1.6, -1.6, 1.6, 1.6, 6, 6)
	check(t, scene, nav, want{})
	rect(nav, -1.6, -1.6, 1.6, 1.6, 0, 0)
	check(t, scene, nav, want{insideSolid: 100 * 10.24 / (fullArea - 4.6*4.6 + 2*10.24)})
}

func TestRoomsAreNotSolids(t *testing.T) {
	oneSidedFloor := rect(square(5, 0), -5, -5, 5, 5, 3, 3)
	check(t, oneSidedFloor, rect(fullNav(), -4.6, -4.6, 4.6, 4.6, 3, 3), want{})
	room := &geom.Mesh{}
	room.AddBox(v(5, 0, -5), v(-5, 3, 5)) // mirrored, so it faces inward
	near(t, "standable area", check(t, room, fullNav(), want{}).StandableArea, 81, 1.5)
}

func TestOverlap(t *testing.T) {
	check(t, square(5, 0), rect(fullNav(), -2, -2, 2, 2, 0.03, 0.03), want{overlap: 100 * 32 / (fullArea + 16)})
	check(t, square(5, 0), rect(fullNav(), -2, -2, 2, 2, 0.1, 0.1), want{})
}

func TestShapes(t *testing.T) {
	nav := rect(square(1, 0), 2, 0, 4, 0.1, 0, 0)
	nav.AddFan(0, 1, 1)
	if r := score(square(5, 0), nav); r.Triangles != 5 || r.Sliver != 40 || r.Degenerate != 1 {
		t.Errorf("got %d triangles, %v%% slivers, %d degenerate", r.Triangles, r.Sliver, r.Degenerate)
	}
}

func TestEmptyNavmesh(t *testing.T) {
	r := score(square(5, 0), &geom.Mesh{})
	if r.Coverage != 0 || r.Unsafe != 0 || len(r.Examples["missed"]) != maxExamples {
		t.Errorf("got %+v", r)
	}
}
