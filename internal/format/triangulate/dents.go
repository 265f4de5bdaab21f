package triangulate

import (
	"cmp"
	"slices"

	"navwatch/internal/base/scratch"
)

// leafSize is the most dents that are searched one by one.
const leafSize = 16

// dentTree is a k-d tree. Node 1 has all the corners, and nodes 2n and 2n+1 have the halves of node n.
type dentTree struct {
	corners []*corner
	boxes   []box
	// visits counts the nodes that searches have visited, as a measure of their cost.
	visits int
}

type box struct{ lowU, lowV, highU, highV float64 }

func boxAround(corners ...*corner) box {
	b := box{corners[0].u, corners[0].v, corners[0].u, corners[0].v}
	for _, c := range corners[1:] {
		b = box{min(b.lowU, c.u), min(b.lowV, c.v), max(b.highU, c.u), max(b.highV, c.v)}
	}
	return b
}

func (b box) meets(other box) bool {
	return b.lowU <= other.highU && b.highU >= other.lowU && b.lowV <= other.highV && b.highV >= other.lowV
}

// greatestTurn returns the greatest turn from a line to any point of the box.
func (b box) greatestTurn(from, to *corner) float64 {
	leftmost := corner{u: b.highU, v: b.lowV}
	if to.v > from.v {
		leftmost.u = b.lowU
	}
	if to.u > from.u {
		leftmost.v = b.highV
	}
	return turn(from, to, &leftmost)
}

func (t *dentTree) build(corners []*corner) {
	t.corners, t.boxes = corners, scratch.Resize(t.boxes, 4*(len(corners)/leafSize+1))
	t.split(1, corners)
}

func (t *dentTree) split(node int, corners []*corner) {
	b := boxAround(corners...)
	t.boxes[node] = b
	if len(corners) <= leafSize {
		return
	}
	if b.highU-b.lowU > b.highV-b.lowV {
		slices.SortFunc(corners, func(p, q *corner) int { return cmp.Compare(p.u, q.u) })
	} else {
		slices.SortFunc(corners, func(p, q *corner) int { return cmp.Compare(p.v, q.v) })
	}
	t.split(2*node, corners[:len(corners)/2])
	t.split(2*node+1, corners[len(corners)/2:])
}

// triangle is a possible ear, whose diagonal runs from c to a.
type triangle struct {
	a, b, c *corner
	box     box
	// rounding bounds the turn of a corner that lies on the diagonal as the file's decimals have it, but not in binary.
	rounding float64
}

// within returns a dent at which the boundary enters a triangle, or nil. The boundary may pass through the triangle's
// own corners again, as it does at the ends of the bridge to a hole.
func (t *dentTree) within(a, b, c *corner) *corner {
	du, dv := a.u-c.u, a.v-c.v
	ear := triangle{a, b, c, boxAround(a, b, c), float64(1e-9 * (float64(du*du) + float64(dv*dv)))}
	slack := float64(1e-6 * (ear.box.highU - ear.box.lowU)) // for a dent that is within rounding of a level diagonal
	ear.box.lowV, ear.box.highV = ear.box.lowV-slack, ear.box.highV+slack
	return t.search(1, t.corners, &ear)
}

func (t *dentTree) search(node int, corners []*corner, ear *triangle) *corner {
	t.visits++
	if !ear.reaches(t.boxes[node]) {
		return nil
	}
	if half := len(corners) / 2; len(corners) > leafSize {
		if dent := t.search(2*node, corners[:half], ear); dent != nil {
			return dent
		}
		return t.search(2*node+1, corners[half:], ear)
	}
	for _, d := range corners {
		if !d.clipped && ear.reaches(box{d.u, d.v, d.u, d.v}) && !d.at(ear.a) && !d.at(ear.b) && !d.at(ear.c) {
			return d
		}
	}
	return nil
}

func (t *triangle) reaches(b box) bool {
	return b.meets(t.box) && b.greatestTurn(t.c, t.a) >= -t.rounding && b.greatestTurn(t.a, t.b) >= 0 && b.greatestTurn(t.b, t.c) >= 0
}
