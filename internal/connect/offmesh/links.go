// Package offmesh finds the ways off the navmesh: where the ends of a placed link and a marker lie on it, and which drops,
// jumps, climbs and vaults an agent can make.
//
// It works on finished tiles and on the triangles that they were built from, so it serves every method of building.
// The links of a tile are those that leave its ledges, climb up to them or vault from its ground. They are a function of
// its [Settings.Key], and name other tiles by their offset, so they hold wherever the same surroundings recur.
//
// Lengths are in grid units. Whatever is computed in floats is the same on every machine: products are wrapped in
// float64(...), and nothing depends on the order of triangles. That is why it has its own heights, nearest points and
// walks: package pathfind's are tuned for speed, and round differently from one processor to another.
package offmesh

import (
	"encoding/binary"
	"iter"
	"math"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// Version changes whenever the same tiles may get other links.
const Version = 3

// maxRing is the most tiles away that a link may end. The work for a tile grows with its square.
const maxRing = 8

// Settings are all that generating knows of the agent and the build.
type Settings struct {
	tile.Settings
	grid                      geom.Grid
	margin, drop, jump, climb int32
}

// Limits are the farthest drop, jump and climb, in the level's units.
type Limits struct{ Drop, Jump, Climb float64 }

// NewSettings takes the width of the tiles' padding. Its error, which has no place, is for a reach that spans too many tiles.
func NewSettings(name string, agent tile.Settings, grid geom.Grid, margin int32, limits Limits) (Settings, *diag.Diagnostic) {
	s := Settings{agent, grid, margin, grid.Units(limits.Drop), grid.Units(limits.Jump), grid.Units(limits.Climb)}
	if s.Generates() && s.Ring() > maxRing {
		return s, diag.New("reach_too_far", "the links of agent %q could end %d tiles away, and the most is %d; lower max_jump and "+
			"place a [[link]] for the long ones, or raise tile_size above %.4g", name, s.Ring(), maxRing, s.sight()/maxRing*grid.Unit())
	}
	return s, nil
}

// Generates reports whether the agent drops, jumps or climbs at all.
func (s *Settings) Generates() bool { return s.depth() > s.Step || s.jump > 0 }

// depth is how far below a ledge a link may end or start.
func (s *Settings) depth() int32 { return max(s.drop, s.climb) }

// setback is how far from its ledge the mesh may end. A mitred corner is up to 1.42 radii from it.
func (s *Settings) setback() float64 {
	return float64(3*s.Radius/2 + min(s.Simplify, s.Height) + geom.Voxel)
}

// runout is how far past its ledge a drop may land. It allows for a face that leans, or rubble at its foot.
func (s *Settings) runout(fall float64) float64 {
	return s.setback() + min(float64(fall/2), float64(s.Height))
}

// reach is the longest that a link can be in XZ.
func (s *Settings) reach() float64 {
	return s.setback() + max(s.runout(float64(s.depth())), float64(s.jump)+s.setback())
}

// sight is how far from a tile something can affect its links.
func (s *Settings) sight() float64 {
	sight := s.reach() + float64(s.Radius) + geom.Voxel
	if s.vaults() { // those are sought from the middle of the fence
		sight += s.setback() + float64(s.thickestFence()/2)
	}
	return sight
}

// widestGap is the widest gap between faces that is floor, and so no ledge.
func (s *Settings) widestGap() float64 {
	return float64(max(surface.WidestGap(&s.Settings), geom.Voxel/16))
}

// foot is how far above its ground an agent's body starts to meet obstacles.
func (s *Settings) foot() float64 { return float64(max(s.Step, s.HeightTolerance) + 1) }

// Ring is the distance, in tiles, of the farthest tile on which a tile's links depend.
func (s *Settings) Ring() int32 { return int32(math.Ceil(s.sight() / float64(s.grid.TileUnits()))) }

// Around yields the tiles within [Settings.Ring] of a tile, itself included, in order and each with its offset.
func (s *Settings) Around(c geom.Coord) iter.Seq2[geom.Coord, geom.Coord] {
	ring := s.Ring()
	return func(yield func(tile, offset geom.Coord) bool) {
		for j := -ring; j <= ring; j++ {
			for i := -ring; i <= ring; i++ {
				if !yield(geom.Coord{I: c.I + i, J: c.J + j}, geom.Coord{I: i, J: j}) {
					return
				}
			}
		}
	}
}

// Encode returns bytes that differ whenever the same tiles may get other links.
func (s *Settings) Encode() []byte {
	w := wire.Writer("links")
	for _, v := range [...]int32{Version, s.TileVoxels, s.Height, s.Radius, s.Step, s.Gap, s.Rise, s.HeightTolerance, s.Simplify, s.margin, s.drop, s.jump, s.climb} {
		w.Int(v)
	}
	return w
}

// Key identifies all that a tile's links depend on, given the key of each tile, which is zero where there is none.
func (s *Settings) Key(c geom.Coord, keyOf func(geom.Coord) [16]byte) (key [16]byte) {
	all := s.Encode()
	for near := range s.Around(c) {
		part := keyOf(near)
		all = append(all, part[:]...)
	}
	for half, hash := range wire.Hash128(all) {
		binary.LittleEndian.PutUint64(key[8*half:], hash)
	}
	return key
}

// Encode returns the record of a tile's links.
func Encode(links []tile.OffMeshLink) []byte {
	var w wire.Writer
	tile.WriteLinks(&w, links)
	return w
}

// Decode returns the links in a record for the tile at a place.
func Decode(record []byte, at geom.Coord) ([]tile.OffMeshLink, error) {
	r := wire.NewReader(record)
	links := tile.ReadLinks(r)
	for i := range links {
		for _, end := range [2]*geom.Coord{&links[i].From.Tile, &links[i].To.Tile} {
			end.I, end.J = at.I+end.I, at.J+end.J
		}
	}
	return links, r.Close()
}
