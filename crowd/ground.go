package crowd

import (
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/pathfind/inside"
	"navwatch/navmesh"
)

// ground is the navmesh that a crowd walks on. Like the rest of the package, it works in the internal frame.
type ground struct {
	inside.Mesh
	public *navmesh.Mesh
	// extents are the navmesh's default ones, and tight those for a point that is on the ground but for rounding.
	extents, tight geom.Vec
}

func newGround(mesh *navmesh.Mesh) ground {
	g := ground{Mesh: inside.Of(mesh), public: mesh}
	extents := mesh.DefaultExtents()
	g.extents = geom.Vec{extents[0], extents[mesh.UpAxis()], extents[0]}
	g.tight = geom.Vec{4 * g.Grid.Unit(), g.AgentHeight / 2, 4 * g.Grid.Unit()}
	return g
}

// near takes a point along the manifest's axes.
func (g *ground) near(at [3]float64) (pathfind.PolyPoint, error) {
	point, found := g.Nearest(g.Frame.In(at), g.extents)
	if !found {
		return point, diag.New("off_mesh", "there is no navmesh near %g, %g, %g; give a point on the ground, such as Nearest finds", at[0], at[1], at[2])
	}
	return point, nil
}

// refuge returns the ground for an agent whose own may have gone, on the same storey if there is any nearby. It fails only
// on an empty mesh.
func (g *ground) refuge(at geom.Vec) (pathfind.PolyPoint, bool) {
	if point, found := g.Nearest(at, geom.Vec{4 * g.extents[0], g.tight[1], 4 * g.extents[0]}); found {
		return point, true
	}
	return g.Nearest(at, geom.Vec{math.Inf(1), math.Inf(1), math.Inf(1)})
}

// sees reports whether a straight walk leads to a point of the ground.
func (g *ground) sees(from pathfind.PolyPoint, to geom.Vec) bool {
	return g.Raycast(from, to, g.tight).Clear
}

// joins is sees from a point whose polygon is not known.
func (g *ground) joins(from, to geom.Vec) bool {
	start, found := g.Nearest(from, g.tight)
	return found && g.sees(start, to)
}

// limited returns a vector, shortened to a length if it is longer.
func limited(v geom.XZ, length float64) geom.XZ {
	if squared := v.Dot(v); squared > length*length {
		return v.Scale(length / math.Sqrt(squared))
	}
	return v
}

// direction returns a unit vector, or zero for zero.
func direction(v geom.XZ) geom.XZ {
	if length := v.Length(); length > 0 {
		return geom.XZ{X: v.X / length, Z: v.Z / length}
	}
	return geom.XZ{}
}

// leftOf turns a vector a quarter turn to the left.
func leftOf(v geom.XZ) geom.XZ { return geom.XZ{X: v.Z, Z: -v.X} }
