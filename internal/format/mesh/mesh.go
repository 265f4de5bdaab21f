// Package mesh holds what the reader of any file format returns: a [Document] of named instances, empties and links, in the file's own frame.
//
// Once its shells are found, a mesh is never changed, so that any number of instances and goroutines can share it.
package mesh

import (
	"unsafe"

	"navwatch/internal/base/geom"
)

// Document is what a reader makes of a file.
type Document struct {
	Instances []Instance
	Empties   []Empty
	Links     []Link
	Faults    []Fault
	// Origins are given by formats that can place the objects of other files.
	Origins []Origin
}

// Origin is a file whose objects a document places.
type Origin struct {
	// File is absolute, or starts from the folder of the document's own file. It is empty for that file.
	File string
	// Objects names those that are known to be placed. Whole tells that all are, and then there need be no names.
	Objects []string
	Whole   bool
}

// Mesh is a list of triangles, counter-clockwise seen from outside.
type Mesh struct {
	// Vertices are finite, and each is used by a triangle.
	Vertices  []geom.Vec
	Triangles [][3]uint32
	// Materials cover the triangles in order. There may be none, which is one run of unnamed ground.
	Materials []MaterialRun
	// Readers leave the rest for package shell to fill in. Shells has an entry for each triangle, or is nil until it is
	// needed. Hash is equal for meshes with the same vertices, triangles and shells.
	Shells []Shell
	Hash   uint64
	// Caps and Rooms are found with the shells.
	Caps  []Cap
	Rooms []Room
}

// Room is an [Inward] shell. Whether it is high enough to be one depends on how the mesh is placed, and on the agent.
type Room struct {
	// Shell lists the shell's triangles in this mesh.
	Shell []uint32
	// Slabs each hold the whole shell. They lie across the three axes, and along its largest face.
	Slabs [4]Slab
}

// Slab is the space between two parallel planes. Its thickness is in lengths of the normal.
type Slab struct {
	Normal    geom.Vec
	Thickness float64
}

// Cap is a flat lid that would close an open shell. Whether it does depends on how the mesh is placed.
type Cap struct {
	// Shell lists the shell's triangles in this mesh.
	Shell []uint32
	// Rim holds its faces along the opening, each from the edge that lies there, in the order of the loop.
	Rim [][3]geom.Vec
	// Faces are the lid. If the shell lies in several meshes, only one has them.
	Faces [][3]geom.Vec
}

// MaterialRun gives the material of the triangles from First up to the next run. The name is empty if they have none.
type MaterialRun struct {
	First int
	Name  string
	// Role and TwoSided are what the format's conventions say of these triangles. Properties and rules override both.
	Role     Role
	TwoSided bool
	// Area is the area of a [Volume]: [AreaWater] or [AreaBlocked].
	Area string
}

// Role says what triangles are for.
type Role uint8

// The roles, each of which allows less than the one before.
const (
	Ground   Role = iota
	Obstacle      // blocks, and is never walked on
	Door          // blocks only while it is closed
	Volume        // blocks nothing, and gives its area to the ground inside it, or beneath it if it is open
	Ignored
)

// The areas that a reader's conventions may give, which a manifest need not declare.
const (
	AreaWater   = "water"
	AreaBlocked = "blocked"
)

// Shell is the kind of surface to which a triangle belongs.
type Shell uint8

const (
	// Open surfaces enclose nothing.
	Open Shell = iota
	// Closed surfaces bound a solid, or a cavity in one.
	Closed
	// Inward surfaces are watertight and face in with no solid around them: rooms, or solids that are inside out.
	Inward
	// Capped surfaces are open, and a [Cap] closes them as the mesh is placed. Lid surfaces are the cap's own faces.
	Capped
	Lid
)

// Instance is one use of a mesh, which has at least one triangle.
type Instance struct {
	Node
	Mesh      *Mesh
	Transform Transform
	// Part marks a mesh that may close a surface only together with the file's other parts. They share one transform.
	Part bool
	// NoOrigin marks a mesh whose transform says nothing of where its object is, such as an entity's brush. As a marker
	// or the end of a link, that object is in the middle of its meshes.
	NoOrigin bool
}

// MeshesOf returns each mesh of some instances once, in the order of first use.
func MeshesOf(instances []Instance) (meshes []*Mesh) {
	seen := make(map[*Mesh]bool, len(instances))
	for i := range instances {
		if m := instances[i].Mesh; !seen[m] {
			meshes, seen[m] = append(meshes, m), true
		}
	}
	return meshes
}

// Bytes returns about how much memory the mesh takes.
func (m *Mesh) Bytes() int64 {
	const vertexBytes, triangleBytes = 24, 12 + 1 // with its shell
	return int64(unsafe.Sizeof(*m)) + vertexBytes*int64(len(m.Vertices)) + triangleBytes*int64(len(m.Triangles))
}
