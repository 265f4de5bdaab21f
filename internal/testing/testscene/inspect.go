package testscene

import "navwatch/internal/base/geom"

// Inspection says how well triangles bound a solid, once equal positions are welded.
type Inspection struct {
	// Closed is set if each edge is used equally often in both directions, and no triangle is a line.
	Closed bool
	// Manifold is set if, besides, the triangles at each vertex form one fan.
	Manifold bool
	// Volume is negative if they face inward.
	Volume float64
}

// Inspect examines triangles.
func Inspect(triangles [][3]geom.Vec) Inspection {
	result := Inspection{Closed: true, Manifold: true}
	numbers := map[geom.Vec]int{}
	uses, tips := map[[2]int]int{}, map[[2]int]int{}
	var spokes [][]int
	for _, t := range triangles {
		normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
		result.Volume += normal.Dot(t[0].Sub(triangles[0][0])) / 6
		result.Closed = result.Closed && normal != geom.Vec{}
		var c [3]int
		for k, v := range t {
			if _, known := numbers[v]; !known {
				numbers[v], spokes = len(spokes), append(spokes, nil)
			}
			c[k] = numbers[v]
		}
		for k, from := range c {
			edge := [2]int{from, c[(k+1)%3]}
			uses[edge], tips[edge], spokes[from] = uses[edge]+1, c[(k+2)%3], append(spokes[from], edge[1])
		}
	}
	for edge, count := range uses {
		result.Closed = result.Closed && uses[[2]int{edge[1], edge[0]}] == count
		result.Manifold = result.Manifold && count == 1
	}
	result.Manifold = result.Manifold && result.Closed
	for hub := 0; hub < len(spokes) && result.Manifold; hub++ {
		first, length := spokes[hub][0], 1
		for at := tips[[2]int{hub, first}]; at != first; at = tips[[2]int{hub, at}] {
			length++
		}
		result.Manifold = length == len(spokes[hub])
	}
	return result
}
