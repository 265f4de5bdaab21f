package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// estimate is the heuristic of a search among unequal costs: about the least that a way from a point to the goal can cost.
//
// The least cost times the distance would let one cheap road halve the estimate everywhere, and the search would flood the
// world. So each search lays a coarse grid over its surroundings, in which a cell has the least cost of any ground or
// link in it and there are no walls. A front marches over the cells' corners from the goal, and crosses a cell at any
// angle (Tsitsiklis, "Efficient Algorithms for Globally Optimal Trajectories", 1995). Beyond the grid all ground counts as the cheapest.
type estimate struct {
	mesh *Mesh
	// rates holds the cost of each area, which is infinite if it is avoided.
	rates [tile.Blocked + 1]float64
	plain goalBound
	survey

	// A cell has the index of its low corner. The grid has a rim of empty cells, and origin is the rim's low corner.
	origin        geom.XZ
	side, perSide float64
	columns, rows int
	// tolls holds the cost of crossing each cell along an axis, and costs that of the way from each corner.
	tolls, costs []float64
	// ahead holds the least that a way from the start to each corner can cost. The front goes by the sum of the two, as in A*.
	ahead   []float64
	settled []bool
	queue   queue
	// goalCell holds the goal, and goalRate is the least cost in and around it.
	goalCell int
	goalRate float64
}

const (
	// Between a path's ends are leastCells, and one more for each cellSpacing, up to mostCells. That balances the work on
	// the grid against the work that a rough estimate leaves to the search.
	leastCells, cellSpacing, mostCells = 3, 56 * geom.Voxel, 40
	// The front stops at beyondStart times the start's cost. Corners that it has not reached count as if it had.
	beyondStart = 1.05
)

// prepare starts an estimate that has no grid yet.
func (e *estimate) prepare(m *Mesh, goal geom.XZ) {
	e.mesh, e.columns, e.rows = m, 0, 0
	e.plain.reset(m, goal, false)
	for area := range e.rates {
		e.rates[area] = math.Inf(1)
		if !m.closed.has(tile.AreaID(area)) {
			e.rates[area] = m.Area(tile.AreaID(area)).Cost
		}
	}
}

// from returns the estimate at a point.
func (e *estimate) from(at geom.XZ) float64 {
	plain := e.plainFrom(at)
	x, z := float64((at.X-e.origin.X)*e.perSide), float64((at.Z-e.origin.Z)*e.perSide)
	i, j := int(x), int(z)
	if i < 1 || j < 1 || i >= e.columns-2 || j >= e.rows-2 {
		return plain
	}
	mix := func(a, b, share float64) float64 { return a + float64((b-a)*share) }
	cell := j*e.columns + i
	near, far := e.costs[cell:cell+2], e.costs[cell+e.columns:cell+e.columns+2]
	cost := mix(mix(near[0], near[1], x-float64(i)), mix(far[0], far[1], x-float64(i)), z-float64(j))
	if cell == e.goalCell {
		cost = min(cost, float64(e.goalRate*e.plain.goal.Sub(at).Length()))
	}
	if cost > plain {
		return cost
	}
	return plain
}

func (e *estimate) plainFrom(at geom.XZ) float64 { return float64(e.mesh.least * e.plain.from(at)) }

// build lays the grid for a path from start over ground that mostly has some cost. It returns the work that this took.
func (e *estimate) build(start geom.XZ, usual float64) (work int) {
	e.layOut(start, usual)
	low, high := e.corner(1, 1), e.corner(e.columns-2, e.rows-2)
	e.run(e.mesh, low, high, func(p *tileMesh) { p.eachArea(e.paint) })
	for link := range e.links(e.mesh) {
		e.paintLink(e.mesh.link(link))
	}
	e.seedRim()
	e.seedGoal()
	return e.march(start)
}

// layOut leaves enough room around the ends that a way over the cheapest ground beyond the grid gains little.
func (e *estimate) layOut(start geom.XZ, usual float64) {
	goal, tileSide := e.plain.goal, float64(e.mesh.grid.TileUnits())
	distance := max(goal.Sub(start).Length(), 4*geom.Voxel)
	e.side = math.Ceil(distance / min(mostCells, leastCells+distance/cellSpacing))
	if e.side > tileSide*0.75 { // then a tile is in one cell
		e.side = float64(tileSide * math.Round(e.side/tileSide))
	}
	e.perSide = 1 / e.side
	room := float64(distance * max(0.25, 1-e.mesh.least/usual))
	cover := func(a, b float64) (origin float64, count int) {
		first, last := math.Floor((min(a, b)-room)/e.side), math.Ceil((max(a, b)+room)/e.side)
		return float64((first - 1) * e.side), int(last-first) + 3
	}
	e.origin.X, e.columns = cover(start.X, goal.X)
	e.origin.Z, e.rows = cover(start.Z, goal.Z)
	size := e.columns * e.rows
	e.tolls, e.costs, e.settled = refill(e.tolls, size, math.Inf(1)), refill(e.costs, size, math.Inf(1)), refill(e.settled, size, false)
	e.queue, e.ahead = e.queue[:0], e.ahead[:0]
	rate := e.mesh.least * e.plain.leastRate
	for j := range e.rows {
		for i := range e.columns {
			e.ahead = append(e.ahead, float64(rate*e.corner(i, j).Sub(start).Length()))
		}
	}
}

func refill[T any](list []T, size int, value T) []T {
	list = slices.Grow(list[:0], size)[:size]
	for i := range list {
		list[i] = value
	}
	return list
}

func (e *estimate) corner(i, j int) geom.XZ {
	return e.origin.Add(geom.XZ{X: float64(i), Z: float64(j)}.Scale(e.side))
}

// cellAt returns the nearest cell to a point that is not on the rim.
func (e *estimate) cellAt(at geom.XZ) (i, j int) {
	return max(1, min(e.columns-3, int((at.X-e.origin.X)*e.perSide))), max(1, min(e.rows-3, int((at.Z-e.origin.Z)*e.perSide)))
}

// paint lowers the cost of the cells that a box of some area reaches into.
func (e *estimate) paint(area tile.AreaID, low, high geom.XZ) {
	inset, toll := geom.XZ{X: 0.25, Z: 0.25}, e.rates[area]*e.side
	firstI, firstJ := e.cellAt(low.Add(inset))
	lastI, lastJ := e.cellAt(high.Sub(inset))
	for j := firstJ; j <= lastJ; j++ {
		for cell := j*e.columns + firstI; cell <= j*e.columns+lastI; cell++ {
			if toll < e.tolls[cell] {
				e.tolls[cell] = toll
			}
		}
	}
}

// paintLink treats a link as a strip of ground, which lowers a cell's cost by the share of the cell that it spans.
func (e *estimate) paintLink(link *tile.OffMeshLink) {
	entry, exit := e.mesh.ends(link)
	from, to, cost := pointOf(entry).float(), pointOf(exit).float(), e.mesh.linkCost(link)
	low, high := e.corner(1, 1), e.corner(e.columns-2, e.rows-2)
	if to.X < low.X || to.Z < low.Z || to.X > high.X || to.Z > high.Z {
		e.seedCell(from, func(geom.XZ) float64 { return cost + e.plainFrom(to) })
		return
	}
	span := max(to.Sub(from).Length(), 1)
	toll, share, last := float64(cost/span*e.side), min(1, span/e.side), none
	// Each step is so short that its cell touches the last.
	steps := math.Ceil(2 * span / e.side)
	for step := 0.0; step <= steps; step++ {
		i, j := e.cellAt(from.Add(to.Sub(from).Scale(step / steps)))
		cell := j*e.columns + i
		if ground := e.tolls[cell]; ground > math.MaxFloat64 {
			e.tolls[cell] = toll
		} else if cell != last && ground > toll {
			e.tolls[cell] = ground - float64((ground-toll)*share)
		}
		last = cell
	}
}

// seedCell offers each corner of the cell at a point a cost.
func (e *estimate) seedCell(at geom.XZ, costFrom func(geom.XZ) float64) {
	i, j := e.cellAt(at)
	for k := range 4 {
		e.offer((j+k/2)*e.columns+i+k%2, costFrom(e.corner(i+k%2, j+k/2)))
	}
}

// seedRim starts the ways that leave the grid.
func (e *estimate) seedRim() {
	for j := 1; j <= e.rows-3; j++ {
		stride := max(1, e.columns-4)
		if j == 1 || j == e.rows-3 {
			stride = 1
		}
		for i := 1; i <= e.columns-3; i += stride {
			for k := 0; k < 4 && e.tolls[j*e.columns+i] <= math.MaxFloat64; k++ {
				if i, j := i+k%2, j+k/2; i == 1 || j == 1 || i == e.columns-2 || j == e.rows-2 {
					e.offer(j*e.columns+i, e.plainFrom(e.corner(i, j)))
				}
			}
		}
	}
}

func (e *estimate) seedGoal() {
	goal := e.plain.goal
	i, j := e.cellAt(goal)
	e.goalCell, e.goalRate = j*e.columns+i, e.mesh.most
	for k := range 9 {
		e.goalRate = min(e.goalRate, e.tolls[e.goalCell+(k/3-1)*e.columns+k%3-1]/e.side)
	}
	e.seedCell(goal, func(corner geom.XZ) float64 { return e.goalRate * goal.Sub(corner).Length() })
}

func (e *estimate) offer(corner int, cost float64) {
	if cost < e.costs[corner] {
		e.costs[corner] = cost
		e.queue.push(entry{cost + e.ahead[corner], int32(corner)})
	}
}

// march settles the corners, those on the cheapest ways first, and returns their number.
func (e *estimate) march(start geom.XZ) (count int) {
	i, j := e.cellAt(start)
	startCorner, front, last := j*e.columns+i, 0.0, math.Inf(1)
	for len(e.queue) > 0 && front < last {
		corner := int(e.queue.pop().node)
		if e.settled[corner] {
			continue
		}
		e.settled[corner], front, count = true, e.costs[corner]+e.ahead[corner], count+1
		if corner == startCorner {
			last = float64(beyondStart*front) + float64(2*min(e.tolls[corner], e.mesh.most*e.side))
		}
		e.spread(corner)
	}
	for corner, settled := range e.settled {
		if !settled {
			e.costs[corner] = front - e.ahead[corner]
		}
	}
	return count
}

// spread offers the ways through a corner that has been settled, and through the sides that end in it.
func (e *estimate) spread(corner int) {
	cost, row := e.costs[corner], e.columns
	// The cells around the corner, in turn, and the steps along the side before each.
	tolls := [4]float64{e.tolls[corner], e.tolls[corner-1], e.tolls[corner-1-row], e.tolls[corner-row]}
	steps := [4]int{1, row, -1, -row}
	for k, step := range steps {
		before, after := (k+3)%4, (k+1)%4
		if !e.settled[corner+step] {
			best := acrossCell(cost, e.costs[corner+steps[after]], tolls[k])
			if other := acrossCell(cost, e.costs[corner+steps[before]], tolls[before]); other < best {
				best = other
			}
			e.offer(corner+step, best)
		}
		e.offer(corner+step+steps[after], cost+float64(math.Sqrt2*tolls[k]))
	}
}

// acrossCell returns the cost at a cell's corner of the best way through one of the two far sides, given the costs at that
// side's ends: the corner beside it, and the corner opposite.
func acrossCell(beside, opposite, toll float64) float64 {
	fall := beside - opposite
	if fall <= 0 || float64(math.Sqrt2*fall) >= toll { // the second case is the way along the diagonal
		return beside + toll
	}
	return beside + math.Sqrt(float64(toll*toll)-float64(fall*fall))
}

// nothingCheaper reports whether the shortest path, which has some cost, is the cheapest too because all cheaper ground and
// all links are too far from its ends to be worth the way there and back.
func (e *estimate) nothingCheaper(m *Mesh, start, end PolyPoint, bends []bend, cost float64) bool {
	length, rate := m.lengthOf(bends), m.cost(start.poly)
	if math.Abs(cost-float64(rate*length)) > worthwhile*cost || m.cost(end.poly) != rate || length > longPath {
		return false
	}
	from, to, reach := start.at.XZ(), end.at.XZ(), cost/rate
	// These are the distances from each end to the nearest cheaper ground.
	fromGap, toGap := reach, reach
	low, high := geom.XZ{X: min(from.X, to.X) - reach, Z: min(from.Z, to.Z) - reach}, geom.XZ{X: max(from.X, to.X) + reach, Z: max(from.Z, to.Z) + reach}
	e.run(m, low, high, func(p *tileMesh) {
		p.eachArea(func(area tile.AreaID, low, high geom.XZ) {
			if m.Area(area).Cost < rate && !m.closed.has(area) {
				fromGap, toGap = min(fromGap, distanceToBox(from, low, high)), min(toGap, distanceToBox(to, low, high))
			}
		})
	})
	for link := range e.links(m) {
		entry, exit := m.ends(m.link(link))
		if m.linkCost(m.link(link)) < rate*pointOf(exit).sub(pointOf(entry)).length() {
			fromGap = min(fromGap, pointOf(entry).float().Sub(from).Length())
		}
	}
	if len(e.linked)+len(m.shortcuts) > 0 { // a link may end anywhere
		return fromGap >= reach
	}
	between := max(0, to.Sub(from).Length()-fromGap-toGap)
	return fromGap+toGap+float64(between*m.least/rate) >= reach
}

func distanceToBox(at, low, high geom.XZ) float64 {
	return geom.XZ{X: max(0, low.X-at.X, at.X-high.X), Z: max(0, low.Z-at.Z, at.Z-high.Z)}.Length()
}
