package voxelize

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// yardFor returns props on a floor and on a deck over it, in a tile of four radii.
func yardFor(seed uint64, radiusVoxels int32) *tile.Input {
	rng, side := rand.New(rand.NewPCG(seed, 5)), 4*float64(radiusVoxels)
	objects := []testscene.Object{
		testscene.Floor(geom.Vec{-side, 0, -side}, geom.Vec{2 * side, 0, 2 * side}),
		testscene.Floor(geom.Vec{-side / 8, 12, -side}, geom.Vec{side * 0.7, 14, side * 0.9}),
	}
	for range 6 {
		at := geom.Vec{rng.Float64() * side, float64(12 * rng.IntN(2)), rng.Float64() * side}
		along := geom.Vec{rng.NormFloat64(), 0, rng.NormFloat64()}.Scale(rng.Float64() * side / 3)
		objects = append(objects, testscene.Object{Triangles: [][3]geom.Vec{{at, at.Add(along), at.Add(geom.Vec{0, 11, 0})}}})
	}
	input := testscene.Input(objects...)
	input.Settings.Radius, input.Settings.TileVoxels = radiusVoxels*geom.Voxel+rng.Int32N(geom.Voxel), 4*radiusVoxels
	return input
}

func TestRingsGiveTheRoomOfDiscsNearTheContour(t *testing.T) {
	for seed := range uint64(20) {
		input := yardFor(seed, widestDisc)
		b := linked(input)
		l, e := &b.graph, &b.eroder
		e.erode(l, &b.heightfield, &b.filler, input.Triangles)
		byRings := slices.Clone(l.floors.Room[:l.end])
		kernel.Fill(l.floors.Room[1:l.end], l.ampleRoom())
		for _, c := range slices.Concat(e.beyond.candidates, e.underfoot.candidates) {
			if c.obstacle != 0 && l.felt(&c) {
				e.stamp.Own, e.stamp.Beside = c.own, c.beside
				e.stamp.Apply(&l.floors, uint64(c.obstacle))
			}
		}
		least, nearContour := roomFor(l.clearance-geom.Voxel), 0
		for n, got := range byRings {
			want := l.floors.Room[n]
			if max(got, least) != max(want, least) {
				t.Fatalf("seed %d: the node at %v has room %d, not %d", seed, l.places[n], got, want)
			}
			nearContour += oneIf(want > least && want < l.ampleRoom())
		}
		if nearContour == 0 {
			t.Errorf("seed %d has no contour", seed)
		}
	}
}

func BenchmarkErodeByRadius(b *testing.B) {
	for _, radius := range []int32{4, 8, 12, 16, 32, 64, 127} {
		b.Run(fmt.Sprint(radius, "voxels"), func(b *testing.B) {
			input := yardFor(1, radius)
			built := linked(input)
			for b.Loop() {
				kernel.Fill(built.graph.floors.Room[1:built.graph.end], built.graph.ampleRoom())
				built.eroder.erode(&built.graph, &built.heightfield, &built.filler, input.Triangles)
			}
		})
	}
}
