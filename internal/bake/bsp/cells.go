package bsp

import (
	"errors"
	"math"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/base/unionfind"
)

// cells is the padded tile, triangulated along the overlay's edges. The triangles between those make a cell, which is their
// label in the mesh, and in which the same floors lie over every point.
type cells struct {
	*paddedTile
	mesh cdt.Mesh
	// Cell c has the floors layers[firstLayer[c]:firstLayer[c+1]], lowest first.
	layers     []layer
	firstLayer []int32

	// crossings has, for each half-edge on the overlay, the edges there: edges[first:end]. Its twin has none.
	edges     []edge
	crossings [][2]int32
	// Cell c has the counts windings[firstWinding[c]:firstWinding[c+1]].
	windings     []winding
	firstWinding []int32

	// A node is a floor over one triangle. Half-edge e's triangle has the nodes from firstNode[e], one for each layer.
	firstNode []int32
	// sideOf says which of its nodes' sides each half-edge is.
	sideOf []uint8
	nodes  []node
}

// layer is a floor of a cell.
type layer struct {
	band heightBand
	// useless marks a layer that can have no mesh.
	useless bool
}

type winding struct {
	band  heightBand
	count int32
}

type node struct {
	// edge is one of its triangle's edges.
	edge cdt.Edge
	band heightBand
	// region is the region that it is in, or else removed or unassigned.
	region int32
	// beyond keeps the answers of across, for each side from edge on. They start as unassigned.
	beyond [3]int32
}

const (
	none       = -1
	removed    = -1
	unassigned = -2
)

// errTangled would be a bug in snapRound, which leaves no edge in another's way.
var errTangled = errors.New("the contours of the floors cross")

func (c *cells) build(a *paddedTile, edges []edge) error {
	c.paddedTile, c.edges = a, edges
	m := &c.mesh
	m.Reset(a.side - 2*a.lines[0])
	ends := make([][2]int32, len(edges))
	for i, e := range edges {
		ends[i][0], _ = m.Add(e.from.point())
		ends[i][1], _ = m.Add(e.to.point())
	}
	c.crossings = scratch.Zeroed(c.crossings, m.Edges())
	for first, end := 0, 0; first < len(edges); first = end {
		for end < len(edges) && ends[end] == ends[first] {
			end++
		}
		e, _ := m.Constrain(ends[first][0], ends[first][1])
		if e == cdt.None {
			return errTangled
		}
		c.crossings[e] = [2]int32{int32(first), int32(end)}
	}
	c.label()
	return nil
}

// label finds the cells from the outside in, and carries the winding numbers from one to the next.
func (c *cells) label() {
	m := &c.mesh
	c.layers, c.windings = c.layers[:0], c.windings[:0]
	c.firstLayer, c.firstWinding = append(c.firstLayer[:0], 0), append(c.firstWinding[:0], 0)
	entrances := []cdt.Edge{0}
	for i := 0; i < len(entrances); i++ {
		entrance, cell := entrances[i], int32(len(c.firstLayer)-1)
		if m.Label(entrance) != cdt.Outside {
			continue
		}
		if i > 0 {
			c.cross(entrance)
		}
		c.addLayers(c.windings[c.firstWinding[cell]:])
		c.firstLayer, c.firstWinding = append(c.firstLayer, int32(len(c.layers))), append(c.firstWinding, int32(len(c.windings)))
		for _, e := range m.Fill(entrance, cell) {
			if !e.OnFrame() && m.Label(e.Twin()) == cdt.Outside {
				entrances = append(entrances, e.Twin())
			}
		}
	}
}

// cross appends the winding numbers on the left of a half-edge, from the numbers on its right.
func (c *cells) cross(e cdt.Edge) {
	sign := int32(1)
	listed := c.crossings[e]
	if listed[0] == listed[1] {
		listed, sign = c.crossings[e.Twin()], -1
	}
	from := c.mesh.Label(e.Twin())
	before, changes := c.windings[c.firstWinding[from]:c.firstWinding[from+1]], c.edges[listed[0]:listed[1]]
	for len(before)+len(changes) > 0 {
		var w winding
		if len(changes) == 0 || len(before) > 0 && before[0].band <= changes[0].band {
			w, before = before[0], before[1:]
		} else {
			w.band = changes[0].band
		}
		if len(changes) > 0 && changes[0].band == w.band {
			w.count, changes = w.count+sign*changes[0].weight, changes[1:]
		}
		if w.count != 0 {
			c.windings = append(c.windings, w)
		}
	}
}

// addLayers keeps the highest of floors that are one storey. They overlap by rounding, or lie flush.
func (c *cells) addLayers(windings []winding) {
	start := len(c.layers)
	for _, w := range slices.Backward(windings) {
		if w.count > 0 && (len(c.layers) == start || !c.near(w.band, c.layers[len(c.layers)-1].band)) {
			c.layers = append(c.layers, layer{band: w.band})
		}
	}
	slices.Reverse(c.layers[start:])
}

// layersOf returns the range of the layers over a half-edge's triangle.
func (c *cells) layersOf(e cdt.Edge) (first, end int32) {
	cell := c.mesh.Label(e)
	if cell == cdt.Outside {
		return 0, 0
	}
	return c.firstLayer[cell], c.firstLayer[cell+1]
}

// layerNear returns the highest layer over a half-edge's triangle that is of one storey with a band, or none.
func (c *cells) layerNear(e cdt.Edge, l heightBand) int32 {
	first, end := c.layersOf(e)
	low, above := first, end
	for low < above { // slices.BinarySearchFunc is not inlined, and floods spend much of their time here
		if middle := (low + above) / 2; c.layers[middle].band.number() > l.number()+c.linkBands {
			above = middle
		} else {
			low = middle + 1
		}
	}
	if above > first && c.near(c.layers[above-1].band, l) {
		return above - 1
	}
	return none
}

// beyond returns the layer in which a layer over a half-edge's triangle goes on across that edge, or none.
func (c *cells) beyond(e cdt.Edge, own int32) int32 {
	if c.mesh.Label(e) == c.mesh.Label(e.Twin()) {
		return own
	}
	other := c.layerNear(e.Twin(), c.layers[own].band)
	if other == none || c.layerNear(e, c.layers[other].band) != own || c.layers[other].useless != c.layers[own].useless {
		return none
	}
	return other
}

// connectedFloor is a connected floor.
type connectedFloor struct {
	box rect
	// The widest triangle is where it is safest to ask about the floor.
	widest cdt.Edge
	layer  int32
	width  float64
}

// dropUseless marks the floors that lie in a solid, are too narrow for the agent, or miss the tile.
func (c *cells) dropUseless(enclosed func(at geom.Point, l heightBand) bool) {
	m := &c.mesh
	connectedFloors := make([]connectedFloor, len(c.layers))
	var joined unionfind.Sets
	joined.Reset(len(c.layers))
	// An agent that steps down by half its height can pass a face that was within a step and is then over its head. Its
	// floors lead into solids, so each layer is judged alone.
	alone := c.hasHighSteps()
	for e := range m.Edges() {
		for own, end := c.layersOf(e); own < end && m.Fixed(e) && !alone; own++ {
			if other := c.beyond(e, own); other != none {
				joined.Join(own, other)
			}
		}
	}
	for e := range m.Edges() {
		if first, end := c.layersOf(e); first < end && m.Leads(e) {
			corners := c.triangle(e)
			box, width := rectOf(corners[:]), c.width(e)
			for own := first; own < end; own++ {
				x := &connectedFloors[joined.Root(own)]
				if x.width == 0 {
					x.box = box
				}
				x.box = x.box.union(box)
				if width > x.width {
					x.widest, x.layer, x.width = e, own, width
				}
			}
		}
	}
	for i, x := range connectedFloors {
		if root := joined.Root(int32(i)); root < int32(i) {
			c.layers[i].useless = c.layers[root].useless
		} else {
			c.layers[i].useless = !alone && !c.hasRoom(x.box) || enclosed(c.middle(x.widest).Round(), c.layers[x.layer].band)
		}
	}
}

// hasRoom reports whether a floor with this box may have ground in the tile that is clear of its walls.
func (c *cells) hasRoom(box rect) bool {
	inner := box.grown(-max(0, c.offset()))
	return inner.low.X < inner.high.X && inner.low.Z < inner.high.Z && inner.meets(c.square())
}

func (c *cells) triangle(e cdt.Edge) [3]geom.XZ {
	return [3]geom.XZ{c.mesh.Start(e).XZ(), c.mesh.End(e).XZ(), c.mesh.Start(c.mesh.Prev(e)).XZ()}
}

func (c *cells) middle(e cdt.Edge) geom.XZ {
	t := c.triangle(e)
	return t[0].Add(t[1]).Add(t[2]).Scale(1.0 / 3)
}

// width returns a triangle's height over its longest side.
func (c *cells) width(e cdt.Edge) float64 {
	t := c.triangle(e)
	u, v, w := t[1].Sub(t[0]), t[2].Sub(t[1]), t[0].Sub(t[2])
	return u.Cross(v) / math.Sqrt(max(u.Dot(u), v.Dot(v), w.Dot(w)))
}

// makeNodes is for when the mesh will change no more. Nodes that are useless or not in the tile start as removed.
func (c *cells) makeNodes() {
	m := &c.mesh
	c.firstNode, c.sideOf, c.nodes = scratch.Resize(c.firstNode, m.Edges()), scratch.Resize(c.sideOf, m.Edges()), c.nodes[:0]
	own := c.square().within(rect{c.bounds.Min.XZ(), c.bounds.Max.XZ()})
	for e := range m.Edges() {
		first, end := c.layersOf(e)
		if first == end || !m.Leads(e) {
			continue
		}
		start, middle := int32(len(c.nodes)), c.middle(e)
		c.firstNode[e], c.firstNode[m.Next(e)], c.firstNode[m.Prev(e)] = start, start, start
		c.sideOf[e], c.sideOf[m.Next(e)], c.sideOf[m.Prev(e)] = 0, 1, 2
		for _, l := range c.layers[first:end] {
			n := node{e, l.band, unassigned, [3]int32{unassigned, unassigned, unassigned}}
			if l.useless || l.band.outside() || !own.holds(rect{middle, middle}) {
				n.region = removed
			}
			c.nodes = append(c.nodes, n)
		}
	}
}

// nodeOf returns the node of a layer, which may be none, over a half-edge's triangle.
func (c *cells) nodeOf(e cdt.Edge, layer int32) int32 {
	if layer == none {
		return none
	}
	return c.firstNode[e] + layer - c.firstLayer[c.mesh.Label(e)]
}

// across returns the node in which a node goes on beyond an edge of its triangle, or none.
func (c *cells) across(e cdt.Edge, n int32) int32 {
	known := &c.nodes[n].beyond[c.sideOf[e]]
	if *known == unassigned {
		*known = c.nodeOf(e.Twin(), c.beyond(e, c.firstLayer[c.mesh.Label(e)]+n-c.firstNode[e]))
	}
	return *known
}

// sides returns the half-edges of a node's triangle.
func (c *cells) sides(n int32) [3]cdt.Edge { return c.mesh.Sides(c.nodes[n].edge) }

// rim is a half-edge on the contour of a floor, which is a node or, until there are nodes, a layer.
type rim struct {
	edge  cdt.Edge
	floor int32
}

// nextRim returns the rim that follows one along its contour. across gives the floor beyond an edge, or none.
func (c *cells) nextRim(r rim, across func(e cdt.Edge, floor int32) int32) rim {
	for r.edge = c.mesh.Next(r.edge); ; {
		beyond := across(r.edge, r.floor)
		if beyond == none {
			return r
		}
		r = rim{c.mesh.Around(r.edge), beyond}
	}
}
