package assbin

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// encode writes an int as 32 bits, and a string after its length.
func encode(values ...any) (data []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			value = uint32(v)
		case string:
			value = append(encode(len(v)), v...)
		}
		data, _ = binary.Append(data, binary.LittleEndian, value)
	}
	return data
}

func chunk(kind int, values ...any) []byte { return encode(kind, string(encode(values...))) }

func shift(x float32) []float32 { return []float32{1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1} }

// dump has an L-shaped floor with an area of 3, whose fan about its first corner would cover the notch. A bone moves its
// last vertex, which only a line uses.
func dump(flags int) []byte {
	header := append([]byte("ASSIMP.binary-dump."), make([]byte, headerBytes)...)[:headerBytes]
	floor := chunk(nodeChunk, "Floor", shift(2), 0, 1, 2, 0, "Lcl", uint16(6), [3]float32{}, "nav_area", uint16(5), "mud")
	vertices := []float32{2, 0, 1, 1, 0, 1, 1, 0, 2, 0, 0, 2, 0, 0, 0, 2, 0, 0, 9, 9, 9}
	return slices.Concat(header, chunk(sceneChunk, flags, 1, 1, [4]uint32{},
		chunk(nodeChunk, "root", shift(10), 1, 0, 0, floor),
		chunk(meshChunk, 0, 7, 2, 1, 0, 3, vertices, vertices, []uint16{6, 0, 1, 2, 3, 4, 5, 2, 0, 6},
			chunk(boneChunk, "Floor", 1, shift(1), 6, float32(1))),
		chunk(materialChunk, 2, chunk(propertyChunk, "?mat.name", [4]uint32{}, "Grass"), chunk(propertyChunk, "$mat.twosided", [4]uint32{}, 1))))
}

func read(t *testing.T, data []byte) (*mesh.Document, error) {
	scene, err := Read(data)
	if err != nil {
		return nil, err
	}
	pool := parallel.NewPool(t.Context(), 1)
	glb, err := scene.GLB(pool, strings.ToUpper)
	if err != nil {
		return nil, err
	}
	return gltf.Read(scan.InMemory(pool, glb))
}

func TestConcaveFaceKeepsItsNotch(t *testing.T) {
	document, err := read(t, dump(0))
	if err != nil || len(document.Instances) != 1 || len(document.Empties) != 0 {
		t.Fatalf("got %+v, %v", document, err)
	}
	floor, area := document.Instances[0], 0.0
	for _, triangle := range floor.Mesh.Triangles {
		a, b, c := floor.Mesh.Vertices[triangle[0]], floor.Mesh.Vertices[triangle[1]], floor.Mesh.Vertices[triangle[2]]
		area += b.Sub(a).Cross(c.Sub(a)).Length() / 2
	}
	if box := floor.Transform.Box(floor.Mesh.Vertices); area != 3 || box != (geom.Box{Min: geom.Vec{12, 0, 0}, Max: geom.Vec{14, 0, 2}}) {
		t.Errorf("the floor has an area of %g, in %v", area, box)
	}
	if floor.Name != "FLOOR" || !slices.Equal(floor.Properties, []mesh.Property{{Key: "nav_area", Value: "mud"}}) ||
		!slices.Equal(floor.Mesh.Materials, []mesh.MaterialRun{{Name: "Grass", TwoSided: true}}) {
		t.Errorf("got %+v, with %+v", floor.Node, floor.Mesh.Materials)
	}
}

func TestIncompleteSceneHasOnlyEmpties(t *testing.T) {
	if document, err := read(t, dump(1)); err != nil || len(document.Instances) != 0 || len(document.Empties) != 1 {
		t.Errorf("got %+v, %v", document, err)
	}
}

func TestDumpThatIsCutShortIsRefused(t *testing.T) {
	whole := dump(0)
	for length := range whole {
		if _, err := Read(whole[:length]); !errors.Is(err, diag.Kind("converter_failed")) {
			t.Fatalf("%d bytes give %v", length, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(dump(0)[headerBytes:])
	f.Fuzz(func(t *testing.T, scene []byte) {
		_, err := read(t, slices.Concat(dump(0)[:headerBytes], scene))
		if _, ok := errors.AsType[*diag.Diagnostic](err); err != nil && !ok {
			t.Errorf("%v is no diagnostic", err)
		}
	})
}
