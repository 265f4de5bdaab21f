package tscn

import (
	"cmp"
	"encoding/binary"
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/resource"
)

func arrayMesh(f *fields) *mesh.Mesh {
	if f.value("surfaces/0") != nil {
		f.fail(unsupported("its mesh is in the form of Godot 3; save it again in Godot 4"))
	}
	w := mesh.NewWelder(0)
	for _, item := range f.list("_surfaces") {
		properties, _ := item.(resource.Properties)
		surface, first := fieldsOf(properties), len(w.Triangles)
		addSurface(w, surface)
		if f.fail(surface.err); len(w.Triangles) > first {
			w.Materials = append(w.Materials, mesh.MaterialRun{First: first, Name: cmp.Or(materialName(surface.value("material")), surface.text("name"))})
		}
	}
	return w.Mesh
}

func addSurface(w mesh.Welder, f *fields) {
	const triangleList, triangleStrip = 3, 4 // the kinds below are points and lines
	kind := f.whole("primitive", triangleList)
	if kind < triangleList {
		return
	}
	corners := cornersOfSurface(f, positionsOfSurface(f))
	step := 3
	if kind == triangleStrip {
		step = 1
	}
	for i := 0; i+2 < len(corners); i += step {
		if kind == triangleStrip && i%2 == 1 {
			w.Add(corners[i], corners[i+1], corners[i+2])
		} else {
			w.Add(corners[i], corners[i+2], corners[i+1]) // Godot's front faces wind clockwise
		}
	}
}

func positionsOfSurface(f *fields) []geom.Vec {
	// Before the version flag, each position was followed by its normal and tangent.
	const flatFlag, compressedFlag, versionFlag = 1 << 25, 1 << 29, 1 << 35
	format, count, data := f.whole("format", 0), f.whole("vertex_count", 0), typed[[]byte](f, "vertex_data", nil, "an array of bytes")
	size, axes := int64(12), 3
	if format&flatFlag != 0 {
		size, axes = 8, 2
	} else if format&compressedFlag != 0 {
		size = 8
	}
	if count < 1 || count > int64(len(data))/size {
		f.reject("vertex_data", "as long as vertex_count says")
		return nil
	}
	if format < versionFlag {
		size = int64(len(data)) / count
	}
	box, positions := f.tuple("aabb", 0, 0, 0, 0, 0, 0), make([]geom.Vec, count)
	for i := range positions {
		vertex := data[int64(i)*size:]
		for axis := range axes {
			if format&compressedFlag != 0 {
				positions[i][axis] = box[axis] + float64(box[3+axis]*float64(binary.LittleEndian.Uint16(vertex[2*axis:])))/math.MaxUint16
			} else {
				positions[i][axis] = float64(math.Float32frombits(binary.LittleEndian.Uint32(vertex[4*axis:])))
			}
		}
	}
	return positions
}

func cornersOfSurface(f *fields, positions []geom.Vec) []geom.Vec {
	count, data := f.whole("index_count", 0), typed[[]byte](f, "index_data", nil, "an array of bytes")
	if count == 0 && len(data) == 0 {
		return positions
	}
	isShort := int64(len(data)) == 2*count
	if !isShort && int64(len(data)) != 4*count {
		f.reject("index_data", "as long as index_count says")
		return nil
	}
	corners := make([]geom.Vec, count)
	for i := range corners {
		index := int(binary.LittleEndian.Uint16(data[2*i:]))
		if !isShort {
			index = int(binary.LittleEndian.Uint32(data[4*i:]))
		}
		if index >= len(positions) {
			f.reject("index_data", "within its vertices")
			return nil
		}
		corners[i] = positions[index]
	}
	return corners
}
