package bsp

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
)

// ground gives the floors' heights, and implements polygonize.Ground for one region at a time. An anchor is a node.
type ground struct {
	*cells
	floors *floors
	// fragments files the floors' fragments, and boxes has the box of each.
	fragments buckets
	boxes     []rect
	// samples are by region. near files the samples of the region in hand, and own has them in its order.
	samples       []sample
	sorter        sorter[sample]
	fragmentSides sideSet
	region        int32
	own           []geom.Point
	near          buckets
	// latest is an edge near the last point that was looked for.
	latest cdt.Edge
}

func (g *ground) index(f *floors, c *cells) {
	g.floors, g.cells, g.latest, g.boxes = f, c, 0, g.boxes[:0]
	g.fragments.reset(f.box(), len(f.fragments))
	var outline []geom.XZ
	for i := range f.fragments {
		outline = outline[:0]
		for _, p := range f.ringOf(&f.fragments[i]) {
			outline = append(outline, p.XZ())
		}
		g.boxes = append(g.boxes, rectOf(outline))
		g.fragments.addRing(i, outline, 3*weldDistance)
	}
	g.fragments.finish()
}

// height returns the height of the top floor over a point, on the storey of a band. In a crack or a closed hole it is the nearest floor's.
func (g *ground) height(x, z int32, l heightBand) int32 { return g.heightWithin(x, z, l, g.linkBands) }

// innerHeight is height for a point that no other tile shares. Two storeys may end at one floor that is a high step from
// each. If erosion does not part them from it, each must keep its own height there, or they would share an edge.
func (g *ground) innerHeight(x, z int32, l heightBand) int32 {
	if g.hasHighSteps() && g.offset() <= 0 {
		return g.heightWithin(x, z, l, 0)
	}
	return g.height(x, z, l)
}

// heightWithin looks only at the floors that are within so many bands of one.
func (g *ground) heightWithin(x, z int32, l heightBand, bands int32) int32 {
	at, height, found := geom.Point{X: x, Z: z}, 0.0, false
	listed, boxes := g.fragments.at(at.XZ()), g.boxes
	for _, i := range listed {
		if !boxes[i].holds(rect{at.XZ(), at.XZ()}) {
			continue
		}
		if p := &g.floors.fragments[i]; p.band.isWithin(bands, l) && holds(g.floors.ringOf(p), at) {
			if y := p.heightAt(at.XZ()); !found || y > height {
				height, found = y, true
			}
		}
	}
	if !found {
		height = g.heightBeside(at.XZ(), l, bands)
	}
	return min(max(int32(math.Floor(height+0.5)), g.bounds.Min.Y), g.bounds.Max.Y)
}

// heightBeside returns the height of the fragment whose edge is nearest to a point, and the highest of several.
func (g *ground) heightBeside(at geom.XZ, l heightBand, bands int32) float64 {
	least, height := math.Inf(1), float64(l.number()+1)*g.bandHeight
	look := func(first, last int32) {
		for _, i := range g.fragments.in(first, last) {
			p := &g.floors.fragments[i]
			for k, ring := 0, g.floors.ringOf(p); k < len(ring) && p.band.isWithin(bands, l); k++ {
				if gap := squaredGap(at, ring[k].XZ(), ring[(k+1)%len(ring)].XZ()); gap < least || gap == least && p.heightAt(at) > height {
					least, height = gap, p.heightAt(at)
				}
			}
		}
	}
	if g.fragments.inRect(rect{at, at}, look); least > 9*weldDistance*weldDistance {
		g.fragments.inRect(rect{at, at}.grown(float64(g.longestHole())), look)
	}
	return height
}

// holds is false for a ring that rounding has closed up, which would hold a whole line.
func holds(ring []geom.Point, at geom.Point) bool {
	last, area := &ring[len(ring)-1], int64(0)
	fromX, fromZ := int64(last.X-at.X), int64(last.Z-at.Z)
	for i := range ring {
		toX, toZ := int64(ring[i].X-at.X), int64(ring[i].Z-at.Z)
		turn := fromZ*toX - fromX*toZ
		if turn < 0 {
			return false
		}
		fromX, fromZ, area = toX, toZ, area+turn
	}
	return area > 0
}

// set turns to a region, and reports whether it is level.
func (g *ground) set(region int32, contour []polygonize.ContourPoint) bool {
	byRegion := func(s sample, region int32) int { return cmp.Compare(s.region, region) }
	first, _ := slices.BinarySearchFunc(g.samples, region, byRegion)
	end, _ := slices.BinarySearchFunc(g.samples, region+1, byRegion)
	own, box := g.samples[first:end], geom.Nowhere
	for i := range contour {
		box = box.With(contour[i].At)
	}
	g.near.reset(rect{box.Min.XZ(), box.Max.XZ()}, len(own)/2)
	for i, s := range own {
		box = box.With(s.at)
		g.near.addPoint(i, s.at.XZ())
	}
	g.near.finish()
	g.region, g.own = region, g.own[:0]
	for _, i := range g.near.items {
		g.own = append(g.own, own[i].at)
	}
	return box.Max.Y-box.Min.Y <= heightTolerance
}

// Clear implements polygonize.Ground. The contour is as sharp as the ground, so no corner needs drawing out.
func (g *ground) Clear(_, _, _, beyond int32) bool { return beyond <= 1 }

// Locate implements polygonize.Ground by spreading out from the point until it meets the region.
func (g *ground) Locate(x, z int32) int32 {
	m := &g.mesh
	g.latest = m.LocateFrom(g.latest, geom.Point{X: x, Z: z})
	seen := map[cdt.Edge]bool{}
	for queue := []cdt.Edge{g.latest}; ; queue = queue[1:] {
		e := queue[0]
		for layer, end := g.layersOf(e); layer < end; layer++ {
			if n := g.nodeOf(e, layer); g.nodes[n].region == g.region {
				return n
			}
		}
		for range 3 {
			if e = m.Next(e); !e.OnFrame() && !seen[e] {
				seen[e], queue = true, append(queue, e.Twin())
			}
		}
	}
}

// HeightAt implements polygonize.Ground by walking from the anchor towards the point, which keeps to the storey.
func (g *ground) HeightAt(anchor, x, z int32) (y, nearest int32) {
	const mostSteps = 256 // among constraints, such a walk can go round in a circle
	m, at := &g.mesh, geom.Point{X: x, Z: z}
	for steps, moved := uint(0), true; moved && steps < mostSteps; steps++ {
		moved = false
		for _, e := range m.Sides(g.sides(anchor)[steps%3]) {
			if geom.Turn(m.Start(e), m.End(e), at) < 0 && g.across(e, anchor) != none {
				anchor, moved = g.across(e, anchor), true
				break
			}
		}
	}
	return g.innerHeight(x, z, g.nodes[anchor].band), anchor
}

// Farthest implements polygonize.Ground with the region's samples.
func (g *ground) Farthest(t *[3]geom.Point, inset *[3]int32) (at geom.Point, distance int32) {
	a, b, c := t[0], t[1], t[2]
	var least [3]int64
	for k, p := range t {
		q := t[(k+1)%3]
		least[k] = int64(inset[k]) * int64(max(geom.Abs(q.X-p.X), geom.Abs(q.Z-p.Z)))
	}
	area, worst := float64(geom.Turn(a, b, c)), 0.0
	ab, bc, ca := lineOf(a, b), lineOf(b, c), lineOf(c, a)
	g.near.inRect(rectBetween(a, b).with(c.XZ()), func(first, last int32) {
		start, end := g.near.first[first], g.near.first[last+1]
		for _, p := range g.own[start:end] {
			if ab.turn(p) < least[0] || ca.turn(p) < least[2] || bc.turn(p) < least[1] {
				continue
			}
			forC, forB := ab.turn(p), ca.turn(p)
			plane := (float64(float64(forB)*float64(b.Y-a.Y)) + float64(float64(forC)*float64(c.Y-a.Y))) / area
			if gap := math.Abs(float64(p.Y-a.Y) - plane); gap > worst {
				at, worst = p, gap
			}
		}
	})
	return at, int32(min(worst, math.MaxInt32))
}
