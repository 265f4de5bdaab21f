package build

import (
	"cmp"
	"maps"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/check"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// placeRules finds the placed links and the markers on the next generation's tiles. It runs in every build, since
// each must give the warnings.
func (r *run) placeRules(p *plan, state *meshState) (rules stitch.Rules, err error) {
	ground := offmesh.Ground{Grid: p.next.Grid, Tile: func(coord geom.Coord) *tile.Tile {
		if _, changing := p.next.Rows[coord]; !changing && state.stitcher != nil {
			return state.stitcher.Tile(coord)
		}
		if !p.layer.Has(coord) {
			return nil
		}
		t, fault := r.tile(p.keyAt(coord))
		err = cmp.Or(err, fault)
		return t
	}}
	for _, link := range r.level.Markup().Links {
		if c, placed := r.placeLink(p, ground, link); placed {
			rules.Connections = append(rules.Connections, c)
		}
	}
	if rules.KeepReachable = r.Manifest.Keep == manifest.KeepReachable; rules.KeepReachable {
		for _, marker := range r.checks.Markers {
			rules.Starts = append(rules.Starts, ground.Floors(r.level.Frame().In(marker.At), p.next.Agent.MaxStep, p.next.Agent.Height))
		}
	}
	return rules, err
}

func (r *run) placeLink(p *plan, ground offmesh.Ground, link scene.Link) (c tile.OffMeshLink, placed bool) {
	agent, frame := p.next.Agent, r.level.Frame()
	warn := func(at geom.Vec, warning *diag.Diagnostic) {
		warning.In(link.File, link.Line).At = new([3]float64(frame.Out(at)))
		p.warnings, placed = append(p.warnings, *warning), false
	}
	snap := func(which string, at geom.Vec) tile.LinkEnd {
		reach := max(agent.Height, 2*agent.Radius)
		end, found := ground.Snap(at, reach, agent.MaxStep)
		if !found {
			warn(at, diag.New("link_off_mesh", "the link's %s at %s has no ground within %.4g for agent %q, so the link is left out; move it, "+
				`or ask "navwatch explain --at %[2]s%[5]s" why`, which, check.ShowPoint(frame.Out(at)), reach, agent.Name,
				check.AgentFlag(agent.Name, r.Manifest.Agents[0].Name)))
		}
		return end
	}
	placed = true
	c = tile.OffMeshLink{Kind: tile.Manual, TwoWay: link.TwoWay, From: snap("start", link.From), To: snap("end", link.To)}
	if placed && c.From == c.To {
		warn(link.To, diag.New("link_collapsed", "both ends of the link are nearest to the same ground for agent %q, so the link is "+
			"left out; move each to the floor that it is meant for", agent.Name))
	}
	return c, placed
}

// takeGenerated brings the state's generated links up to date with the rows that change.
func (r *run) takeGenerated(p *plan, state *meshState) (err error) {
	for coord, row := range p.next.Rows {
		delete(state.generated, coord)
		if row == nil || row.LinkKey.IsZero() {
			continue
		}
		if state.generated[coord], err = offmesh.Decode(r.bytesOf(row.LinkKey), coord); err != nil {
			return r.malformed()
		}
	}
	return nil
}

// withGenerated adds them in an order that lasts, so that the stitcher sees when nothing has changed.
func (s *meshState) withGenerated(rules stitch.Rules) stitch.Rules {
	parts := [][]tile.OffMeshLink{rules.Connections}
	for _, coord := range slices.SortedFunc(maps.Keys(s.generated), geom.Coord.Compare) {
		parts = append(parts, s.generated[coord])
	}
	rules.Connections = slices.Concat(parts...)
	return rules
}
