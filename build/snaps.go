package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/tile"
)

// snapsPrefix starts the names of the store's records of where the ends of placed links and routes that are off the
// navmesh went. Finding that takes the level's geometry, and with the records a build that changes nothing near them
// need read no source.
const snapsPrefix = "snaps"

// snapsShift gives each square of 8 by 8 tiles its own record, so that a save rewrites few ends.
const snapsShift = 3

// snaps is the ground for some positions in one generation. It is immutable.
type snaps struct {
	ends []*snappedEnd
	// records are the store's, by their squares.
	records map[geom.Coord][]byte
}

// snappedEnd is the ground for a position.
type snappedEnd struct {
	at geom.Vec
	// tiles are all that the ground depends on.
	tiles []geom.Coord
	offmesh.Snapped
	// offMesh is set if the ground depends on the level's geometry. It is then stored by key, in the record of its square.
	offMesh bool
	key     offmesh.SnapKey
	square  geom.Coord
}

func snapsName(agent string, square geom.Coord) string {
	return fmt.Sprintf("%s %d,%d %s", snapsPrefix, square.I, square.J, agent)
}

// putSnaps gives a change's summaries the records of the plans' snaps, in place of the stored ones.
func putSnaps(change, stored map[string][]byte, plans []*plan) {
	for name := range stored {
		if strings.HasPrefix(name, snapsPrefix) {
			change[name] = nil
		}
	}
	for _, p := range plans {
		for square, record := range p.snaps.records {
			change[snapsName(p.agent.Name, square)] = record
		}
	}
}

// snapper finds the ground for positions on a plan's next generation.
type snapper struct {
	plan   *plan
	ground offmesh.Ground
	*offmesh.Snapper
	// read lists the tiles that ground has been asked for.
	read []geom.Coord
	// summaries are the store's, and stored holds the records among them that have been decoded.
	summaries map[string][]byte
	stored    map[geom.Coord]map[offmesh.SnapKey]offmesh.Snapped
	// found holds the ends that are new in this generation, and unsnapped those of them that still need the geometry.
	found     map[geom.Vec]*snappedEnd
	unsnapped []*snappedEnd
	// stale holds the squares whose records may change.
	stale map[geom.Coord]bool
}

// snap gives the plan the ground for each position. It takes over the last generation's, unless the tiles there have changed.
func (s *session) snap(ctx context.Context, p *plan, ground offmesh.Ground, positions []geom.Vec) error {
	n := &snapper{
		plan: p, stored: map[geom.Coord]map[offmesh.SnapKey]offmesh.Snapped{}, found: map[geom.Vec]*snappedEnd{},
		stale: map[geom.Coord]bool{},
	}
	n.ground = offmesh.Ground{Grid: ground.Grid, Tile: func(coord geom.Coord) *tile.Tile {
		if !slices.Contains(n.read, coord) {
			n.read = append(n.read, coord)
		}
		return ground.Tile(coord)
	}}
	n.Snapper = offmesh.NewSnapper(n.ground, p.links, p.linkReach())
	var last snaps
	if !s.Full {
		n.summaries = s.db.Summaries()
		if m := s.meshes[p.agent.Name]; m != nil && m.grid == p.grid && p.old.Agent == p.next.Agent {
			last = m.snaps
		}
	}
	changed := map[geom.Coord]bool{}
	for _, coord := range p.changedTiles() {
		changed[coord] = true
	}
	ends := n.match(last.ends, positions)
	for i, end := range ends {
		if end == nil || slices.ContainsFunc(end.tiles, func(coord geom.Coord) bool { return changed[coord] }) {
			ends[i] = n.find(positions[i])
			n.touch(end, ends[i])
		}
	}
	if err := n.snapToGeometry(ctx, s.Jobs); err != nil {
		return err
	}
	p.snaps = snaps{ends, n.encode(last.records, ends)}
	return nil
}

// match returns for each position its end in the last generation, or nil. Most keep their places at the list's start or end.
func (n *snapper) match(last []*snappedEnd, positions []geom.Vec) []*snappedEnd {
	all := make([]*snappedEnd, len(positions))
	ends := all
	for len(last) > 0 && len(ends) > 0 && last[0].at == positions[0] {
		ends[0] = last[0]
		last, ends, positions = last[1:], ends[1:], positions[1:]
	}
	for i, k := len(last)-1, len(ends)-1; i >= 0 && k >= 0 && last[i].at == positions[k]; i, k = i-1, k-1 {
		ends[k] = last[i]
		last, ends = last[:i], ends[:k]
	}
	others := make(map[geom.Vec]*snappedEnd, len(last))
	for _, end := range last {
		others[end.at] = end
	}
	for i := range ends {
		ends[i] = others[positions[i]]
	}
	n.touch(last...)
	return all
}

// touch marks the records of some ends, which may be nil, as stale.
func (n *snapper) touch(ends ...*snappedEnd) {
	for _, end := range ends {
		if end != nil && end.offMesh {
			n.stale[end.square] = true
		}
	}
}

// find returns a new end. If that is off the navmesh and not stored, it has no ground until snapToGeometry has run.
func (n *snapper) find(at geom.Vec) *snappedEnd {
	if end := n.found[at]; end != nil {
		return end
	}
	end := &snappedEnd{at: at}
	n.found[at], n.read = end, nil
	end.End, end.Found = n.ground.Standing(at, n.plan.agent.MaxStep)
	if point, sound := n.pointOf(end); sound && !end.Found {
		home := n.Home(point)
		end.offMesh, end.square = true, geom.Coord{I: home.I >> snapsShift, J: home.J >> snapsShift}
		end.key = n.Key(point, func(coord geom.Coord) [16]byte { return n.plan.keyAt(coord) })
		if n.stored[end.square] == nil {
			n.stored[end.square] = offmesh.DecodeSnaps(n.summaries[snapsName(n.plan.agent.Name, end.square)])
		}
		var known bool
		if end.Snapped, known = n.stored[end.square][end.key]; !known {
			n.unsnapped = append(n.unsnapped, end)
		}
	}
	end.tiles = n.read
	return end
}

func (n *snapper) pointOf(end *snappedEnd) (geom.Point, bool) {
	return offmesh.InUnits(end.at, n.ground.Grid.Unit())
}

// snapToGeometry finds the ground for the unsnapped ends, tile by tile, so that each tile's geometry is prepared once.
func (n *snapper) snapToGeometry(ctx context.Context, jobs int) (err error) {
	if len(n.unsnapped) == 0 {
		return nil
	}
	p, byTile, nearby := n.plan, map[geom.Coord][]*snappedEnd{}, map[geom.Coord]bool{}
	for _, end := range n.unsnapped {
		point, _ := n.pointOf(end)
		byTile[n.Home(point)] = append(byTile[n.Home(point)], end)
		for _, coord := range n.TilesAround(point) {
			if p.grid.Has(coord) {
				nearby[coord] = true
			}
		}
	}
	if err := p.level.Load(ctx, p.grid, slices.SortedFunc(maps.Keys(nearby), geom.Coord.Compare), jobs); err != nil {
		return err
	}
	fill := func(input *tile.Input, coord geom.Coord) { err = cmp.Or(err, p.grid.Fill(input, coord)) }
	for _, home := range slices.SortedFunc(maps.Keys(byTile), geom.Coord.Compare) {
		n.read = nil
		for _, end := range byTile[home] {
			point, _ := n.pointOf(end)
			end.Snapped = n.Snap(point, fill)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// encode returns the last generation's records, with the stale ones made anew.
func (n *snapper) encode(last map[geom.Coord][]byte, ends []*snappedEnd) map[geom.Coord][]byte {
	if len(n.stale) == 0 {
		return last
	}
	squares := map[geom.Coord]map[offmesh.SnapKey]offmesh.Snapped{}
	for square := range n.stale {
		squares[square] = map[offmesh.SnapKey]offmesh.Snapped{}
	}
	for _, end := range ends {
		if end.offMesh && squares[end.square] != nil {
			squares[end.square][end.key] = end.Snapped
		}
	}
	records := map[geom.Coord][]byte{}
	maps.Copy(records, last)
	for square, snapped := range squares {
		if records[square] = offmesh.EncodeSnaps(snapped); len(snapped) == 0 {
			delete(records, square)
		}
	}
	return records
}
