package offmesh

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// Snapped is the ground that an end of a placed link stands for.
type Snapped struct {
	End   tile.LinkEnd
	Found bool
	// Walled is set if there is ground within reach, but the level's geometry is in the way of all of it.
	Walled bool
}

// Snapper finds ground for the ends of placed links that are off the navmesh. It is scratch for one goroutine.
type Snapper struct {
	ground   Ground
	settings Settings
	// reach is in grid units.
	reach     float64
	obstacles obstacles
	// home is the tile of the last point.
	home geom.Coord
}

// NewSnapper takes the farthest that an end may move, in the level's units.
func NewSnapper(ground Ground, settings Settings, reach float64) *Snapper {
	settings.drop, settings.climb, settings.jump = 0, 0, ground.Grid.Units(reach) // so that obstacles are read that far
	return &Snapper{ground: ground, settings: settings, reach: reach / ground.Grid.Unit()}
}

// TilesAround returns, in order, the tiles on which the ground for a grid point depends.
func (s *Snapper) TilesAround(at geom.Point) []geom.Coord {
	return slices.Collect(s.ground.Grid.TilesUnder(boxAround(at.Vec(), at.Vec(), s.reach+float64(s.settings.Radius), 0, 0)))
}

// Home returns the tile of a grid point.
func (s *Snapper) Home(at geom.Point) geom.Coord {
	side := float64(s.ground.Grid.TileUnits())
	return geom.Coord{I: int32(math.Floor(float64(at.X) / side)), J: int32(math.Floor(float64(at.Z) / side))}
}

// Key returns that of a grid point, given the key of each tile.
func (s *Snapper) Key(at geom.Point, keyOf func(geom.Coord) [16]byte) SnapKey {
	w := wire.Writer(s.settings.Encode())
	w.Float(s.reach)
	for _, v := range [...]int32{at.X, at.Y, at.Z} {
		w.Int(v)
	}
	for _, coord := range s.TilesAround(at) {
		key := keyOf(coord)
		w.Bytes(key[:])
		for _, inside := range s.ground.insides(coord) { // which tiles farther away may decide
			w.Bool(inside)
		}
	}
	return wire.Hash128(w)
}

// Snap returns the nearest ground from which the agent can get at a grid point. Fill overwrites an input with what a
// tile was built from. Points of one tile in a row share the work of reading its geometry.
func (s *Snapper) Snap(at geom.Point, fill func(*tile.Input, geom.Coord)) Snapped {
	tiles := s.TilesAround(at)
	// Obstacles name tiles by their offsets from the point's own.
	home := s.Home(at)
	around := Surroundings{Tiles: map[geom.Coord]*tile.Tile{}, Fill: func(input *tile.Input, offset geom.Coord) {
		fill(input, geom.Coord{I: home.I + offset.I, J: home.J + offset.J})
	}}
	for _, coord := range tiles {
		around.Tiles[geom.Coord{I: coord.I - home.I, J: coord.J - home.J}] = s.ground.Tile(coord)
	}
	if s.obstacles.columns == nil || home != s.home {
		s.obstacles.reset(&s.settings, around)
	}
	s.home = home
	s.obstacles.see(around)
	corner, ends := s.ground.Grid.Global(home, geom.Point{}).Vec(), s.ground.endsNear(at, tiles, s.reach)
	for _, end := range ends {
		if s.obstacles.letsReach(s.ground.Grid.Global(end.Tile, end.At).Vec().Sub(corner), at.Vec().Sub(corner)) {
			return Snapped{End: end.LinkEnd, Found: true}
		}
	}
	return Snapped{Walled: len(ends) > 0}
}

type nearEnd struct {
	tile.LinkEnd
	gap float64
}

// endsNear returns the nearest point of each detail triangle within reach, nearest first.
func (g Ground) endsNear(at geom.Point, tiles []geom.Coord, reach float64) (ends []nearEnd) {
	for _, coord := range tiles {
		t, local := g.Tile(coord), at.Vec().Sub(g.Grid.Global(coord, geom.Point{}).Vec())
		inside := g.insides(coord)
		for i := 0; t != nil && i < len(t.Polygons); i++ {
			if inside[t.Polygons[i].Island] {
				continue
			}
			for _, v := range t.TrianglesOf(&t.Polygons[i]) {
				nearest := nearestIn(t.Vertices[v[0]].Vec(), t.Vertices[v[1]].Vec(), t.Vertices[v[2]].Vec(), local)
				if gap := nearest.Sub(local).Length(); gap < reach {
					ends = append(ends, nearEnd{tile.LinkEnd{Tile: coord, Polygon: int32(i), At: pointIn(t, &t.Polygons[i], nearest)}, gap})
				}
			}
		}
	}
	slices.SortStableFunc(ends, func(a, b nearEnd) int { return cmp.Compare(a.gap, b.gap) })
	return ends
}

// ArmsLength is how far in XZ a point may be from where an agent stands to get at it, as a point against a wall is.
func ArmsLength[Length int32 | float64](radius, height Length) Length { return max(2*radius, height/4) }

// letsReach reports whether the agent can get at a point from where it stands. Its body must fit until the point is
// within arm's length. And some line must be clear that runs level from the body to above or below the point, and from
// there straight to it. So an end may be over a railing or under a ledge, but not beyond a wall, a floor or a narrow gap.
func (o *obstacles) letsReach(stand, point geom.Vec) bool {
	s := o.settings
	height, arm := float64(s.Height), float64(ArmsLength(s.Radius, s.Height))
	// Only the upper body counts, since the point may lie on rubble or a slope that is no ground.
	waist := max(stand[1]+float64(height/2), point[1]+s.foot())
	if gap := geom.DistanceXZ(stand, point); gap > arm && waist < stand[1]+height-1 {
		from, to := stand, stand.Lerp(point, 1-arm/gap)
		from[1], to[1] = waist-s.foot(), stand[1]
		if !o.fits(from, to) {
			return false
		}
	}
	// A point that lies on no surface may be buried in the floor above it, which it then leaves from behind.
	up, buried := geom.Vec{0, s.foot(), 0}, math.Inf(1)
	if o.crosses(point.Add(up), point.Sub(up), math.Inf(1)) {
		buried = 0
	}
	for _, lift := range [...]float64{s.foot(), height / 2, height - 1} {
		body, turn := stand.Add(geom.Vec{0, lift, 0}), geom.Vec{point[0], stand[1] + lift, point[2]}
		// The surface that the point lies on is not in the way.
		rise := turn[1] - point[1]
		start := point.Add(geom.Vec{0, math.Copysign(min(s.foot(), math.Abs(rise)), rise), 0})
		// A point that is meant to be on a wall or a ladder may be a little inside it.
		if !o.crosses(start, turn, buried) && !o.crosses(turn, body, height/4) {
			return true
		}
	}
	return false
}

// crosses reports whether a segment passes through a face, other than from behind within a depth of its start.
func (o *obstacles) crosses(from, to geom.Vec, depth float64) bool {
	way := to.Sub(from)
	for _, f := range o.near(boxAround(from, to, 0, min(from[1], to[1]), max(from[1], to[1])), anyFace) {
		a, b, c := f.corners[0].Sub(from), f.corners[1].Sub(from), f.corners[2].Sub(from)
		normal := b.Sub(a).Cross(c.Sub(a))
		facing := normal.Dot(way)
		share := normal.Dot(a) / facing
		if !(share > 0 && share <= 1) || facing > 0 && float64(share*way.Length()) <= depth {
			continue
		}
		u, v, w := a.Cross(b).Dot(way), b.Cross(c).Dot(way), c.Cross(a).Dot(way)
		hit := from.Lerp(to, share)
		if (min(u, v, w) >= 0 || max(u, v, w) <= 0) && f.box.Meets(geom.Box{Min: hit, Max: hit}.Grown(1)) {
			return true
		}
	}
	return false
}
