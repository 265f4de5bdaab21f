package exact

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/cdt"
	"navwatch/internal/geom"
	"navwatch/internal/polygonize"
)

// ground gives the floors' heights, and implements polygonize.Ground for one sheet at a time. An anchor is a node.
type ground struct {
	*cells
	floors *floors
	pieces buckets
	// samples are the points that the mesh must pass, by sheet. near files those of the sheet in hand.
	samples []sample
	sheet   int32
	own     []sample
	near    buckets
	// latest is an edge near the last point that was looked for.
	latest cdt.Edge
}

type sample struct {
	at    geom.Point
	level level
	sheet int32
}

func (g *ground) index(f *floors, c *cells) {
	g.floors, g.cells, g.latest = f, c, 0
	g.pieces.reset(rect{high: vec{float64(c.side), float64(c.side)}}, len(f.pieces))
	for i := range f.pieces {
		box := geom.Nowhere
		for _, p := range f.ringOf(&f.pieces[i]) {
			box = box.With(p)
		}
		g.pieces.addRect(i, rect{planOf(box.Min), planOf(box.Max)}.grown(3*weldDistance))
	}
	g.pieces.finish()
}

// height returns that of the top floor over a point, on the storey of a level. In a crack it is the nearest floor's.
func (g *ground) height(x, z int32, l level) int32 {
	at, least, height := geom.Point{X: x, Z: z}, math.Inf(1), float64(l.band()+1)*g.bandHeight
	for _, exactly := range [2]bool{true, false} {
		for _, i := range g.pieces.at(planOf(at)) {
			p := &g.floors.pieces[i]
			if !g.area.near(p.level, l) {
				continue
			}
			gap, ring := 0.0, g.floors.ringOf(p)
			if !exactly {
				gap = squaredGapTo(ring, at)
			} else if !holds(ring, at) {
				continue
			}
			if y := p.heightAt(planOf(at)); gap < least || gap == least && y > height {
				least, height = gap, y
			}
		}
		if least == 0 {
			break
		}
	}
	return min(max(int32(math.Floor(height+0.5)), g.bounds.Min.Y), g.bounds.Max.Y)
}

// holds is false for a ring that rounding has closed up, which would hold a whole line.
func holds(ring []geom.Point, at geom.Point) (inside bool) {
	for k, p := range ring {
		turn := geom.Turn(ring[(k+len(ring)-1)%len(ring)], p, at)
		if inside = inside || turn > 0; turn < 0 {
			return false
		}
	}
	return inside
}

func squaredGapTo(ring []geom.Point, at geom.Point) float64 {
	least := math.Inf(1)
	for k, p := range ring {
		least = min(least, planOf(at).squaredGap(planOf(p), planOf(ring[(k+1)%len(ring)])))
	}
	return least
}

// sample takes points along the pieces' edges, where alone the ground can bend. Along an edge that no piece shares, which
// may be that of a step, they lie a little inside, so that the mesh has room to climb.
func (g *ground) sample() {
	const apart, inside = 2 * geom.Voxel, spacing / 4
	type side struct{ from, to geom.Point }
	f := g.floors
	raised := func(p *piece, at geom.Point) geom.Point {
		at.Y = int32(math.Floor(p.heightAt(planOf(at)) + 0.5))
		return at
	}
	sides := make(map[side]bool, len(f.corners))
	for i := range f.pieces {
		p, ring := &f.pieces[i], f.ringOf(&f.pieces[i])
		for k := range ring {
			ring[k] = raised(p, ring[k])
		}
		for k := range ring {
			sides[side{ring[k], ring[(k+1)%len(ring)]}] = true
		}
	}
	g.samples = g.samples[:0]
	for i := range f.pieces {
		p, ring := &f.pieces[i], f.ringOf(&f.pieces[i])
		for k, from := range ring {
			to := ring[(k+1)%len(ring)]
			start, way, shared := planOf(from), planOf(to).sub(planOf(from)), sides[side{to, from}]
			if shared && spotOf(from) > spotOf(to) || spotOf(from) == spotOf(to) || !shared && way.length() < 2*inside {
				continue
			}
			if !shared {
				along := way.scale(inside / way.length())
				start, way = start.add(along).add(way.left().scale(inside)), way.sub(along.scale(2))
			}
			for n, count := 0.0, math.Floor(way.length()/apart)+1; n <= count; n++ {
				if at := start.add(way.scale(n / count)).round(); shared || holds(ring, at) {
					g.addSample(raised(p, at), p.level)
				}
			}
		}
	}
	g.assignSamples()
}

// assignSamples sorts them first: which triangle is found for one on an edge depends on the one before.
func (g *ground) assignSamples() {
	rank := func(p geom.Point) uint64 { // in strips, so that each is near the last
		return uint64(p.Z>>10)<<40 | uint64(p.X)<<10 | uint64(p.Z&1023)
	}
	slices.SortFunc(g.samples, func(a, b sample) int {
		if a.at.X != b.at.X || a.at.Z != b.at.Z {
			return cmp.Compare(rank(a.at), rank(b.at))
		}
		return cmp.Or(cmp.Compare(b.at.Y, a.at.Y), cmp.Compare(a.level, b.level))
	})
	kept := g.samples[:0]
	for _, s := range g.samples {
		if last := len(kept) - 1; last >= 0 && rank(kept[last].at) == rank(s.at) && g.area.near(kept[last].level, s.level) {
			continue
		}
		g.latest = g.mesh.LocateFrom(g.latest, s.at)
		if n := g.nodeOf(g.latest, g.layerNear(g.latest, s.level)); n != none && g.nodes[n].sheet != removed {
			kept = append(kept, sample{s.at, s.level, g.nodes[n].sheet})
		}
	}
	slices.SortStableFunc(kept, func(a, b sample) int { return cmp.Compare(a.sheet, b.sheet) })
	g.samples = kept
}

func (g *ground) addSample(at geom.Point, l level) {
	if min(at.X, at.Z) <= 0 || max(at.X, at.Z) >= g.side {
		return
	}
	g.samples = append(g.samples, sample{at: at, level: l})
}

// set turns to a sheet, and reports whether it is level.
func (g *ground) set(sheet int32, outline []polygonize.OutlinePoint) bool {
	first, _ := slices.BinarySearchFunc(g.samples, sheet, func(s sample, sheet int32) int { return cmp.Compare(s.sheet, sheet) })
	end, _ := slices.BinarySearchFunc(g.samples, sheet+1, func(s sample, sheet int32) int { return cmp.Compare(s.sheet, sheet) })
	g.sheet, g.own = sheet, g.samples[first:end]
	box := geom.Nowhere
	for i := range outline {
		box = box.With(outline[i].At)
	}
	g.near.reset(rect{planOf(box.Min), planOf(box.Max)}, len(g.own)/2)
	for i, s := range g.own {
		box = box.With(s.at)
		g.near.addRect(i, rect{planOf(s.at), planOf(s.at)})
	}
	g.near.finish()
	return box.Max.Y-box.Min.Y <= heightTolerance
}

// Clear implements polygonize.Ground. The outline is as sharp as the ground, so no corner needs drawing out.
func (g *ground) Clear(_, _, _, beyond int32) bool { return beyond <= 1 }

// Locate implements polygonize.Ground by spreading out from the point until it meets the sheet.
func (g *ground) Locate(x, z int32) int32 {
	m := &g.mesh
	g.latest = m.LocateFrom(g.latest, geom.Point{X: x, Z: z})
	var seen map[cdt.Edge]bool
	for queue := []cdt.Edge{g.latest}; ; queue = queue[1:] {
		e := queue[0]
		for layer, end := g.layersOf(e); layer < end; layer++ {
			if n := g.nodeOf(e, layer); g.nodes[n].sheet == g.sheet {
				return n
			}
		}
		if seen == nil {
			seen = map[cdt.Edge]bool{}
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
	for steps, moved := 0, true; moved && steps < mostSteps; steps++ {
		moved = false
		for k, sides := 0, g.sides(anchor); k < 3 && !moved; k++ {
			if e := sides[(k+steps)%3]; geom.Turn(m.Start(e), m.Start(e.Twin()), at) < 0 && g.across(e, anchor) != none {
				anchor, moved = g.across(e, anchor), true
			}
		}
	}
	return g.height(x, z, g.nodes[anchor].level), anchor
}

// Farthest implements polygonize.Ground with the sheet's samples.
func (g *ground) Farthest(t *[3]geom.Point, inset *[3]int32) (at geom.Point, distance int32) {
	a, b, c := t[0], t[1], t[2]
	var least [3]int64
	for k, p := range t {
		q := t[(k+1)%3]
		least[k] = int64(inset[k]) * int64(max(abs(q.X-p.X), abs(q.Z-p.Z)))
	}
	area, worst := float64(geom.Turn(a, b, c)), 0.0
	g.near.inRect(rectOf([]vec{planOf(a), planOf(b), planOf(c)}), func(first, last int32) {
		for _, i := range g.near.in(first, last) {
			p := g.own[i].at
			forC, forB := geom.Turn(a, b, p), geom.Turn(c, a, p)
			if forC < least[0] || forB < least[2] || geom.Turn(b, c, p) < least[1] {
				continue
			}
			plane := (float64(float64(forB)*float64(b.Y-a.Y)) + float64(float64(forC)*float64(c.Y-a.Y))) / area
			if gap := math.Abs(float64(p.Y-a.Y) - plane); gap > worst {
				at, worst = p, gap
			}
		}
	})
	return at, int32(min(worst, math.MaxInt32))
}
