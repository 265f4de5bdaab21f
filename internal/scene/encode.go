package scene

import (
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/internal/tile"
)

// Annotations are all that a placed file gives besides its objects. They are kept whole between builds, so that a file
// is not read again for their sake.
type Annotations struct {
	Markup
	// Warnings are about the file's properties.
	Warnings []diag.Diagnostic
}

// Encode writes the annotations, without the name of their file.
func (a *Annotations) Encode(w *wire.Writer) {
	wire.WriteList(w, a.Markers, func(marker Marker) {
		w.Text(marker.Name)
		w.Vec(marker.At)
		w.Count(marker.Line)
	})
	wire.WriteList(w, a.Links, func(link Link) {
		wire.WriteEach(w.Text, link.Name, link.Kind)
		wire.WriteEach(w.Vec, link.From, link.To)
		wire.WriteEach(w.Bool, link.TwoWay, link.HasCost)
		w.Float(link.Cost)
		wire.WriteList(w, link.Agents, w.Text)
		w.Count(link.Line)
	})
	meshes := meshWriter{w, map[*mesh.Mesh]int{}}
	wire.WriteList(w, a.MeshVolumes, func(volume MeshVolume) {
		meshes.writeObject(volume.Object)
		w.Uint(uint64(volume.Area))
	})
	wire.WriteList(w, a.Doors, meshes.writeObject)
	wire.WriteList(w, a.Warnings, func(warning diag.Diagnostic) {
		wire.WriteEach(w.Text, warning.Code, warning.Message, warning.Object)
		w.Count(warning.Line)
	})
}

// EncodedBytes returns about how long the encoding is. Growing a buffer of megabytes costs more than filling it.
func (a *Annotations) EncodedBytes() int {
	const linkBytes, objectBytes, vertexBytes, triangleBytes = 96, 128, 24, 9
	total := linkBytes*len(a.Links) + objectBytes*len(a.MeshVolumes)
	counted := map[*mesh.Mesh]bool{}
	for _, volume := range a.MeshVolumes {
		if !counted[volume.Mesh] {
			total += vertexBytes*len(volume.Mesh.Vertices) + triangleBytes*len(volume.Mesh.Triangles)
			counted[volume.Mesh] = true
		}
	}
	return total
}

// DecodeAnnotations reads what [Annotations.Encode] wrote for a file.
func DecodeAnnotations(r *wire.Reader, file string) (a Annotations) {
	a.Markers = wire.ReadList(r, func() Marker {
		return Marker{Name: r.Text(), At: readVec(r), Origin: Origin{File: file, Line: readLine(r)}}
	})
	a.Links = wire.ReadList(r, func() Link {
		link := Link{Name: r.Text(), Kind: r.Text(), From: readVec(r), To: readVec(r), TwoWay: r.Bool(), HasCost: r.Bool()}
		link.Cost, link.Agents = r.Float(), wire.ReadList(r, r.Text)
		link.Origin = Origin{File: file, Line: readLine(r), Object: link.Name}
		return link
	})
	meshes := meshReader{Reader: r, file: file}
	a.MeshVolumes = wire.ReadList(r, func() MeshVolume {
		return MeshVolume{meshes.readObject(), tile.AreaID(r.Index(int(tile.Blocked) + 1))}
	})
	a.Doors = wire.ReadList(r, meshes.readObject)
	a.Warnings = wire.ReadList(r, func() diag.Diagnostic {
		return diag.Diagnostic{Code: r.Text(), Message: r.Text(), Object: r.Text(), Line: readLine(r), File: file}
	})
	return a
}

func readVec(r *wire.Reader) geom.Vec { return geom.Vec{r.Float(), r.Float(), r.Float()} }

func readLine(r *wire.Reader) int { return int(r.Index(math.MaxInt32)) }

// meshWriter writes objects, and each mesh only where it is first used.
type meshWriter struct {
	*wire.Writer
	numbers map[*mesh.Mesh]int
}

func (w meshWriter) writeObject(o *Object) {
	w.Text(o.Name)
	w.Count(o.Line)
	w.Bool(o.Solid)
	wire.WriteEach(w.Vec, o.Transform.Rows[0], o.Transform.Rows[1], o.Transform.Rows[2], o.Transform.Offset)
	if number, written := w.numbers[o.Mesh]; written {
		w.Count(number)
		return
	}
	w.Count(len(w.numbers))
	w.numbers[o.Mesh] = len(w.numbers)
	w.Hash(o.Mesh.Hash)
	wire.WriteList(w.Writer, o.Mesh.Vertices, w.Vec)
	wire.WriteList(w.Writer, o.Mesh.Triangles, func(t [3]uint32) {
		wire.WriteEach(w.Count, int(t[0]), int(t[1]), int(t[2]))
	})
}

type meshReader struct {
	*wire.Reader
	file   string
	meshes []*mesh.Mesh
}

func (r *meshReader) readObject() *Object {
	o := &Object{File: r.file, Name: r.Text(), Line: readLine(r.Reader), Solid: r.Bool(), Surfaces: []SurfaceRun{{}}}
	for i := range o.Transform.Rows {
		o.Transform.Rows[i] = readVec(r.Reader)
	}
	o.Transform.Offset = readVec(r.Reader)
	number := int(r.Index(len(r.meshes) + 1))
	if number == len(r.meshes) {
		m := &mesh.Mesh{Hash: r.Hash(), Vertices: wire.ReadList(r.Reader, func() geom.Vec { return readVec(r.Reader) })}
		corner := func() uint32 { return uint32(r.Index(len(m.Vertices))) }
		m.Triangles = wire.ReadList(r.Reader, func() [3]uint32 { return [3]uint32{corner(), corner(), corner()} })
		r.meshes = append(r.meshes, m)
	}
	o.Mesh = r.meshes[number]
	o.SourceTriangles = len(o.Mesh.Triangles)
	r.Require(o.measure() == nil)
	return o
}
