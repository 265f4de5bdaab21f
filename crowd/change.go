package crowd

import (
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/navmesh"
)

// SetMesh moves the crowd to another view or generation of its navmesh, such as [navmesh.Barriers.On] and
// [navmesh.Mesh.Refresh] return. It costs nothing if that is the same mesh.
//
// Agents plan again if their way leads through a tile that has changed, or if no path led to their target. An agent whose
// ground has gone is put on the nearest. It fails, and changes nothing, if the mesh has no ground or another up axis.
func (c *Crowd) SetMesh(mesh *navmesh.Mesh) error {
	if mesh == c.ground.public {
		return nil
	}
	earlier, g := c.ground, newGround(mesh)
	if _, found := g.refuge(geom.Vec{}); !found || g.Frame != earlier.Frame {
		return diag.New("bad_request", "a crowd cannot move to a navmesh with no ground or with another up axis; make a new crowd")
	}
	changed := changedTiles{tiles: map[geom.Coord]bool{}, side: float64(g.Grid.TileUnits()) * g.Grid.Unit()}
	changed.all = g.Grid != earlier.Grid || !g.SameFilter(earlier.Mesh.Mesh)
	for _, tile := range mesh.ChangedSince(earlier.public) {
		changed.tiles[g.Frame.TileIn(tile)] = true
	}
	c.ground = g
	if changed.any() {
		c.planner.shared.kept = 0
	}
	for _, a := range c.agents {
		if !a.driven {
			a.adapt(&changed)
		}
	}
	return nil
}

// adapt puts the agent on the crowd's new mesh, whose polygons may all have other numbers.
func (a *Agent) adapt(changed *changedTiles) {
	if !a.onLink {
		before := a.feet()
		point, _ := a.crowd.ground.refuge(before)
		a.place(point)
		if a.feet().Sub(before).Length() > a.arrivalDistance() {
			a.doubtful, a.asleep = true, false
		}
	}
	switch touched := changed.touch(a.feet(), a.route); {
	case a.arrived && !a.partial:
		a.doubtful = a.doubtful || touched
	case a.routed && (touched || a.partial && changed.any()):
		a.doubtful = true
		a.requestPlan()
	}
}

type changedTiles struct {
	tiles map[geom.Coord]bool
	all   bool
	side  float64
}

func (c *changedTiles) any() bool { return c.all || len(c.tiles) > 0 }

// touch reports whether a route comes to a changed tile.
func (c *changedTiles) touch(from geom.Vec, r route) bool {
	for i := len(r) - 1; i >= 0 && len(c.tiles) > 0; i-- {
		if c.touchLeg(from.XZ().Scale(1/c.side), r[i].at.XZ().Scale(1/c.side)) {
			return true
		}
		from = r[i].at
	}
	return c.all
}

// touchLeg takes a leg's ends in units of a tile's side.
func (c *changedTiles) touchLeg(from, to geom.XZ) bool {
	const margin = 1e-3 // a leg may run along a border
	tileAt := func(x, z float64) geom.Coord { return geom.Coord{I: int32(math.Floor(x)), J: int32(math.Floor(z))} }
	low := tileAt(min(from.X, to.X)-margin, min(from.Z, to.Z)-margin)
	high := tileAt(max(from.X, to.X)+margin, max(from.Z, to.Z)+margin)
	leg := to.Sub(from)
	for tile := range geom.KeysWithin(c.tiles, low, high) {
		center := geom.XZ{X: float64(tile.I) + 0.5, Z: float64(tile.J) + 0.5}
		if math.Abs(leg.Cross(center.Sub(from))) <= (0.5+margin)*(math.Abs(leg.X)+math.Abs(leg.Z)) {
			return true
		}
	}
	return false
}
