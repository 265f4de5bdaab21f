package build

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/check"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// snapsSummary names the store's record of where the ends of placed links and routes that are off the navmesh went.
// Finding that takes the level's geometry, and with the record a build that changes nothing near them need read no source.
const snapsSummary = "snaps"

// snaps holds such ends by the key of all that they depend on.
type snaps map[string]offmesh.Snapped

// encodeSnaps returns the record of the plans' snaps, which is empty if there are none.
func encodeSnaps(plans []*plan) []byte {
	all := snaps{}
	for _, p := range plans {
		maps.Copy(all, p.snaps)
	}
	if len(all) == 0 {
		return nil
	}
	text, _ := json.Marshal(all) // plain data
	return text
}

// placeEnds moves the ends of the placed links, and the routes' points that have no floor, onto the next generation's
// tiles. It runs in every build, since each must give the warnings.
func (s *session) placeEnds(ctx context.Context, p *plan, c *cache) (err error) {
	ground, frame, checks := p.ground(s.meshes[p.agent.Name], c, &err), p.level.Frame(), p.level.checks
	points := slices.DeleteFunc(checks.Points(p.agent.Name), func(point [3]float64) bool {
		return len(ground.MarkerFloors(frame.In(point), p.agent.Radius, p.agent.MaxStep, p.agent.Height)) > 0
	})
	var positions []geom.Vec
	for _, link := range p.level.links {
		positions = append(positions, link.From, link.To)
	}
	for _, point := range points {
		positions = append(positions, frame.In(point))
	}
	ends, snapErr := s.snap(ctx, p, ground, positions)
	if err != nil || snapErr != nil {
		return cmp.Or(err, snapErr)
	}
	for _, link := range p.level.links {
		p.placeLink(link, ends[link.From], ends[link.To])
	}
	for _, point := range points {
		snap := check.Snap{Agent: p.agent.Name, Point: point}
		if end := ends[frame.In(point)]; end.Found {
			at := ground.Grid.Global(end.End.Tile, end.End.At).Vec().Scale(ground.Grid.Unit())
			snap.Ground = new([3]float64(frame.Out(at)))
		}
		checks.Snaps = append(checks.Snaps, snap)
	}
	return nil
}

// snap returns the ground for each position, and gives the plan the snaps to store.
func (s *session) snap(ctx context.Context, p *plan, ground offmesh.Ground, positions []geom.Vec) (ends map[geom.Vec]offmesh.Snapped, err error) {
	var known snaps
	if s.Full || json.Unmarshal(s.db.Summaries()[snapsSummary], &known) != nil {
		known = nil
	}
	snapper := offmesh.NewSnapper(ground, p.links, p.linkReach())
	ends, unknown := map[geom.Vec]offmesh.Snapped{}, map[geom.Vec]bool{}
	keyOf := func(point geom.Point) string {
		return fmt.Sprintf("%x", snapper.Key(point, func(coord geom.Coord) [16]byte { return p.keyAt(coord) }))
	}
	var nearby []geom.Coord
	p.snaps = snaps{}
	for _, at := range positions {
		point, sound := offmesh.InUnits(at, ground.Grid.Unit())
		if end, found := ground.Standing(at, p.agent.MaxStep); found || !sound {
			ends[at] = offmesh.Snapped{End: end, Found: found}
		} else if end, found := known[keyOf(point)]; found {
			ends[at], p.snaps[keyOf(point)] = end, end
		} else {
			unknown[at], nearby = true, append(nearby, snapper.TilesAround(point)...)
		}
	}
	if len(unknown) == 0 {
		return ends, nil
	}
	if err := p.level.Load(ctx, p.grid, slices.DeleteFunc(nearby, func(coord geom.Coord) bool { return !p.grid.Has(coord) }), s.Jobs); err != nil {
		return nil, err
	}
	for at := range unknown {
		point, _ := offmesh.InUnits(at, ground.Grid.Unit())
		ends[at] = snapper.Snap(point, func(input *tile.Input, coord geom.Coord) { err = cmp.Or(err, p.grid.Fill(input, coord)) })
		p.snaps[keyOf(point)] = ends[at]
	}
	return ends, err
}

// linkReach is the farthest that an end of a placed link may move.
func (p *plan) linkReach() float64 { return max(p.agent.Height, 2*p.agent.Radius) }

// placeLink adds a link to the plan, or else warnings.
func (p *plan) placeLink(link scene.Link, from, to offmesh.Snapped) {
	agent, frame, placed := p.agent, p.level.Frame(), true
	warn := func(at geom.Vec, warning *diag.Diagnostic) {
		warning.In(link.File, link.Line).At = new([3]float64(frame.Out(at)))
		p.warnings = append(p.warnings, *warning)
		placed = false
	}
	require := func(which string, at geom.Vec, end offmesh.Snapped) {
		if end.Found {
			return
		}
		lacks := "has no ground"
		if end.Walled {
			lacks = "is cut off, by a wall, a floor or too narrow a gap, from all ground"
		}
		warn(at, diag.New("link_off_mesh", "the link's %s at %s %s within %.4g for agent %q, so the link is left out; move it, "+
			`or ask "navwatch explain --at %[2]s%[6]s" why`, which, check.ShowPoint(frame.Out(at)), lacks, p.linkReach(), agent.Name,
			check.AgentFlag(agent.Name, p.level.manifest.Agents[0].Name)))
	}
	require("start", link.From, from)
	require("end", link.To, to)
	if placed && from.End == to.End {
		warn(link.To, diag.New("link_collapsed", "both ends of the link are nearest to the same ground for agent %q, so the link is "+
			"left out; move each to the floor that it is meant for", agent.Name))
	}
	if placed {
		p.placed = append(p.placed, tile.OffMeshLink{Kind: tile.Manual, TwoWay: link.TwoWay, From: from.End, To: to.End,
			LinkProperties: tile.LinkProperties{Name: link.Name, CustomKind: link.Kind, Cost: link.Cost, HasCost: link.HasCost}})
	}
}
