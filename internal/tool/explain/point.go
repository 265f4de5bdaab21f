package explain

import (
	"context"
	"math"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// explain goes through the causes in the order in which the builder meets them.
func (s *tileContext) explain(ctx context.Context, answer *Answer, p geom.Vec) (err error) {
	surfaces, reach := s.column(p), float64(max(s.Step, s.HeightTolerance))
	floor := s.floorOf(surfaces, p)
	polygon, height := s.meshAt(p, reach)
	if polygon == nil && floor != nil {
		polygon, height = s.meshAt(geom.Vec{p[0], floor.height, p[2]}, reach)
	}
	inside, enclosed := s.solidAround(p)
	switch {
	case polygon != nil:
		return s.explainMesh(ctx, answer, polygon, geom.Vec{p[0], height, p[2]}, floor)
	case floor == nil && s.faceAt(p) >= 0:
		answer.Finding = s.describe(blocker{cause: Slope, triangle: s.faceAt(p), at: p}, p)
	case floor == nil && enclosed:
		answer.Finding = s.insideSolid(inside, p)
	case floor == nil:
		answer.Finding = s.noGeometry(surfaces, p)
	default:
		p[1] = floor.height
		if !s.outOfBounds(answer, s.position(p)) {
			answer.Finding = s.explainFloor(surfaces, *floor, p)
		}
	}
	return nil
}

// faceAt returns one of the input's triangles that a point lies on, or -1. It finds those that a vertical line does not.
func (s *tileContext) faceAt(p geom.Vec) int {
	return slices.IndexFunc(s.input.Triangles, func(t tile.Triangle) bool {
		normal := normalOf(&t)
		normal = normal.Scale(1 / normal.Length())
		on := math.Abs(p.Sub(t.V[0].Vec()).Dot(normal)) <= surface.Flush && s.input.Shows(&t, p.Round())
		for k := 0; k < 3 && on; k++ {
			side := t.V[(k+1)%3].Vec().Sub(t.V[k].Vec())
			on = side.Cross(p.Sub(t.V[k].Vec())).Dot(normal) >= -surface.Flush*side.Length()
		}
		return on
	})
}

// floorOf returns the surface that a point stands for: the nearest from a step above it to the agent's height below,
// or one that lies within a step on top of that. It prefers one that faces up.
func (s *tileContext) floorOf(surfaces []hit, p geom.Vec) (floor *hit) {
	for _, mustFaceUp := range [2]bool{true, false} {
		least := math.Inf(1)
		for i, f := range surfaces {
			rise := f.height - p[1]
			if (f.up || !mustFaceUp) && rise <= float64(s.Step)+surface.Flush && -rise <= float64(s.Height) && math.Abs(rise) <= least {
				floor, least = &surfaces[i], math.Abs(rise)
			}
		}
		if floor != nil {
			break
		}
	}
	if floor == nil {
		return nil
	}
	for i, base := 0, floor.height; i < len(surfaces); i++ {
		if f := &surfaces[i]; f.up && f.height >= base && f.height <= base+float64(s.Step) {
			floor = f
		}
	}
	return floor
}

func (s *tileContext) explainMesh(ctx context.Context, answer *Answer, polygon *tile.Polygon, p geom.Vec, floor *hit) error {
	var under scene.Origin
	if floor != nil {
		under = s.ownerOf(floor.triangle)
	}
	switch {
	case s.isInside(polygon.Island):
		answer.Finding = s.insideSolid(s.roofOver(p), p)
	case s.stitch == nil || !s.stitch.Islands[polygon.Island].Dropped:
		answer.Walkable, answer.Area = true, s.manifest.Areas[polygon.Area].Name
		answer.Finding = s.finding("", under, p, "walkable: %s, on %s", answer.Area, under)
		if area, volume := s.areaAt(p); volume != nil && area == polygon.Area {
			answer.Volume = volume.String()
			answer.Message += "; the area comes from " + answer.Volume
		}
	case s.stitch.Islands[polygon.Island].Unreached:
		answer.Finding = s.finding(Unreached, under, p, `no marker leads to this ground on %s, and keep is "reachable"`, under)
	default:
		size, err := s.islandArea(ctx, s.stitch.Islands[polygon.Island].Component)
		answer.Finding = s.smallIsland(size, under, p)
		return err
	}
	return nil
}

// isInside reports whether a local island is inside a solid. Without a stitch record, its own tile must tell.
func (s *tileContext) isInside(island int32) bool {
	if s.stitch == nil {
		alone := map[geom.Coord]*tile.Tile{s.coord: s.tile}
		return stitch.Inside(func(coord geom.Coord) *tile.Tile { return alone[coord] }, s.coord, island)
	}
	return s.stitch.Islands[island].Inside
}

// islandArea adds up a small component, in square grid units.
func (s *tileContext) islandArea(ctx context.Context, island tile.Component) (area float64, err error) {
	seen := map[geom.Coord]bool{s.coord: true}
	for coords := []geom.Coord{s.coord}; len(coords) > 0; coords = coords[1:] {
		_, placed, err := s.stored(ctx, coords[0])
		if err != nil || placed.Tile == nil {
			return area, err
		}
		belongs := func(polygon int32) bool {
			return placed.Stitch.Islands[placed.Tile.Polygons[polygon].Island].Component == island
		}
		for i := range placed.Tile.Polygons {
			if belongs(int32(i)) {
				area += float64(placed.Tile.DoubleArea(&placed.Tile.Polygons[i])) / 2
			}
		}
		for _, link := range placed.Stitch.PortalSpans {
			portal := &placed.Tile.Portals[link.Portal]
			if beyond := placed.Coord.Beyond(portal.Side); belongs(portal.Polygon) && !seen[beyond] {
				seen[beyond], coords = true, append(coords, beyond)
			}
		}
	}
	return area, nil
}

// explainFloor explains a point of a surface that has no navmesh.
func (s *tileContext) explainFloor(surfaces []hit, floor hit, p geom.Vec) Finding {
	var ceiling *hit
	for i := len(surfaces) - 1; i >= 0 && surfaces[i].height > floor.height+surface.Flush; i-- {
		ceiling = &surfaces[i]
	}
	probe := p
	probe[1] += float64(s.Height) / 2
	if ceiling != nil {
		probe[1] = min(probe[1], (floor.height+ceiling.height)/2)
	}
	if inside, enclosed := s.solidAround(probe); enclosed {
		return s.insideSolid(inside, p)
	}
	if s.input.Triangles[floor.triangle].Flags&tile.Walkable == 0 {
		return s.describe(blocker{cause: Slope, triangle: floor.triangle, at: p}, p)
	}
	if ceiling != nil && ceiling.height-floor.height < float64(s.Height) {
		return s.describe(blocker{cause: Headroom, triangle: ceiling.triangle, size: ceiling.height - floor.height, at: p}, p)
	}
	if area, volume := s.areaAt(p); area == tile.Blocked {
		return s.blocked(volume, s.ownerOf(floor.triangle), p)
	}
	return s.explainEdge(floor, p)
}

// explainEdge explains ground that is only too near to something.
func (s *tileContext) explainEdge(floor hit, p geom.Vec) Finding {
	reach := float64(min(s.agentGrid.Layout.Margin, s.Radius+s.Simplify+2*geom.Voxel))
	near := s.near(p, reach)
	nearest, found := s.nearestBlocker(near, floor, p, reach, s.limits(0))
	if found && geom.DistanceXZ(nearest.at, p) <= float64(s.Radius) {
		return s.describe(nearest, p)
	}
	// Trim at the foot of a wall is no foothold either, but the wall says more, so it came first.
	climbing := s.limits(0)
	climbing.needsFootholds = true
	if h, found := s.nearestBlocker(near, floor, p, float64(s.Radius), climbing); found && h.cause == Foothold {
		return s.describe(h, p)
	}
	if finding, cut := s.nearBounds(p); cut {
		return finding
	}
	for k := range 16 {
		sin, cos := geom.SinCos(360 * float64(k) / 16)
		if area, volume := s.areaAt(p.Add(geom.Vec{cos, 0, sin}.Scale(geom.Voxel / 4))); area == tile.Blocked {
			return s.blocked(volume, s.ownerOf(floor.triangle), p)
		}
	}
	// The bsp method keeps no further from a blocker than this, so one beyond it is not the cause.
	if s.Method == tile.BSP {
		reach = float64(s.Radius + s.Simplify + geom.Voxel/10)
	}
	if found && (s.Method != tile.BSP || geom.DistanceXZ(nearest.at, p) <= reach) {
		return s.describe(nearest, p)
	}
	// The builder measures heights only so finely, so a little less than its limits may have stopped it.
	for _, tolerance := range [...]int32{s.HeightTolerance, s.HeightTolerance + s.Rise, s.HeightTolerance + 3*s.Rise} {
		if h, found := s.nearestBlocker(near, floor, p, reach, s.limits(tolerance)); found {
			return s.describe(h, p)
		}
	}
	return s.tooRough(s.ownerOf(floor.triangle), p)
}

// nearBounds finds a point whose ground the bounds have cut off, though it is within them.
func (s *tileContext) nearBounds(p geom.Vec) (Finding, bool) {
	at, slack := s.position(p), float64(s.Simplify+geom.Voxel)*s.grid.Unit()
	for axis, b := 0, s.manifest.Bounds; b != nil && axis < 3; axis++ {
		for _, limit := range [2]float64{b.Min[axis], b.Max[axis]} {
			if math.Abs(at[axis]-limit) <= slack && s.frame.In(geom.Vec{0, 1, 2})[1] != float64(axis) {
				return s.beyondBounds(axis, at[axis], limit), true
			}
		}
	}
	return Finding{}, false
}

// cutBeside finds the ground that went on from a ledge before a brush took it.
func (s *tileContext) cutBeside(ledge geom.Vec) (brush, lost scene.Origin, cut bool) {
	for k := 0; k < 8 && !cut; k++ {
		sin, cos := geom.SinCos(45 * float64(k))
		brush, lost, cut = s.cutBetween(ledge.Add(geom.Vec{cos, 0, sin}.Scale(4*stride)), ledge[1]-float64(s.Step), ledge[1]+float64(s.Step))
	}
	return brush, lost, cut
}

// cutBetween finds the ground of a source that was over a point, between two heights, before a brush took it.
func (s *tileContext) cutBetween(p geom.Vec, low, high float64) (brush, lost scene.Origin, cut bool) {
	for i := 0; len(s.source.Brushes) > 0 && i < len(s.source.Triangles); i++ {
		t := &s.source.Triangles[i]
		sign, height := csg.Crossing(t, p.Round())
		if sign == 0 || t.Flags&tile.Walkable == 0 || height < low || height > high {
			continue
		}
		// Just under the ground, since a floor that a brush only rests on stays.
		if at := s.clipper.BrushAt(geom.Vec{p[0], height - surface.Flush, p[2]}); at >= 0 && s.source.Brushes[at].Subtract {
			object := s.objectOf(i)
			return s.provenance.Brushes[at], object.Origin(), true
		}
	}
	return brush, lost, false
}
