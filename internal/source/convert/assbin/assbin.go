// Package assbin turns assimp's binary dump of a scene into a GLB.
//
// assimp cuts polygons into triangles for any glTF that it writes, and may then cover the notch of a concave one. Its
// dump keeps the polygons, and the user properties of an FBX file. The dump is a header and nested chunks, each of which
// starts with its kind and length. All numbers are little-endian.
package assbin

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

const headerBytes = 512

// The kinds of chunk.
const (
	meshChunk     = 0x1237
	sceneChunk    = 0x1239
	boneChunk     = 0x123a
	nodeChunk     = 0x123c
	materialChunk = 0x123d
	propertyChunk = 0x123e
)

// Scene is what a dump says of geometry.
type Scene struct {
	// Nodes has the root first, and each parent before its children.
	Nodes     []Node
	meshes    []polygons
	materials []material
}

// Node is a node of a scene.
type Node struct {
	Name string
	// Transform leads to its parent's frame.
	Transform  mesh.Transform
	parent     int
	meshes     []uint32
	properties map[string]string
}

// polygons is a mesh of one material.
type polygons struct {
	material uint32
	vertices []geom.Vec
	// corners holds the vertices of all faces, and sizes how many each face has.
	corners []uint32
	sizes   []uint16
	bones   []bone
}

type bone struct {
	// node names the node that moves the bone, and offset leads from the mesh's frame to that node's.
	node     string
	offset   mesh.Transform
	vertices []uint32
	weights  []float64
}

type material struct {
	Name        string `json:"name"`
	DoubleSided bool   `json:"doubleSided"`
}

// Read parses a dump.
func Read(dump []byte) (*Scene, error) {
	file, s := &reader{dump, new(bool)}, &Scene{}
	file.require(bytes.HasPrefix(file.take(headerBytes), []byte("ASSIMP.binary-dump.")))
	r := file.chunk(sceneChunk)
	flags, meshes, materials := r.uint32(), r.count(), r.count()
	r.take(4 * 4) // the counts of animations, textures, lights and cameras
	s.readNode(r.chunk(nodeChunk), -1, 0)
	for ; meshes > 0 && r.ok(); meshes-- {
		s.meshes = append(s.meshes, readMesh(r.chunk(meshChunk), materials))
	}
	for ; materials > 0 && r.ok(); materials-- {
		s.materials = append(s.materials, readMaterial(r.chunk(materialChunk)))
	}
	for i := range s.Nodes {
		// This flag marks a file without meshes. For some formats, assimp makes up one that draws the nodes.
		const incomplete = 1
		if flags&incomplete != 0 {
			s.Nodes[i].meshes = nil
		}
		for _, index := range s.Nodes[i].meshes {
			r.require(int64(index) < int64(len(s.meshes)))
		}
	}
	if !r.ok() {
		return nil, diag.New("converter_failed", "assimp wrote a scene that is damaged, nested over %d deep or of an unknown "+
			"version; export the level as .glb", mesh.MaxDepth)
	}
	return s, nil
}

func (s *Scene) readNode(r *reader, parent, depth int) {
	r.require(depth <= mesh.MaxDepth)
	node := Node{Name: r.text(), Transform: r.transform(), parent: parent}
	children, meshes, properties := r.count(), r.count(), r.count()
	for ; meshes > 0 && r.ok(); meshes-- {
		node.meshes = append(node.meshes, r.uint32())
	}
	index := len(s.Nodes)
	s.Nodes = append(s.Nodes, node)
	for ; children > 0 && r.ok(); children-- {
		s.readNode(r.chunk(nodeChunk), index, depth+1)
	}
	for ; properties > 0 && r.ok(); properties-- {
		if key, value := r.text(), readValue(r); mesh.IsProperty(key) {
			if s.Nodes[index].properties == nil {
				s.Nodes[index].properties = map[string]string{}
			}
			s.Nodes[index].properties[key] = value
		}
	}
}

// readValue returns the value of a node's property as text. The dump leaves out those of other types than these.
func readValue(r *reader) string {
	const boolean, signed, unsigned, single, double, text, vector = 0, 1, 2, 3, 4, 5, 6
	switch r.uint16() {
	case boolean:
		return strconv.FormatBool(r.number(1)[0] != 0)
	case signed:
		return strconv.Itoa(int(int32(r.uint32())))
	case unsigned:
		return strconv.FormatUint(binary.LittleEndian.Uint64(r.number(8)), 10)
	case single:
		return strconv.FormatFloat(r.float(), 'f', -1, 32)
	case double:
		return strconv.FormatFloat(math.Float64frombits(binary.LittleEndian.Uint64(r.number(8))), 'f', -1, 64)
	case text:
		return r.text()
	case vector:
		r.take(3 * 4)
	}
	return ""
}

func readMesh(r *reader, materials int) (m polygons) {
	const positions, normals, tangents, textureCoordinates, colours = 1, 2, 4, 0xff00, 0xff0000
	r.uint32() // the kinds of face
	vertices, faces, bones := r.count(), r.count(), r.count()
	m.material = r.uint32()
	has := r.uint32()
	r.require(has&positions != 0 && int64(m.material) < int64(materials))
	for len(m.vertices) < vertices && r.ok() {
		m.vertices = append(m.vertices, geom.Vec{r.float(), r.float(), r.float()})
	}
	count := func(mask uint32) int { return bits.OnesCount32(has & mask) }
	floats := 3*count(normals) + 6*count(tangents) + 3*count(textureCoordinates) + 4*count(colours)
	r.take(4 * (floats*vertices + count(textureCoordinates))) // each set of coordinates also says how many it uses
	for len(m.sizes) < faces && r.ok() {
		size := r.uint16()
		m.sizes = append(m.sizes, size)
		for range size {
			var corner uint32
			if vertices < 1<<16 {
				corner = uint32(r.uint16())
			} else {
				corner = r.uint32()
			}
			r.require(int64(corner) < int64(vertices))
			m.corners = append(m.corners, corner)
		}
	}
	for len(m.bones) < bones && r.ok() {
		m.bones = append(m.bones, readBone(r.chunk(boneChunk), vertices))
	}
	return m
}

func readBone(r *reader, vertices int) bone {
	b, weights := bone{node: r.text()}, r.count()
	b.offset = r.transform()
	for ; weights > 0 && r.ok(); weights-- {
		vertex := r.uint32()
		r.require(int64(vertex) < int64(vertices))
		b.vertices, b.weights = append(b.vertices, vertex), append(b.weights, r.float())
	}
	return b
}

func readMaterial(r *reader) (m material) {
	for properties := r.count(); properties > 0 && r.ok(); properties-- {
		property := r.chunk(propertyChunk)
		key := property.text()
		property.take(4 * 4) // which texture it is about, and its length and type
		switch key {
		case "?mat.name":
			m.Name = property.text()
		case "$mat.twosided":
			m.DoubleSided = len(bytes.Trim(property.rest, "\x00")) > 0
		}
	}
	return m
}
