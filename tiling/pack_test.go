package tiling

import (
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

func TestPacketsFillTheSameInputs(t *testing.T) {
	var crowd []face
	for i := range groupPoints { // three groups in one tile
		crowd = append(crowd, flat(-5+float64(i)/groupPoints, -5, 1))
	}
	mirrored := objectOf(randomFaces(rand.New(rand.NewPCG(1, 2)), 200)...)
	mirrored.Transform = mesh.Scaling(geom.Vec{-1, 1, 1})
	mirrored.Box = mirrored.Transform.Box(mirrored.Mesh.Vertices)
	const bottomless = "o Crate\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 0 1 0\nv 1 1 0\nv 1 1 1\nv 0 1 1\n" +
		"f 5 8 7 6\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n"
	s := loadText(t, string(testscene.Random(1, 40).OBJ()), func(*manifest.Source) {})
	s.Objects = append(s.Objects, objectOf(crowd...), mirrored, loadText(t, bottomless, func(*manifest.Source) {}).Objects[0])
	p := planOf(t, s, human)
	if len(p.binnings[len(p.binnings)-1].rest) == 0 {
		t.Fatal("the crate has no cap")
	}
	var packer Packer
	for _, planned := range p.Tiles {
		var want, got tile.Input
		p.Fill(&want, &planned)
		for i, b := range p.binnings {
			AddPacket(&got, packer.Pack(nil, p.Layout, planned.Coord, b, p.objects[i].Mesh))
		}
		if !slices.Equal(got.Triangles, want.Triangles) {
			t.Errorf("tile %v has other triangles", planned.Coord)
		}
	}
}
