package bsp

import (
	"cmp"
	"math"

	"navwatch/internal/base/geom"
)

// sample is a point that the mesh must pass.
type sample struct {
	at     geom.Point
	band   heightBand
	region int32
}

// sample takes points along the fragments' edges, where alone the ground can bend. Along an edge that no fragment shares, which
// may be that of a step, they lie a little inside, so that the mesh has room to climb.
func (g *ground) sample() {
	f, own := g.floors, g.square().grown(-1)
	g.fragmentSides.reset(len(f.corners))
	for i := range f.fragments {
		p, ring := &f.fragments[i], f.ringOf(&f.fragments[i])
		for k := range ring {
			ring[k] = p.raised(ring[k])
		}
		from := ring[len(ring)-1]
		for _, to := range ring {
			g.fragmentSides.add(side{from, to})
			from = to
		}
	}
	g.samples = g.samples[:0]
	for i := range f.fragments {
		p, ring := &f.fragments[i], f.ringOf(&f.fragments[i])
		if !g.boxes[i].meets(own) || isHairline(ring) {
			continue
		}
		from := ring[len(ring)-1]
		for _, to := range ring {
			if shared := g.fragmentSides.has(side{to, from}); spotOf(from) < spotOf(to) || !shared {
				g.sampleSide(p, from, to, shared)
			}
			from = to
		}
	}
	g.assignSamples()
}

// isHairline reports whether a ring is less than a unit wide. Rounding leaves such parts of a hidden floor between the shadows
// of two faces that cover it, and a sample there would pull the mesh down to that floor.
func isHairline(ring []geom.Point) bool {
	var area, length int64
	for k := 1; k < len(ring); k++ {
		area += geom.Turn(ring[0], ring[k-1], ring[k])
		length = max(length, int64(geom.Abs(ring[k].X-ring[0].X)), int64(geom.Abs(ring[k].Z-ring[0].Z)))
	}
	return geom.Abs(area) <= length
}

func (g *ground) sampleSide(p *fragment, from, to geom.Point, shared bool) {
	const apart, inside = 2 * geom.Voxel, spacing / 4
	start, way := from.XZ(), to.XZ().Sub(from.XZ())
	if !shared {
		if way.Length() < 2*inside {
			return
		}
		along := way.Scale(inside / way.Length())
		start, way = start.Add(along).Add(way.Left().Scale(inside)), way.Sub(along.Scale(2))
	}
	for n, count := 0.0, math.Floor(way.Length()/apart)+1; n <= count; n++ {
		at := start.Add(way.Scale(n / count)).Round()
		if geom.InsideTile(at, g.side) && (shared || holds(g.floors.ringOf(p), at)) {
			g.samples = append(g.samples, sample{at: p.raised(at), band: p.band})
		}
	}
}

// assignSamples sorts the samples first: which triangle is found for a sample on an edge depends on the sample before.
func (g *ground) assignSamples() {
	const strip = 1024 // by strips, so that each is near the last
	side := uint64(g.side)
	g.sorter.sort(g.samples,
		func(s *sample) uint64 { return (uint64(s.at.Z)/strip*side+uint64(s.at.X))*strip + uint64(s.at.Z)%strip },
		func(a, b sample) int {
			if a.at.Y != b.at.Y {
				return cmp.Compare(b.at.Y, a.at.Y)
			}
			return cmp.Compare(a.band, b.band)
		})
	kept := g.samples[:0]
	for _, s := range g.samples {
		if last := len(kept) - 1; last >= 0 && spotOf(kept[last].at) == spotOf(s.at) && g.paddedTile.near(kept[last].band, s.band) {
			continue
		}
		g.latest = g.mesh.LocateFrom(g.latest, s.at)
		if n := g.nodeOf(g.latest, g.layerNear(g.latest, s.band)); n != none && g.nodes[n].region != removed {
			kept = append(kept, sample{s.at, s.band, g.nodes[n].region})
		}
	}
	g.sorter.sort(kept, func(s *sample) uint64 { return uint64(s.region) }, nil)
	g.samples = kept
}
