// Package inside lets navwatch's other public packages reach the polygons of a navmesh.Mesh, which its own API hides.
package inside

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
)

// Mesh is what a navmesh.Mesh holds.
type Mesh struct {
	*pathfind.Mesh
	Frame       geom.Frame
	Grid        geom.Grid
	AgentHeight float64
}

// Of takes a *navmesh.Mesh. That package sets it, since it cannot be imported from here.
var Of func(mesh any) Mesh
