package csg

import (
	"math"
	"slices"

	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Enclosures returns [tile.Tile.Enclosures] and [tile.Tile.Overlooks] for the tile of the input that was last applied. It
// looks no farther than the margin beyond the tile. Ground under the open sky costs one look at the open faces.
func (c *Clipper) Enclosures(t *tile.Tile, margin int32) ([]tile.Enclosure, []tile.Overlook) {
	s := &c.applied.Settings
	p := prober{c, s, t, min(s.Radius+s.Simplify+3*geom.Voxel/2, margin)}
	roofed := p.roofedIslands()
	if !slices.Contains(roofed, true) {
		return nil, nil
	}
	polygons := make([][]*tile.Polygon, t.Islands)
	for i := range t.Polygons {
		island := t.Polygons[i].Island
		polygons[island] = append(polygons[island], &t.Polygons[i])
	}
	c.indexFaces(0)
	enclosures := make([]tile.Enclosure, t.Islands)
	var overlooks []tile.Overlook
	for island := range t.Islands {
		if !roofed[island] {
			continue
		}
		var ledges []ray
		enclosures[island], ledges = p.enclosureOf(polygons[island])
		for _, lower := range p.islandsUnder(ledges) {
			overlooks = append(overlooks, tile.Overlook{Upper: island, Lower: lower})
		}
	}
	if !slices.ContainsFunc(enclosures, func(e tile.Enclosure) bool { return e.Sealed }) {
		return nil, nil
	}
	return enclosures, overlooks
}

// prober looks around from the ground of a tile. Its rays start at the height of the agent's body.
type prober struct {
	*Clipper
	*tile.Settings
	tile *tile.Tile
	// reach is how far from the boundary its cause can be.
	reach int32
}

func (p prober) raised(ground geom.Vec) geom.Vec {
	ground[1] += float64(surface.SolidProbe(p.Settings))
	return ground
}

func (p prober) middleOf(polygon *tile.Polygon) geom.Vec {
	v, corners := p.tile.Vertices, p.tile.DetailTriangles[polygon.FirstTriangle]
	return p.raised(geom.Mean([]geom.Vec{v[corners[0]].Vec(), v[corners[1]].Vec(), v[corners[2]].Vec()}))
}

// roof is what lies over a point, and over the four beside it.
type roof struct {
	body geom.Vec
	// backs has, for each of the asides, how many more backs than fronts there are. capped is set if one is of a capped shell.
	backs  [5]int
	capped bool
}

// roofedIslands says which islands may be capped or covered, by their first polygons. It needs no index.
func (p prober) roofedIslands() []bool {
	var roofs []roof
	var bodies []geom.Point
	lowest := int32(math.MaxInt32)
	for i := range p.tile.Polygons {
		if polygon := &p.tile.Polygons[i]; int(polygon.Island) == len(roofs) { // islands are numbered as they appear
			body := p.middleOf(polygon)
			roofs, bodies, lowest = append(roofs, roof{body: body}), append(bodies, body.Round()), min(lowest, body.Round().Y)
		}
	}
	around, triangles := surface.NarrowestOpening(p.Settings)/2, p.applied.Triangles
	for i := range triangles {
		if !triangles[i].Flags.HasBack() {
			continue
		}
		v := &triangles[i].V
		top := max(v[0].Y, v[1].Y, v[2].Y)
		if top < lowest {
			continue
		}
		west, east := min(v[0].X, v[1].X, v[2].X)-around, max(v[0].X, v[1].X, v[2].X)+around
		for island, at := range bodies {
			if uint32(at.X-west) <= uint32(east-west) && at.Y <= top && min(v[0].Z, v[1].Z, v[2].Z)-around <= at.Z && at.Z <= max(v[0].Z, v[1].Z, v[2].Z)+around {
				p.addToRoof(&roofs[island], &triangles[i])
			}
		}
	}
	roofed := make([]bool, len(roofs))
	for island := range roofs {
		roofed[island] = roofs[island].capped || slices.Max(roofs[island].backs[:]) > 0
	}
	return roofed
}

func (p prober) addToRoof(r *roof, t *tile.Triangle) {
	for k, aside := range p.asides() {
		at := r.body.Add(aside).Round()
		if sign, height := Crossing(t, at); sign != 0 && height > r.body[1] && p.applied.Shows(t, at) {
			r.backs[k] += sign
			r.capped = r.capped || sign > 0 && t.Flags&tile.Capped != 0
		}
	}
}

// asides returns the offsets of a point and of four around it, of which one is clear of any crack.
func (p prober) asides() [5]geom.Vec {
	half := float64(surface.NarrowestOpening(p.Settings) / 2)
	return [...]geom.Vec{{}, {half, 0, 0}, {-half, 0, 0}, {0, 0, half}, {0, 0, -half}}
}

// enclosureOf judges a local island, with the cheapest tests first. It also returns the ledges of one that is sealed.
func (p prober) enclosureOf(polygons []*tile.Polygon) (tile.Enclosure, []ray) {
	all := func(holds func(*tile.Polygon) bool) bool {
		return !slices.ContainsFunc(polygons, func(polygon *tile.Polygon) bool { return !holds(polygon) })
	}
	if all(p.isCapped) {
		return tile.Enclosure{Sealed: true, Backs: 1}, nil
	}
	var backs int64
	var ledges []ray
	hasNoOpening := func(polygon *tile.Polygon) bool {
		walls, found := p.wallsOf(polygon)
		backs, ledges = backs+walls.Backs, append(ledges, found...)
		return walls.Sealed
	}
	if all(func(polygon *tile.Polygon) bool { return p.isCovered(p.middleOf(polygon)) }) && all(hasNoOpening) && all(p.isAllCovered) {
		return tile.Enclosure{Sealed: true, Ledge: len(ledges) > 0, Backs: backs}, ledges
	}
	return tile.Enclosure{}, nil
}

func (p prober) isCapped(polygon *tile.Polygon) bool { return p.Caps(p.middleOf(polygon)) }

// isAllCovered tries a polygon at the points of a lattice.
func (p prober) isAllCovered(polygon *tile.Polygon) bool {
	v, spacing := p.tile.Vertices, surface.NarrowestOpening(p.Settings)
	for _, corners := range p.tile.TrianglesOf(polygon) {
		ground := tile.Triangle{V: [3]geom.Point{v[corners[0]], v[corners[1]], v[corners[2]]}}
		box := geom.Nowhere.With(ground.V[0]).With(ground.V[1]).With(ground.V[2])
		for z := box.Min.Z / spacing * spacing; z <= box.Max.Z; z += spacing {
			for x := box.Min.X / spacing * spacing; x <= box.Max.X; x += spacing {
				sign, height := Crossing(&ground, geom.Point{X: x, Z: z})
				if sign != 0 && !p.isCovered(p.raised(geom.Vec{float64(x), height, float64(z)})) {
					return false
				}
			}
		}
	}
	return true
}

// isCovered reports whether a point is under the back of a roof, or only under a crack in one.
func (p prober) isCovered(body geom.Vec) bool {
	asides := p.asides()
	return slices.ContainsFunc(asides[:], func(aside geom.Vec) bool { return p.columnAt(body.Add(aside)).backs > 0 })
}

// column is what a vertical line through a point meets.
type column struct {
	// backs is how many more backs than fronts are above the point.
	backs int
	// ceiling and floor are the heights of the nearest faces, or infinite. roof is that of the nearest back above.
	ceiling, roof, floor float64
	// ground is the height of the nearest walkable face below.
	ground float64
}

func (p prober) columnAt(from geom.Vec) column {
	at := from.Round()
	line := geom.GridBox{Min: at, Max: at}
	line.Min.Y, line.Max.Y = math.MinInt32, math.MaxInt32
	c := column{ceiling: math.Inf(1), roof: math.Inf(1), floor: math.Inf(-1), ground: math.Inf(-1)}
	for _, i := range p.index.Meeting(line) {
		t := &p.applied.Triangles[i]
		switch sign, height := Crossing(t, at); {
		case sign == 0 || !p.applied.Shows(t, at):
		case height > from[1]:
			c.ceiling = min(c.ceiling, height)
			if t.Flags.HasBack() {
				c.backs += sign
			}
			if t.Flags.HasBack() && sign > 0 {
				c.roof = min(c.roof, height)
			}
		default:
			c.floor = max(c.floor, height)
			if t.Flags&tile.Walkable != 0 {
				c.ground = max(c.ground, height)
			}
		}
	}
	return c
}

// bound is what ends the ground at a point of its boundary. The first three are that point's vote for a solid.
type bound int64

const (
	front   bound = -1 // or anything else that is no back
	unclear bound = 0
	back    bound = 1
	ledge   bound = 2 // under backs, and over a lower surface
	opening bound = 3
)

func (b bound) isOpen() bool { return b == ledge || b == opening }

// ray is a level probe from the boundary.
type ray struct{ body, heading geom.Vec }

// wallsOf probes outwards from a polygon's walls. It also returns the probes that found a ledge.
func (p prober) wallsOf(polygon *tile.Polygon) (walls tile.Enclosure, ledges []ray) {
	spacing := float64(surface.NarrowestOpening(p.Settings))
	for k := range polygon.Count {
		if polygon.Neighbours[k] != tile.Wall {
			continue
		}
		from, to := p.tile.Vertices[polygon.Corners[k]].Vec(), p.tile.Vertices[polygon.Corners[(k+1)%polygon.Count]].Vec()
		length := to.Sub(from).XZ().Length()
		along, probes := to.Sub(from).Scale(1/length), math.Ceil(length/spacing)
		outward := geom.Vec{-along[2], 0, along[0]}
		for i := range int(probes) {
			body := p.raised(from.Lerp(to, (float64(i)+0.5)/probes))
			// The boundary bulges into a door that is too narrow to pass, and faces its jambs. So openings are sought aslant too.
			for _, slant := range [...]float64{0, 1, -1} {
				heading := outward.Add(geom.Vec{along[0], 0, along[2]}.Scale(slant))
				heading = heading.Scale(1 / heading.Length())
				switch found := p.boundAt(body, heading); {
				case found == opening && p.isWide(body, heading):
					return tile.Enclosure{}, nil
				case found == ledge && p.isWide(body, heading):
					ledges = append(ledges, ray{body, heading})
				case !found.isOpen() && slant == 0:
					walls.Backs += int64(found) * int64(length/probes)
				}
			}
		}
	}
	walls.Sealed = true
	return walls, ledges
}

// isWide reports whether an opening is more than a crack.
func (p prober) isWide(body, heading geom.Vec) bool {
	aside := geom.Vec{heading[2], 0, -heading[0]}.Scale(float64(surface.NarrowestOpening(p.Settings) / 2))
	return p.boundAt(body.Add(aside), heading).isOpen() && p.boundAt(body.Sub(aside), heading).isOpen()
}

// boundAt looks outwards from the boundary, and then up and down.
func (p prober) boundAt(body, outward geom.Vec) bound {
	end := body.Add(outward.Scale(float64(p.reach)))
	switch toFront, toBack := p.nearestFaces(body, end); {
	case toBack < toFront-surface.Flush:
		return back
	case toFront < toBack-surface.Flush:
		return front
	case !math.IsInf(toFront, 1):
		return unclear
	}
	c, feet := p.columnAt(end), body[1]-float64(surface.SolidProbe(p.Settings))
	// A ceiling may be in the way nearer by, and have risen again as fast as ground can.
	isLow := c.ceiling < feet+float64(p.Height+p.HeightTolerance+2*p.Rise)
	isLedge := c.floor < feet-float64(p.Height) || c.floor == c.ground && c.floor < feet-float64(p.Step)
	switch {
	case isLow && c.roof == c.ceiling:
		return back
	case isLow:
		return front
	case c.backs <= 0 || math.IsInf(c.floor, -1):
		return opening
	case isLedge:
		return ledge
	}
	return front
}

// nearestFaces returns how far a line runs before it meets a front, and a back. Either may be infinite.
func (p prober) nearestFaces(from, to geom.Vec) (toFront, toBack float64) {
	toFront, toBack = math.Inf(1), math.Inf(1)
	for _, i := range p.index.Meeting(boxindex.OfLine(from.Round(), to.Round())) {
		t := &p.applied.Triangles[i]
		a, b, c := LeastFirst(t.V[0], t.V[1], t.V[2])
		face := ring{a.Vec(), b.Vec(), c.Vec()}
		normal := face.normal()
		before, after := normal.Dot(from.Sub(face[0])), normal.Dot(to.Sub(face[0]))
		if (before < 0) == (after < 0) {
			continue
		}
		at := from.Lerp(to, before/(before-after))
		if !face.holds(at, normal) || !p.applied.Shows(t, at.Round()) {
			continue
		}
		if distance := at.Sub(from).Length(); before < 0 && t.Flags.HasBack() {
			toBack = min(toBack, distance)
		} else {
			toFront = min(toFront, distance)
		}
	}
	return toFront, toBack
}
