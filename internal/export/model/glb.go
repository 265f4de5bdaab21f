package model

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"net"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
)

// The numbers that glTF gives to types of data and of buffer.
const (
	unsignedInt  = 5125
	float        = 5126
	vertexTarget = 34962
	indexTarget  = 34963
)

// PrecisionCode is the code of the warning about a model too far out for the floats of a GLB file.
const PrecisionCode = "glb_precision"

type fields = map[string]any

// document is the JSON of a GLB file. The asset comes first, since it bears the export mark. No list may be empty.
type document struct {
	Asset struct {
		Generator string `json:"generator"`
		Version   string `json:"version"`
		Extras    fields `json:"extras"`
	} `json:"asset"`
	Scene     int      `json:"scene"`
	Scenes    []fields `json:"scenes"`
	Nodes     []node   `json:"nodes,omitempty"`
	Meshes    []fields `json:"meshes,omitempty"`
	Materials []fields `json:"materials,omitempty"`
	Accessors []fields `json:"accessors,omitempty"`
	Views     []fields `json:"bufferViews,omitempty"`
	Buffers   []fields `json:"buffers,omitempty"`

	data      []byte
	materials []Material
}

type node struct {
	Name string `json:"name"`
	Mesh int    `json:"mesh"`
	*pose
	Extras fields `json:"extras,omitempty"`
}

// WriteGLB writes the model Y-up, less an origin that is given in the manifest's frame.
func (m *Model) WriteGLB(w io.Writer, origin geom.Vec) ([]diag.Diagnostic, error) {
	floats := weld.Precision{Box: m.Box(), Origin: m.Frame.In(origin), Frame: m.Frame, VoxelSize: m.VoxelSize}
	if err := floats.Check(); err != nil {
		return nil, err
	}
	d := &document{Scenes: []fields{{"name": m.Title}}}
	d.Asset.Generator, d.Asset.Version, d.Asset.Extras = source.ExportMark, "2.0", fields{"origin": floats.Origin}
	d.addObjects(m.Objects, floats.Origin)
	d.addObjects(m.Markup, floats.Origin)
	d.addLinks(m.Links, floats.Origin)
	roots := make([]int, len(d.Nodes))
	for i := range roots {
		roots[i] = i
	}
	if len(roots) > 0 {
		d.Scenes[0]["nodes"] = roots
	}
	return floats.Warnings(PrecisionCode), d.write(w)
}

// addObjects makes instances of the objects that share a shape and can be posed. The rest have their transforms applied to
// their vertices before those are rounded.
func (d *document) addObjects(objects []Object, origin geom.Vec) {
	type prototype struct {
		mesh  int
		pivot geom.Vec
	}
	uses, prototypes := map[string]int{}, map[string]prototype{}
	for i := range objects {
		uses[objects[i].Shape]++
	}
	for i := range objects {
		o := &objects[i]
		place := o.Transform
		place.Offset = place.Offset.Sub(origin)
		p, posable := poseOf(place)
		if !posable || o.Shape == "" || uses[o.Shape] == 1 {
			d.Nodes = append(d.Nodes, node{Name: o.Name, Mesh: d.addMesh(o, place), Extras: o.Extras})
			continue
		}
		shared, known := prototypes[o.Shape]
		if !known {
			local := mesh.Identity()
			shared.pivot = pivotOf(local.Box(o.Vertices))
			local.Offset = local.Offset.Sub(shared.pivot)
			shared.mesh = d.addMesh(o, local)
			prototypes[o.Shape] = shared
		}
		p.Translation = place.Apply(shared.pivot)
		d.Nodes = append(d.Nodes, node{Name: o.Name, Mesh: shared.mesh, pose: &p})
	}
}

// addLinks adds one node, with a primitive of lines for each sort.
func (d *document) addLinks(all []Links, origin geom.Vec) {
	const linesMode = 1
	place := mesh.Identity()
	place.Offset = place.Offset.Sub(origin)
	var primitives []fields
	for _, links := range all {
		sort := &links.Sort
		extras := fields{"kind": sort.KindName(), "two_way": sort.TwoWay}
		if sort.Name != "" {
			extras["name"] = sort.Name
		}
		if sort.HasCost {
			extras["cost"] = sort.Cost
		}
		primitives = append(primitives, fields{
			"mode": linesMode, "attributes": fields{"POSITION": d.addPositions(links.Ends, place)},
			"material": d.material(Material{Name: sort.Kind.String(), Color: linkColors[sort.Kind]}),
			"extras":   extras,
		})
	}
	if primitives != nil {
		d.Nodes = append(d.Nodes, node{Name: "links", Mesh: len(d.Meshes)})
		d.Meshes = append(d.Meshes, fields{"name": "links", "primitives": primitives})
	}
}

// pivotOf keeps a mesh's own origin, unless that is so far away that it would cost precision.
func pivotOf(box geom.Box) geom.Vec {
	if weld.Reach(box) <= 2*box.Max.Sub(box.Min).Length() {
		return geom.Vec{}
	}
	return box.Min.Add(box.Max).Scale(0.5)
}

func (d *document) addPositions(vertices []geom.Vec, place mesh.Transform) int {
	start, box := len(d.data), geom.EmptyBox()
	for _, vertex := range vertices {
		v := place.Apply(vertex)
		for axis, value := range v {
			v[axis] = float64(float32(value))
			d.data = binary.LittleEndian.AppendUint32(d.data, math.Float32bits(float32(value)))
		}
		box = box.With(v)
	}
	return d.addAccessor(start, vertexTarget,
		fields{"type": "VEC3", "componentType": float, "count": len(vertices), "min": box.Min, "max": box.Max})
}

// addMesh adds a mesh with one primitive for each material.
func (d *document) addMesh(o *Object, place mesh.Transform) int {
	d.data = slices.Grow(d.data, 12*(len(o.Vertices)+len(o.Triangles)))
	positions := d.addPositions(o.Vertices, place)
	var primitives []fields
	var done []Material
	mirrors := place.Mirrors()
	for _, lead := range o.Runs {
		if slices.Contains(done, lead.Material) {
			continue
		}
		done = append(done, lead.Material)
		start, first := len(d.data), 0
		for _, run := range o.Runs {
			if run.Material == lead.Material {
				d.addTriangles(o.Triangles[first:run.End], mirrors)
			}
			first = run.End
		}
		indices := d.addAccessor(start, indexTarget, fields{"type": "SCALAR", "componentType": unsignedInt, "count": (len(d.data) - start) / 4})
		primitives = append(primitives, fields{"attributes": fields{"POSITION": positions}, "indices": indices, "material": d.material(lead.Material)})
	}
	d.Meshes = append(d.Meshes, fields{"name": o.Name, "primitives": primitives})
	return len(d.Meshes) - 1
}

func (d *document) addTriangles(triangles [][3]uint32, flip bool) {
	for _, triangle := range triangles {
		for _, vertex := range corners(triangle, flip) {
			d.data = binary.LittleEndian.AppendUint32(d.data, vertex)
		}
	}
}

// addAccessor adds an accessor that points at the data from start to the end.
func (d *document) addAccessor(start, target int, accessor fields) int {
	accessor["bufferView"] = len(d.Views)
	d.Views = append(d.Views, fields{"buffer": 0, "byteOffset": start, "byteLength": len(d.data) - start, "target": target})
	d.Accessors = append(d.Accessors, accessor)
	return len(d.Accessors) - 1
}

func (d *document) material(m Material) int {
	if known := slices.Index(d.materials, m); known >= 0 {
		return known
	}
	d.materials = append(d.materials, m)
	d.Materials = append(d.Materials, fields{
		"name": m.Name, "doubleSided": m.TwoSided,
		// The default is a metal, which is black in a viewer that has no surroundings to reflect.
		"pbrMetallicRoughness": fields{"baseColorFactor": append(m.Color[:], 1), "metallicFactor": 0},
	})
	if m.Cost > 0 {
		d.Materials[len(d.Materials)-1]["extras"] = fields{"area": m.Area, "cost": m.Cost}
	}
	return len(d.Materials) - 1
}

func (d *document) write(w io.Writer) error {
	const fileHeader, chunkHeader = 12, 8
	size := fileHeader + chunkHeader
	if len(d.data) > 0 {
		d.Buffers = []fields{{"byteLength": len(d.data)}}
		size += chunkHeader + len(d.data)
	}
	text, err := json.Marshal(d)
	if err != nil {
		return err
	}
	text = append(text, "   "[:-len(text)&3]...)
	size += len(text)
	if uint64(size) > math.MaxUint32 {
		return diag.New("glb_limit", "a GLB file cannot exceed 4 GB; export to .obj, or a part of the world by setting bounds")
	}
	number := binary.LittleEndian.AppendUint32
	head := number(number(number([]byte("glTF"), 2), uint32(size)), uint32(len(text)))
	parts := net.Buffers{head, []byte("JSON"), text}
	if len(d.data) > 0 {
		parts = append(parts, number(nil, uint32(len(d.data))), []byte("BIN\x00"), d.data)
	}
	_, err = parts.WriteTo(w)
	return err
}
