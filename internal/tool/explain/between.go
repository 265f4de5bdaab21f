package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/navmesh"
	"navwatch/store"
)

// Separation explains why there is no way from one point to another, or says that there is.
type Separation struct {
	Connected bool `json:"connected"`
	// Closest holds the points at which the two regions come closest, and Gap is how far apart those are.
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
		s.Message = "connected, by a path of length " + show(q.round(path.Length))
		return nil
	}
	world, err := store.ReadWorld(q.manifest.Store, q.agent.Name)
	if err != nil {
		return err
	}
	regions := [2]region{newRegion(world, q.frame.In(from)), newRegion(world, q.frame.In(to))}
	if regions[0].mesh == nil || regions[1].mesh == nil {
		return stale
	}
	// A plain wall says least, so a place that is about as close and has another cause comes first: a narrow door, say.
	const mostTries = 500
	pairs := closest(regions, q.frame.In(from), q.frame.In(to), q.agent.OptimiseThreshold+q.agent.VoxelSize/2)
	for i, pair := range pairs[:min(len(pairs), mostTries)] {
		f, err := q.cross(ctx, pair[0].Scale(1/q.grid.Unit()), pair[1].Scale(1/q.grid.Unit()))
		if err != nil {
			return err
		}
		if telling := f.Cause != "" && (f.Cause != Wall || f.Value != nil); i == 0 || telling {
			s.Closest = &[2][3]float64{*q.roundPoint(q.frame.Out(pair[0])), *q.roundPoint(q.frame.Out(pair[1]))}
			s.Finding, s.Gap = f, q.round(pair[1].Sub(pair[0]).Length())
			if telling {
				break
			}
		}
	}
	if mesh.Path(to, from, mesh.DefaultExtents()).Status == navmesh.Complete {
		s.Message += "; a one-way link leads only the other way"
	}
	return nil
}

// region is the ground that is connected to a point, in the level's units.
type region struct {
	mesh *pathfind.Mesh
	// rim holds points along its edge.
	rim []geom.Vec
}

// newRegion returns no mesh if the point is not on the navmesh.
func newRegion(world *tile.World, at geom.Vec) (r region) {
	whole := pathfind.New(world)
	spot, found := whole.Nearest(at, geom.Vec{1, 1, 1}.Scale(world.Grid.VoxelSize))
	if !found {
		return r
	}
	own, part := whole.Component(spot), *world
	part.Tiles = nil
	for _, placed := range world.Tiles {
		record := tile.Stitch{Islands: slices.Clone(placed.Stitch.Islands), PortalSpans: placed.Stitch.PortalSpans}
		for i := range record.Islands {
			record.Islands[i].Dropped = record.Islands[i].Dropped || record.Islands[i].Component != own
		}
		placed.Stitch = &record
		if slices.ContainsFunc(record.Islands, func(p tile.LocalIsland) bool { return !p.Dropped }) {
			part.Tiles, r.rim = append(part.Tiles, placed), appendRim(r.rim, placed, world.Grid)
		}
	}
	r.mesh = pathfind.New(&part)
	return r
}

func appendRim(rim []geom.Vec, placed tile.Placed, grid geom.Grid) []geom.Vec {
	const spacing = geom.Voxel
	for _, p := range placed.Tile.Polygons {
		for k := int32(0); k < p.Count && !placed.Stitch.Islands[p.Island].Dropped; k++ {
			if p.Neighbours[k] != tile.Wall {
				continue
			}
			a := grid.Global(placed.Coord, placed.Tile.Vertices[p.Corners[k]]).Vec()
			side := grid.Global(placed.Coord, placed.Tile.Vertices[p.Corners[(k+1)%p.Count]]).Vec().Sub(a)
			for gone := 0.0; gone < side.Length(); gone += spacing {
				rim = append(rim, a.Add(side.Scale(gone/side.Length())).Scale(grid.Unit()))
			}
		}
	}
	return rim
}

// closest returns pairs of points, one of each region, that are within slack of being the closest. Of those that are as
// close, the nearest to from and to comes first.
func closest(regions [2]region, from, to geom.Vec, slack float64) [][2]geom.Vec {
	pairs, least, smaller := [][2]geom.Vec{{from, to}}, to.Sub(from).Length(), 0
	project := func(i int, p geom.Vec) (geom.Vec, bool) {
		spot, found := regions[i].mesh.Nearest(p, geom.Vec{1, 1, 1}.Scale(least+slack))
		return regions[i].mesh.Position(spot), found
	}
	gap := func(p [2]geom.Vec) float64 { return p[0].Sub(p[1]).Length() }
	if len(regions[1].rim) < len(regions[0].rim) {
		smaller = 1
	}
	for _, i := range [2]int{smaller, 1 - smaller} { // the smaller soon brings the reach down
		for _, p := range regions[i].rim {
			var pair [2]geom.Vec
			var found bool
			if pair[1-i], found = project(1-i, p); found {
				pair[i], found = project(i, pair[1-i]) // the rim has only the heights of straight edges
			}
			if found && gap(pair) <= least+slack {
				pairs, least = append(pairs, pair), min(least, gap(pair))
			}
		}
	}
	const alike = 1e-3
	cost := func(p [2]geom.Vec) float64 { return gap(p) + alike*(p[0].Sub(from).Length()+p[1].Sub(to).Length()) }
	pairs = slices.DeleteFunc(pairs, func(p [2]geom.Vec) bool { return gap(p) > least+slack })
	slices.SortStableFunc(pairs, func(a, b [2]geom.Vec) int { return cmp.Compare(cost(a), cost(b)) })
	return pairs
}

// cross walks straight from one point of the navmesh to another, in grid units, and returns what is in the way.
func (q *request) cross(ctx context.Context, a, b geom.Vec) (Finding, error) {
	length, leg := geom.DistanceXZ(a, b), float64(q.agentGrid.Layout.Margin-geom.Voxel)
	if rise := math.Abs(b[1] - a[1]); rise*q.grid.Unit() >= q.agent.Height && rise > length {
		return q.storeys(ctx, a, b)
	}
	heading := geom.Vec{b[0] - a[0], 0, b[2] - a[2]}.Scale(1 / max(length, 1))
	for gone, at := 0.0, a; gone < length; gone += leg {
		s, p, err := q.contextAt(ctx, at)
		if err != nil {
			return Finding{}, err
		}
		floor := s.floorOf(s.column(p), p)
		if floor == nil {
			break
		}
		w := s.newWalk(s.near(p, leg+geom.Voxel), p, heading, s.limits(0))
		if h, stopped := w.run(*floor, min(leg, length-gone)); stopped {
			return s.barrier(h), nil
		}
		at = w.end.Add(s.corner())
	}
	s, p, err := q.contextAt(ctx, a.Add(b).Scale(0.5))
	if err != nil {
		return Finding{}, err
	}
	// The straight way is free, so it is too narrow, or has been left out.
	answer := &Answer{}
	err = s.explain(ctx, answer, p)
	if answer.Cause == Wall || answer.Cause == Ledge {
		return s.narrows(answer.Finding, p, heading), err
	}
	return answer.Finding, err
}

// storeys describes two points of which one is over the other.
func (q *request) storeys(ctx context.Context, a, b geom.Vec) (Finding, error) {
	if a[1] > b[1] {
		a, b = b, a
	}
	s, p, err := q.contextAt(ctx, b)
	if err != nil {
		return Finding{}, err
	}
	var upper scene.Origin
	if floor := s.floorOf(s.column(p), p); floor != nil {
		upper = s.ownerOf(floor.triangle)
	}
	rise := q.length(b[1] - a[1])
	return s.finding(Step, upper, p, "a storey of %s up to %s; the agent takes a step of %s", show(rise), upper, show(q.agent.MaxStep)).
		measured(rise, q.agent.MaxStep), nil
}

// barrier describes what stands across a way, for which the agent's radius is of no account.
func (s *tileContext) barrier(h blocker) Finding {
	f := s.describe(h, h.at)
	if h.cause == Wall || h.cause == Ledge {
		f.Message, f.Value, f.Limit = strings.TrimSuffix(f.Message, "; the agent's radius is "+show(s.agent.Radius)), nil, nil
	}
	return f
}

// narrows adds the width of a passage to the finding at its middle.
func (s *tileContext) narrows(f Finding, p, heading geom.Vec) Finding {
	floor, reach, width := s.floorOf(s.column(p), p), float64(s.agentGrid.Layout.Margin-geom.Voxel), 0.0
	across := s.frame.In(*f.Where).Scale(1 / s.grid.Unit()).Sub(s.corner()).Sub(p)
	across[1] = 0
	if across.Length() < 8*stride {
		across = heading.Cross(geom.Vec{0, 1, 0})
	}
	for _, side := range [2]float64{1, -1} {
		h, stopped := s.newWalk(s.near(p, reach), p, across.Scale(side/across.Length()), s.limits(0)).run(*floor, reach)
		width += geom.DistanceXZ(h.at, p)
		if !stopped {
			return f
		}
	}
	needed := s.round(2*s.agent.Radius + surface.PassageSpare(&s.Settings)*s.agent.VoxelSize)
	f.Message = fmt.Sprintf("a passage %s wide beside %s; the agent is %s wide, and is sure to pass %s", show(s.length(width)),
		scene.Origin{Object: f.Object, File: f.File, Line: f.Line}, show(2*s.agent.Radius), show(needed))
	return f.measured(s.length(width), needed)
}
