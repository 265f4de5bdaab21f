package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/navmesh"
	"navwatch/store"
)

// Separation explains why there is no way from one point to another, or says that there is.
type Separation struct {
	Connected bool `json:"connected"`
	// Closest holds the points of the navmesh on either side of the cause, and Gap is how far apart those are.
	Closest *[2][3]float64 `json:"closest,omitempty"`
	Gap     float64        `json:"gap,omitempty"`
	Finding
	From *Answer `json:"from"`
	To   *Answer `json:"to"`
}

// Between explains the way between two points for an agent; "" is the first.
func (e *Explainer) Between(ctx context.Context, agent string, from, to [3]float64) (*Separation, error) {
	q, err := e.newRequest(agent)
	if err != nil {
		return nil, err
	}
	s := &Separation{}
	if s.From, err = q.at(ctx, from); err != nil {
		return nil, err
	}
	if s.To, err = q.at(ctx, to); err != nil {
		return nil, err
	}
	for i, end := range [2]*Answer{s.From, s.To} {
		if !end.Walkable {
			s.Finding = end.Finding
			s.Message = fmt.Sprintf("the %s is not walkable: %s", [2]string{"start", "goal"}[i], end.Message)
			return s, nil
		}
	}
	return s, q.separate(ctx, s)
}

func (q *request) separate(ctx context.Context, s *Separation) error {
	opened, err := store.Open(q.manifest.Store)
	if err != nil {
		return err
	}
	mesh, err := navmesh.Load(opened, q.agent.Name)
	if err != nil {
		return err
	}
	stale := diag.New("store_stale", `the level has changed since the last build; run "navwatch build" first`).In(q.manifest.Store, 0)
	if s.From.Stale || s.To.Stale {
		return stale
	}
	from, to := *s.From.Where, *s.To.Where
	path := mesh.Path(from, to, mesh.DefaultExtents())
	if s.Connected = path.Status == navmesh.Complete; s.Connected {
		s.Message = "connected, by a path of length " + show(q.round(path.Length)) + q.linksTaken(path)
		return nil
	}
	world, err := store.ReadWorld(q.manifest.Store, q.agent.Name)
	if err != nil {
		return err
	}
	inUnits := func(p [3]float64) geom.Vec { return q.frame.In(p).Scale(1 / q.grid.Unit()) }
	crossings, onMesh, err := q.crossingsBetween(ctx, world, inUnits(from), inUnits(to))
	switch {
	case err != nil:
		return err
	case !onMesh:
		return stale
	case len(crossings) == 0:
		s.Finding = Finding{Cause: NoGeometry, Message: "no surface leads from one to the other" + q.linkOfOthers(world, from, to)}
		return nil
	}
	worst := slices.MaxFunc(crossings, func(a, b crossing) int { return cmp.Compare(a.cost, b.cost) })
	if s.Finding, err = q.causeOf(ctx, worst); err != nil {
		return err
	}
	s.Closest, s.Gap = &[2][3]float64{}, q.length(worst.ends[1].Sub(worst.ends[0]).Length())
	for i, end := range worst.ends {
		s.Closest[i] = *q.roundPoint(q.frame.Out(end.Scale(q.grid.Unit())))
	}
	if slices.ContainsFunc(crossings, func(c crossing) bool { return c.unfinished }) {
		s.Message += "; the search gave up before it had joined the two"
	} else if len(crossings) > 1 {
		s.Message += fmt.Sprintf("; that is the worst of %d breaks in the way", len(crossings))
	}
	if mesh.Path(to, from, mesh.DefaultExtents()).Status == navmesh.Complete {
		s.Message += "; a one-way link leads only the other way"
	}
	s.Message += q.linkOfOthers(world, from, to)
	return nil
}

// causeOf returns what keeps the agent from a crossing. It walks the moves, the costliest first, on the level's own faces.
func (q *request) causeOf(ctx context.Context, c crossing) (Finding, error) {
	type move struct {
		from, to *place
		cost     float64
	}
	var moves []move
	for i := range len(c.places) - 1 {
		from, to := &c.places[i], &c.places[i+1]
		moves = append(moves, move{from, to, from.costTo(to)})
	}
	// Of moves that are much alike, such as those through the two faces of a wall, the first stays first.
	rank := func(m move) int { return int(math.Log2(max(1, m.cost/geom.Voxel))) }
	for _, m := range slices.SortedStableFunc(slices.Values(moves), func(a, b move) int { return cmp.Compare(rank(b), rank(a)) }) {
		if f, stopped := m.from.barrierTo(m.to); stopped {
			return f, nil
		}
	}
	return q.causeBeside(ctx, c)
}

func (p *place) headingTo(next *place) geom.Vec {
	way := next.global().Sub(p.global())
	return geom.Vec{way[0], 0, way[2]}.Scale(1.0 / geom.Voxel)
}

func (p *place) owner() scene.Origin {
	if p.inAir {
		return scene.Origin{}
	}
	return p.cell.context.ownerOf(p.floor.triangle)
}

// barrierTo returns what stands across the move to a place in the next cell.
func (p *place) barrierTo(next *place) (Finding, bool) {
	switch {
	case p.inAir && next.inAir:
		return Finding{}, false
	case p.isStoreyAway(next):
		return storeys(byHeight(p, next)), true
	case p.inAir:
		return next.barrierTo(p)
	}
	s := p.cell.context
	w := s.newWalk(s.near(p.local(), 2*geom.Voxel), p.local(), p.headingTo(next), s.limits(0))
	h, stopped := w.run(p.floor, geom.Voxel)
	climb := next.floor.height - p.floor.height
	if !stopped && math.Abs(climb) > w.step {
		w.needsFootholds = true
		h, stopped = w.run(p.floor, geom.Voxel)
	}
	// A walk only goes along, so it would pass under a deck.
	if !next.inAir && next.walkable && climb > w.highestStep() && h.cause != Slope && h.cause != Foothold {
		rise, upper := s.length(climb), next.owner()
		return next.cell.context.finding(Step, upper, next.local(), "a rise of %s up to %s; the agent takes a step of %s", show(rise), upper, show(s.agent.MaxStep)).
			measured(rise, s.agent.MaxStep), true
	}
	if !stopped {
		return Finding{}, false
	}
	return s.barrier(h), true
}

// storeys describes the floor or ceiling between two places.
func storeys(low, high *place) Finding {
	s, rise := low.cell.context, low.cell.context.length(high.floor.height-low.floor.height)
	between := s.ownerOf(low.cell.ceiling(low.floor.height).triangle)
	return s.finding(Step, between, low.local().Add(geom.Vec{0, low.headroom, 0}), "a storey of %s with %s in between",
		show(rise), between).measured(rise, s.agent.MaxStep)
}

// barrier describes what stands across a way, for which the agent's radius is of no account.
func (s *tileContext) barrier(h blocker) Finding {
	f := s.describe(h, h.at)
	if f.Cause == Wall || f.Cause == Ledge {
		f.Message, f.Value, f.Limit = strings.TrimSuffix(f.Message, "; the agent's radius is "+show(s.agent.Radius)), nil, nil
	}
	if width, isGap := s.gapBeyond(h); isGap {
		return f.measured(s.length(width), s.agent.MaxGap)
	}
	return f
}
