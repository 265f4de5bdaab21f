package explain

import (
	"container/heap"
	"context"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
)

// mostVisits bounds the search for a way to some seconds, and some hundreds of megabytes.
const mostVisits = 1_000_000

// crossing is a part of a way that is off the navmesh.
type crossing struct {
	// ends are points of the navmesh, in grid units from the origin.
	ends   [2]geom.Vec
	places []place
	cost   float64
	// unfinished is set if the places do not reach one of the ends.
	unfinished bool
}

// visit is a point of a way.
type visit struct {
	// place has no cell until the visit of a rim is taken from the queue.
	place
	// rim is the point of the navmesh's edge at which a crossing starts, if starts is set.
	rim    geom.Vec
	starts bool
	cost   float64
	before *visit
}

// visitQueue is a heap, the cheapest visit first.
type visitQueue []*visit

func (q visitQueue) Len() int           { return len(q) }
func (q visitQueue) Less(i, k int) bool { return q[i].cost < q[k].cost }
func (q visitQueue) Swap(i, k int)      { q[i], q[k] = q[k], q[i] }
func (q *visitQueue) Push(v any)        { *q = append(*q, v.(*visit)) }

func (q *visitQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// placeKey tells places apart. Heights in the air are rounded, or each floor would lead to a layer of its own.
type placeKey struct {
	cell   *cell
	height float64
	inAir  bool
	side   geom.Side
}

func (p *place) key() placeKey {
	if p.inAir {
		return placeKey{p.cell, math.Floor(4 * p.floor.height / float64(p.cell.context.Height)), true, p.side}
	}
	return placeKey{cell: p.cell, height: p.floor.height}
}

// waySearch finds the cheapest way between two components of the navmesh (Dijkstra). The navmesh and its links are free,
// so it visits only the cells around their rims. Positions are in grid units from the origin.
type waySearch struct {
	*request
	mesh *pathfind.Mesh
	// rims holds points along the edge of each component, and onward the components to which one-way links lead from it.
	rims    map[tile.Component][]geom.Vec
	onward  map[tile.Component][]tile.Component
	entered map[tile.Component]bool
	settled map[placeKey]bool
	// cheapest holds the least cost at which a move to each place is queued.
	cheapest map[placeKey]float64
	open     visitQueue
	// bounds holds the navmesh, beyond which a way through the air leads nowhere.
	bounds geom.Box
	goal   geom.Vec
}

// crossingsBetween returns the crossings of the cheapest way between two points, in order. It is false if either is not on
// the world's navmesh. If the search gives up, the last crossing leads only towards the other point.
func (q *request) crossingsBetween(ctx context.Context, world *tile.World, from, to geom.Vec) ([]crossing, bool, error) {
	w := &waySearch{
		request: q, mesh: pathfind.New(world), rims: rimsOf(world), onward: map[tile.Component][]tile.Component{},
		entered: map[tile.Component]bool{}, settled: map[placeKey]bool{}, cheapest: map[placeKey]float64{}, bounds: geom.EmptyBox(),
	}
	_, first, startFound := w.meshNear(from, geom.Voxel, geom.Voxel)
	_, last, goalFound := w.meshNear(to, geom.Voxel, geom.Voxel)
	if !startFound || !goalFound {
		return nil, false, nil
	}
	// The smaller has fewer places to try, and the search ends on reaching the larger.
	backwards := len(w.rims[last]) < len(w.rims[first])
	if backwards {
		from, to, first, last = to, from, last, first
	}
	for _, placed := range world.Tiles {
		for _, reach := range placed.Stitch.OneWayReach {
			a, b := tile.Component{Tile: placed.Coord, Island: reach.Island}, reach.To
			if backwards {
				a, b = b, a
			}
			w.onward[a] = append(w.onward[a], b)
		}
	}
	for _, rim := range w.rims {
		w.bounds = w.bounds.Union(geom.BoxOf(rim))
	}
	w.goal = to
	w.enter(first, from, nil)
	end, err := w.run(ctx, last)
	crossings := w.crossingsTo(end)
	if n := len(crossings); n > 0 && !w.entered[last] {
		crossings[n-1].ends[1], crossings[n-1].unfinished = to, true
	}
	if backwards {
		slices.Reverse(crossings)
		for i := range crossings {
			slices.Reverse(crossings[i].ends[:])
			slices.Reverse(crossings[i].places)
		}
	}
	return crossings, true, err
}

func rimsOf(world *tile.World) map[tile.Component][]geom.Vec {
	rims := map[tile.Component][]geom.Vec{}
	for _, placed := range world.Tiles {
		for _, p := range placed.Tile.Polygons {
			island := placed.Stitch.Islands[p.Island]
			for k := int32(0); k < p.Count && !island.Dropped; k++ {
				if p.Neighbours[k] != tile.Wall {
					continue
				}
				a := world.Grid.Global(placed.Coord, placed.Tile.Vertices[p.Corners[k]]).Vec()
				b := world.Grid.Global(placed.Coord, placed.Tile.Vertices[p.Corners[(k+1)%p.Count]]).Vec()
				for gone, length := 0.0, geom.DistanceXZ(a, b); gone < length; gone += geom.Voxel {
					rims[island.Component] = append(rims[island.Component], a.Lerp(b, gone/length))
				}
			}
		}
	}
	return rims
}

// meshNear returns the nearest point of the navmesh within some extents, and its component.
func (w *waySearch) meshNear(p geom.Vec, across, up float64) (geom.Vec, tile.Component, bool) {
	unit := w.grid.Unit()
	spot, found := w.mesh.Nearest(p.Scale(unit), geom.Vec{across, up, across}.Scale(unit))
	if !found {
		return p, tile.Component{}, false
	}
	return w.mesh.Position(spot).Scale(1 / unit), w.mesh.Component(spot), true
}

// meshAt returns the navmesh that lies on a place.
func (w *waySearch) meshAt(p *place) (geom.Vec, tile.Component, bool) {
	if p.inAir {
		return p.global(), tile.Component{}, false
	}
	s := p.cell.context
	return w.meshNear(p.global(), 1, float64(max(s.Step, s.HeightTolerance)))
}

// enter queues the rim of a component that a way has reached at a point, and of all that its links lead to.
func (w *waySearch) enter(component tile.Component, at geom.Vec, by *visit) {
	cost, far := 0.0, 20*w.agent.Height/w.grid.Unit()
	if by != nil {
		cost = by.cost
	}
	for next := []tile.Component{component}; len(next) > 0; next = next[1:] {
		if w.entered[next[0]] {
			continue
		}
		w.entered[next[0]], next = true, append(next, w.onward[next[0]]...)
		for _, rim := range w.rims[next[0]] {
			// Of crossings that are much alike, the one on the direct way comes first.
			length := rim.Sub(at).Length() + rim.Sub(w.goal).Length()
			heap.Push(&w.open, &visit{rim: rim, starts: true, cost: cost + 2*geom.Voxel*length/(length+far), before: by})
		}
	}
}

// run returns the visit that reaches a component, or else the one that came nearest to the goal.
func (w *waySearch) run(ctx context.Context, goal tile.Component) (nearest *visit, err error) {
	least := math.Inf(1)
	for len(w.open) > 0 && len(w.settled) < mostVisits && ctx.Err() == nil {
		v := heap.Pop(&w.open).(*visit)
		if v.starts {
			if err := w.leaveMesh(ctx, v); err != nil {
				return nil, err
			}
		}
		if w.settled[v.key()] {
			continue
		}
		at, component, onMesh := w.meshAt(&v.place)
		arrives := onMesh && !v.starts
		if arrives && w.entered[component] { // its rim is queued
			continue
		}
		w.settled[v.key()] = true
		if arrives {
			if w.enter(component, at, v); w.entered[goal] {
				return v, nil
			}
		}
		if distance := v.global().Sub(w.goal).Length(); distance < least && !v.starts {
			nearest, least = v, distance
		}
		if err := w.expand(ctx, v); err != nil {
			return nil, err
		}
	}
	return nearest, ctx.Err()
}

// leaveMesh gives the visit of a rim its place.
func (w *waySearch) leaveMesh(ctx context.Context, v *visit) error {
	v.rim, _, _ = w.meshNear(v.rim, 2, w.agent.Height/w.grid.Unit()/2) // a rim has only the heights of straight edges
	c, err := w.cellAt(ctx, v.rim)
	if err == nil {
		v.place = c.placeNear(v.rim[1])
	}
	return err
}

// expand queues the moves from a visit to the four cells beside it.
func (w *waySearch) expand(ctx context.Context, v *visit) error {
	for side := range geom.Side(4) {
		if v.inAir && !v.starts && side != v.side {
			continue
		}
		dx, dz := side.Step()
		c, err := w.cellAt(ctx, v.global().Add(geom.Vec{float64(dx), 0, float64(dz)}.Scale(geom.Voxel)))
		if err != nil {
			return err
		}
		for i := range c.places {
			w.move(v, &c.places[i])
		}
		if level := c.placeNear(v.floor.height); level.inAir && w.isNearMesh(level.global()) {
			level.side = side
			w.move(v, &level)
		}
	}
	return nil
}

func (w *waySearch) isNearMesh(p geom.Vec) bool {
	return w.bounds.Grown(float64(w.grid.TileUnits())).Meets(geom.Box{Min: p, Max: p})
}

func (w *waySearch) move(from *visit, to *place) {
	key := to.key()
	least, queued := w.cheapest[key]
	if queued && least <= from.cost+from.excessTo(to) { // which spares most moves the search for walls
		return
	}
	if cost := from.cost + from.costTo(to); !queued || cost < least {
		w.cheapest[key] = cost
		heap.Push(&w.open, &visit{place: *to, cost: cost, before: from})
	}
}

// crossingsTo cuts the way to a visit into its crossings.
func (w *waySearch) crossingsTo(v *visit) (crossings []crossing) {
	for ; v != nil; v = v.before {
		c := crossing{cost: v.cost, places: []place{v.place}}
		end, _, _ := w.meshAt(&v.place)
		for !v.starts {
			v = v.before
			c.places = append(c.places, v.place)
		}
		slices.Reverse(c.places)
		c.ends, c.cost = [2]geom.Vec{v.rim, end}, c.cost-v.cost
		crossings = append(crossings, c)
	}
	slices.Reverse(crossings)
	return crossings
}
