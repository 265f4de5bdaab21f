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

// snapsSummary names the store's record of where the ends of placed links that are off the navmesh went. Finding that
// takes the level's geometry, and with the record a build that changes nothing near them need read no source.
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

// placeLinks moves the ends of the placed links onto the next generation's tiles. It runs in every build, since each
// must give the warnings.
func (s *session) placeLinks(ctx context.Context, p *plan, c *cache) (err error) {
	var known snaps
	if s.Full || json.Unmarshal(s.db.Summaries()[snapsSummary], &known) != nil {
		known = nil
	}
	ground := p.ground(s.meshes[p.agent.Name], c, &err)
	snapper := offmesh.NewSnapper(ground, p.links, p.linkReach())
	ends, unknown := map[geom.Vec]offmesh.Snapped{}, map[geom.Vec]bool{}
	keyOf := func(point geom.Point) string {
		return fmt.Sprintf("%x", snapper.Key(point, func(coord geom.Coord) [16]byte { return p.keyAt(coord) }))
	}
	var nearby []geom.Coord
	p.snaps = snaps{}
	for _, link := range p.level.links {
		for _, at := range [2]geom.Vec{link.From, link.To} {
			point, sound := offmesh.InUnits(at, ground.Grid.Unit())
			if end, found := ground.Standing(at, p.agent.MaxStep); found || !sound {
				ends[at] = offmesh.Snapped{End: end, Found: found}
			} else if end, found := known[keyOf(point)]; found {
				ends[at], p.snaps[keyOf(point)] = end, end
			} else {
				unknown[at], nearby = true, append(nearby, snapper.TilesAround(point)...)
			}
		}
	}
	if err == nil && len(unknown) > 0 {
		err = p.level.Load(ctx, p.grid, slices.DeleteFunc(nearby, func(coord geom.Coord) bool { return !p.grid.Has(coord) }), s.Jobs)
	}
	if err != nil {
		return err
	}
	for at := range unknown {
		point, _ := offmesh.InUnits(at, ground.Grid.Unit())
		ends[at] = snapper.Snap(point, func(input *tile.Input, coord geom.Coord) { err = cmp.Or(err, p.grid.Fill(input, coord)) })
		p.snaps[keyOf(point)] = ends[at]
	}
	for _, link := range p.level.links {
		p.placeLink(link, ends[link.From], ends[link.To])
	}
	return err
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
		p.placed = append(p.placed, tile.OffMeshLink{Kind: tile.Manual, TwoWay: link.TwoWay, From: from.End, To: to.End})
	}
}
