package cubes

import (
	"math"
	"math/bits"
	"sync"
)

// A cube's corner is numbered x + 2z + 4y.
var axisBits = [3]uint8{1, 4, 2}

// edge leads from a corner of the cube along an axis.
type edge struct{ corner, axis uint8 }

func edgeBetween(a, b uint8) edge { return edge{a & b, [5]uint8{1: 0, 4: 1, 2: 2}[a^b]} }

// cases has the triangles of marching cubes (Lorensen and Cline, 1987) for each set of solid corners.
//
// The surface meets a face in lines that depend on that face's corners alone, so two cubes always agree. Where solid
// corners lie across a diagonal they are joined, which keeps a slanting layer of voxels free of holes.
var cases = sync.OnceValue(func() (table *[256][][3]edge) {
	table = new([256][][3]edge)
	for solid := range table {
		next := contours(uint8(solid))
		for n := range uint8(24) {
			var loop []edge
			for e := (edge{n / 3, n % 3}); ; {
				after, found := next[e]
				if !found {
					break
				}
				delete(next, e)
				loop, e = append(loop, e), after
			}
			triangles, _ := triangulate(loop)
			table[solid] = append(table[solid], triangles...)
		}
	}
	return table
})

// contours leads from each edge that the surface crosses to the next, counter-clockwise seen from the empty side.
func contours(solid uint8) map[edge]edge {
	next := map[edge]edge{}
	for face := range 6 {
		u, v, base := axisBits[(face/2+1)%3], axisBits[(face/2+2)%3], axisBits[face/2]
		if face%2 == 0 {
			u, v, base = v, u, 0
		}
		corners := [4]uint8{base, base | u, base | u | v, base | v} // counter-clockwise from outside the cube
		isSolid := func(k int) bool { return solid>>corners[k%4]&1 == 1 }
		for k := range corners {
			if !isSolid(k) || isSolid(k+1) {
				continue
			}
			end := k + 1
			for !isSolid(end + 1) {
				end++
			}
			next[edgeBetween(corners[end%4], corners[(end+1)%4])] = edgeBetween(corners[k], corners[(k+1)%4])
		}
	}
	return next
}

// triangulate returns the triangles of a loop whose diagonals are shortest together, and that length.
func triangulate(loop []edge) (best [][3]edge, least float64) {
	if len(loop) < 3 {
		return nil, 0
	}
	least = math.Inf(1)
	for k, last := 1, len(loop)-1; k < last; k++ {
		left, before := triangulate(loop[:k+1])
		right, after := triangulate(loop[k:])
		if k > 1 {
			before += diagonal(loop[0], loop[k])
		}
		if k < last-1 {
			after += diagonal(loop[k], loop[last])
		}
		if before+after < least {
			best, least = append(append(left, right...), [3]edge{loop[0], loop[k], loop[last]}), before+after
		}
	}
	return best, least
}

// diagonal returns the squared distance between the middles of two edges. Within a face it is infinite, since the next
// cube might use the same line, and four triangles would meet there.
func diagonal(a, b edge) float64 {
	along := axisBits[a.axis] | axisBits[b.axis]
	if (a.corner^b.corner)|along != 7 {
		return math.Inf(1)
	}
	return float64(4*bits.OnesCount8((a.corner^b.corner)&^along) + bits.OnesCount8(axisBits[a.axis]^axisBits[b.axis]))
}
