package explain

import (
	"context"
	"fmt"
	"slices"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
)

// samples returns points of a crossing, in grid units from the origin. Its middle comes first, as the farthest from the navmesh.
func (c *crossing) samples() (points []geom.Vec) {
	for i := range len(c.places) - 1 {
		points = append(points, c.places[i].global().Lerp(c.places[i+1].global(), 0.5))
	}
	points = slices.Concat(points[len(points)/2:], points[:len(points)/2])
	// Two islands may be less than a cell apart, so that all of those points are on the navmesh.
	for _, eighths := range [...]float64{4, 3, 5, 2, 6, 1, 7} {
		points = append(points, c.ends[0].Lerp(c.ends[1], eighths/8))
	}
	return points
}

// causeBeside explains a crossing whose line is free: the way is too narrow, or its ground has been left out.
func (q *request) causeBeside(ctx context.Context, c crossing) (Finding, error) {
	for _, at := range c.samples() {
		s, p, err := q.contextAt(ctx, at)
		if err != nil {
			return Finding{}, err
		}
		answer := &Answer{}
		if err := s.explain(ctx, answer, p); err != nil {
			return Finding{}, err
		}
		switch answer.Cause {
		case "", SmallIsland, NoGeometry: // none of which parts two places
		case Wall, Ledge, Slope, Step, Headroom, Obstacle:
			return q.asPassage(ctx, answer.Finding, at)
		default:
			return answer.Finding, nil
		}
	}
	first := &c.places[0]
	return first.cell.context.tooRough(first.owner(), first.local()), nil
}

// passage is the space between two blockers, in the terms of a context.
type passage struct {
	context *tileContext
	sides   [2]blocker
}

func (p *passage) width() float64 { return geom.DistanceXZ(p.sides[0].at, p.sides[1].at) }

// asPassage replaces the finding at a point with the passage that the point is in, if that is narrow enough to be the cause.
func (q *request) asPassage(ctx context.Context, f Finding, at geom.Vec) (Finding, error) {
	var narrowest *passage
	// Each round starts from the middle of the last, and so moves towards the narrowest place.
	for range 3 {
		s, p, err := q.contextAt(ctx, at)
		if err != nil {
			return f, err
		}
		next := s.passageAt(p)
		if next == nil || narrowest != nil && next.width() >= narrowest.width() {
			break
		}
		narrowest, at = next, next.sides[0].at.Lerp(next.sides[1].at, 0.5).Add(s.corner())
	}
	if narrowest == nil {
		return f, nil
	}
	s, side := narrowest.context, narrowest.sides[0]
	width, needed := s.length(narrowest.width()), s.round(2*s.agent.Radius+surface.PassageSpare(&s.Settings)*s.agent.VoxelSize)
	if width > needed {
		return f, nil
	}
	f = s.barrier(side)
	agent := fmt.Sprintf("the agent is %s wide, and is sure to pass %s", show(2*s.agent.Radius), show(needed))
	if f.Cause == Wall || f.Cause == Ledge {
		f.Message = fmt.Sprintf("a passage %s wide beside %s; %s", show(width), s.ownerOf(side.triangle), agent)
	} else {
		f.Message = fmt.Sprintf("a passage %s wide; %s; on one side, %s", show(width), agent, f.Message)
	}
	return f.measured(width, needed), nil
}

// passageAt returns the nearest blocker to a point of the ground, with the blocker beyond the point that is nearest to that
// one. It returns nil if either is missing.
func (s *tileContext) passageAt(p geom.Vec) *passage {
	p = s.clearOfBlockers(p)
	floor, reach := s.floorOf(s.column(p), p), float64(s.agentGrid.Layout.Margin-geom.Voxel)
	if floor == nil {
		return nil
	}
	p[1] = floor.height
	near := s.near(p, reach)
	first, found := s.nearestBlocker(near, *floor, p, reach, s.limits(0))
	if !found || geom.DistanceXZ(first.at, p) < stride {
		return nil
	}
	var narrowest *passage
	away := p.Sub(first.at)
	away = geom.Vec{away[0], 0, away[2]}.Scale(1 / away.XZ().Length())
	for degrees := -60.0; degrees <= 60; degrees++ {
		sin, cos := geom.SinCos(degrees)
		heading := away.Scale(cos).Add(away.Cross(geom.Vec{0, sin, 0}))
		second, stopped := s.newWalk(near, p, heading, s.limits(0)).run(*floor, reach)
		if next := (&passage{s, [2]blocker{first, second}}); stopped && (narrowest == nil || next.width() < narrowest.width()) {
			narrowest = next
		}
	}
	return narrowest
}

// clearOfBlockers moves a point a little away from what it touches. From a wall itself, the direction to that wall cannot be told.
func (s *tileContext) clearOfBlockers(p geom.Vec) geom.Vec {
	const directions, clearance = 16, 4 * stride
	floor, near := s.floorOf(s.column(p), p), s.near(p, geom.Voxel)
	var away geom.Vec
	for k := 0.0; k < directions && floor != nil; k++ {
		sin, cos := geom.SinCos(360 * k / directions)
		heading := geom.Vec{cos, 0, sin}
		if _, stopped := s.newWalk(near, p, heading, s.limits(0)).run(*floor, clearance); stopped {
			away = away.Sub(heading)
		}
	}
	if away.Length() < 0.5 { // nothing is near, or something is on both sides
		return p
	}
	return p.Add(away.Scale(clearance / away.Length()))
}
