package assbin

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/triangulate"
)

type object = map[string]any

// writer collects the lists and the buffer of a GLB.
type writer struct {
	*Scene
	pool *parallel.Pool
	// world has the transform of each node, and byName that of the first node with each name.
	world  []mesh.Transform
	byName map[string]mesh.Transform
	lists  map[string][]object
	buffer []byte
	// written holds the GLB's mesh for each list of the scene's.
	written map[string]int
}

// GLB returns the scene with its polygons cut into triangles, and its skins posed as the file places their bones. Bones
// find their nodes by the names in the dump, and name gives the names for the GLB.
func (s *Scene) GLB(pool *parallel.Pool, name func(string) string) ([]byte, error) {
	w := &writer{Scene: s, pool: pool, byName: map[string]mesh.Transform{}, lists: map[string][]object{}, written: map[string]int{}}
	children := make([][]int, len(s.Nodes))
	for i, node := range s.Nodes {
		world := node.Transform
		if i > 0 {
			world = world.Then(w.world[node.parent])
			children[node.parent] = append(children[node.parent], i)
		}
		w.world = append(w.world, world)
		if _, taken := w.byName[node.Name]; !taken {
			w.byName[node.Name] = world
		}
	}
	for i, node := range s.Nodes {
		written := object{"name": name(node.Name), "children": children[i], "extras": node.properties}
		if err := w.place(i, written); err != nil {
			return nil, diag.Prefixed(fmt.Sprintf("node %q: ", written["name"]), err)
		}
		w.add("nodes", written)
	}
	return w.finish()
}

func (w *writer) add(list string, item object) int {
	w.lists[list] = append(w.lists[list], item)
	return len(w.lists[list]) - 1
}

// place gives a node of the GLB its transform and its mesh.
func (w *writer) place(index int, written object) (err error) {
	meshes, world := w.Nodes[index].meshes, w.world[index]
	if index == 0 && len(meshes) == 0 { // the root stands for the scene, and is no empty
		written["extensions"] = object{"NAVWATCH_group": object{}}
		return nil
	}
	switch key := fmt.Sprint(meshes); {
	case len(meshes) == 0:
	case slices.ContainsFunc(meshes, func(i uint32) bool { return len(w.meshes[i].bones) > 0 }):
		written["mesh"], err = w.addMesh(meshes, func(m *polygons) []geom.Vec { return w.posed(m, world) })
		world = mesh.Identity()
	default:
		if _, known := w.written[key]; !known {
			w.written[key], err = w.addMesh(meshes, func(m *polygons) []geom.Vec { return m.vertices })
		}
		written["mesh"] = w.written[key]
	}
	written["matrix"], written["extensions"] = matrixOf(world), object{"NAVWATCH_object": object{}}
	return err
}

// matrixOf has null for a number that JSON cannot hold, which the GLB's reader reports if the node places anything.
func matrixOf(t mesh.Transform) (matrix [16]*float64) {
	r := &t.Rows
	for i, value := range [16]float64{
		r[0][0], r[1][0], r[2][0], 0, r[0][1], r[1][1], r[2][1], 0, r[0][2], r[1][2], r[2][2], 0, t.Offset[0], t.Offset[1], t.Offset[2], 1,
	} {
		if scan.IsFinite(value) {
			matrix[i] = &value
		}
	}
	return matrix
}

// posed returns a mesh's vertices in the scene's frame. Those that no bone moves follow the mesh's node.
func (w *writer) posed(m *polygons, world mesh.Transform) []geom.Vec {
	posed, totals := make([]geom.Vec, len(m.vertices)), make([]float64, len(m.vertices))
	for _, b := range m.bones {
		node, found := w.byName[b.node]
		if !found {
			continue
		}
		move := b.offset.Then(node)
		for i, vertex := range b.vertices {
			posed[vertex] = posed[vertex].Add(move.Apply(m.vertices[vertex]).Scale(b.weights[i]))
			totals[vertex] += b.weights[i]
		}
	}
	for i, total := range totals {
		if total > 0 {
			posed[i] = posed[i].Scale(1 / total)
		} else {
			posed[i] = world.Apply(m.vertices[i])
		}
	}
	return posed
}

func (w *writer) addMesh(parts []uint32, verticesOf func(*polygons) []geom.Vec) (int, error) {
	const floats, integers = 5126, 5125
	var primitives []object
	for _, part := range parts {
		m, err := w.triangles(&w.meshes[part], verticesOf(&w.meshes[part]))
		if err != nil {
			return 0, err
		}
		if len(m.Triangles) == 0 {
			continue
		}
		positions, indices := make([]uint32, 0, 3*len(m.Vertices)), make([]uint32, 0, 3*len(m.Triangles))
		for _, v := range m.Vertices {
			positions = append(positions, math.Float32bits(float32(v[0])), math.Float32bits(float32(v[1])), math.Float32bits(float32(v[2])))
		}
		for _, triangle := range m.Triangles {
			indices = append(indices, triangle[:]...)
		}
		primitives = append(primitives, object{
			"attributes": object{"POSITION": w.addAccessor(positions, floats, "VEC3", len(m.Vertices))},
			"indices":    w.addAccessor(indices, integers, "SCALAR", len(indices)),
			"material":   w.meshes[part].material,
		})
	}
	return w.add("meshes", object{"primitives": primitives}), nil
}

// triangles welds the vertices, of which assimp has one for each corner, and leaves out points and lines.
func (w *writer) triangles(m *polygons, vertices []geom.Vec) (*mesh.Mesh, error) {
	welder := mesh.NewWelder(len(m.sizes))
	cutter := triangulate.Triangulator{Pool: w.pool, Vertex: func(index uint32) *geom.Vec { return &welder.Vertices[index] }}
	var face, welded []uint32
	rest := m.corners
	for _, size := range m.sizes {
		face, rest, welded = rest[:size], rest[size:], welded[:0]
		if size < 3 {
			continue
		}
		for _, corner := range face {
			if !scan.IsFinite(vertices[corner][:]...) {
				return nil, diag.New("converter_failed", "a vertex is NaN or infinite; repair or delete the object in the editor, and export again")
			}
			welded = append(welded, welder.Index(vertices[corner]))
		}
		first := len(welder.Triangles)
		welder.Triangles = triangulate.AppendFan(welder.Triangles, welded)
		if size > 3 {
			if err := cutter.Redo(welder.Triangles[first:]); err != nil {
				return nil, err
			}
		}
	}
	return welder.Mesh, w.pool.Err()
}

func (w *writer) addAccessor(words []uint32, componentType int, shape string, count int) int {
	view := w.add("bufferViews", object{"buffer": 0, "byteOffset": len(w.buffer), "byteLength": 4 * len(words)})
	for _, word := range words {
		w.buffer = binary.LittleEndian.AppendUint32(w.buffer, word)
	}
	return w.add("accessors", object{"bufferView": view, "componentType": componentType, "type": shape, "count": count})
}

func (w *writer) finish() ([]byte, error) {
	document := object{
		"asset": object{"version": "2.0"}, "scenes": []object{{"nodes": []int{0}}},
		"materials": w.materials, "buffers": []object{{"byteLength": len(w.buffer)}},
	}
	for name, list := range w.lists {
		document[name] = list
	}
	text, err := json.Marshal(document)
	text = append(text, "   "[:-len(text)&3]...)
	word := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	const headers = 12 + 8 + 8
	return slices.Concat([]byte("glTF"), word(2), word(headers+len(text)+len(w.buffer)),
		word(len(text)), []byte("JSON"), text, word(len(w.buffer)), []byte("BIN\x00"), w.buffer), err
}
