package build

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/check"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// linksText is a hash of the links that an agent may take, or empty if there are none. It leaves out their origins.
func (l *level) linksText(agent string) string {
	if text, known := l.linkTexts[agent]; known {
		return text
	}
	var w wire.Writer
	hash, frame := xxhash.New(), l.Frame()
	for i := range l.links {
		if link := &l.links[i]; link.IsFor(agent) {
			w = w[:0]
			w.Vec(frame.Out(link.From))
			w.Vec(frame.Out(link.To))
			w.Bool(link.TwoWay)
			propertiesOf(link).Encode(&w)
			_, _ = hash.Write(w) // never fails
		}
	}
	if l.linkTexts[agent] = ""; w != nil {
		l.linkTexts[agent] = strconv.FormatUint(hash.Sum64(), 16)
	}
	return l.linkTexts[agent]
}

func propertiesOf(link *scene.Link) tile.LinkProperties {
	return tile.LinkProperties{Name: link.Name, CustomKind: link.Kind, Cost: link.Cost, HasCost: link.HasCost}
}

// placeEnds moves the ends of the placed links, and the routes' points that have no floor, onto the next generation's
// tiles. It runs in every build, since each must give the warnings.
func (s *session) placeEnds(ctx context.Context, p *plan, c *cache) (err error) {
	ground, frame, checks := p.ground(s.meshes[p.agent.Name], c, &err), p.level.Frame(), p.level.checks
	points := slices.DeleteFunc(checks.Points(p.agent.Name), func(point [3]float64) bool {
		return len(ground.MarkerFloors(frame.In(point), p.agent.Radius, p.agent.MaxStep, p.agent.Height)) > 0
	})
	links, positions := make([]*scene.Link, 0, len(p.level.links)), make([]geom.Vec, 0, 2*len(p.level.links)+len(points))
	for i := range p.level.links {
		if link := &p.level.links[i]; link.IsFor(p.agent.Name) {
			links, positions = append(links, link), append(positions, link.From, link.To)
		}
	}
	for _, point := range points {
		positions = append(positions, frame.In(point))
	}
	if snapErr := s.snap(ctx, p, ground, positions); err != nil || snapErr != nil {
		return cmp.Or(err, snapErr)
	}
	ends := p.snaps.ends
	p.placed = make([]tile.OffMeshLink, 0, len(links))
	for i, link := range links {
		p.placeLink(link, ends[2*i].Snapped, ends[2*i+1].Snapped)
	}
	for i, point := range points {
		snap := check.Snap{Agent: p.agent.Name, Point: point}
		if end := ends[2*len(links)+i]; end.Found {
			at := ground.Grid.Global(end.End.Tile, end.End.At).Vec().Scale(ground.Grid.Unit())
			snap.Ground = new([3]float64(frame.Out(at)))
		}
		checks.Snaps = append(checks.Snaps, snap)
	}
	return nil
}

// linkReach is the farthest that an end of a placed link may move.
func (p *plan) linkReach() float64 { return max(p.agent.Height, 2*p.agent.Radius) }

// placeLink adds a link to the plan, or else warnings.
func (p *plan) placeLink(link *scene.Link, from, to offmesh.Snapped) {
	switch {
	case !from.Found || !to.Found:
		p.warnOffMesh(link, "start", link.From, from)
		p.warnOffMesh(link, "end", link.To, to)
	case from.End == to.End:
		p.warnAt(link, link.To, diag.New("link_collapsed", "both ends of %s are nearest to the same ground for agent %q, so the link is "+
			"left out; move each to the floor that it is meant for", link.Label(), p.agent.Name))
	default:
		p.placed = append(p.placed, tile.OffMeshLink{Kind: tile.Manual, TwoWay: link.TwoWay, From: from.End, To: to.End, LinkProperties: propertiesOf(link)})
	}
}

// warnOffMesh warns of an end, unless it has found ground.
func (p *plan) warnOffMesh(link *scene.Link, which string, at geom.Vec, end offmesh.Snapped) {
	if end.Found {
		return
	}
	subject, lacks := "the link's "+which, "has no ground"
	if link.Name != "" {
		subject = "the " + which + " of " + link.Label()
	}
	if end.Walled {
		lacks = "is cut off, by a wall, a floor or too narrow a gap, from all ground"
	}
	p.warnAt(link, at, diag.New("link_off_mesh", "%s at %s %s within %.4g for agent %q, so the link is left out; move it, "+
		`or ask "navwatch explain --at %[2]s%[6]s" why`, subject, check.ShowPoint(p.level.Frame().Out(at)), lacks, p.linkReach(), p.agent.Name,
		check.AgentFlag(p.agent.Name, p.level.manifest.Agents[0].Name)))
}

func (p *plan) warnAt(link *scene.Link, at geom.Vec, warning *diag.Diagnostic) {
	warning.In(link.File, link.Line).At = new([3]float64(p.level.Frame().Out(at)))
	p.warnings = append(p.warnings, *warning)
}
