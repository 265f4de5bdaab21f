package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"navwatch/internal/bake"
	"navwatch/internal/bake/areas"
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/infill"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// tileContext is one tile as the builder sees it. Its positions are in grid units from the tile's corner.
type tileContext struct {
	*request
	tile.Settings
	coord geom.Coord
	// source is the tile's input before its brushes are applied, and input is the same after, with floor over its gaps
	// and steps from the triangle firstFill on.
	source     tile.Input
	input      *tile.Input
	firstFill  int
	filler     infill.Filler
	provenance tracker.Provenance
	clipper    csg.Clipper
	tile       *tile.Tile
	// stitch is nil unless the store has this very tile.
	stitch *tile.Stitch
	// footing remembers the answers of hasFooting.
	footing map[footingKey]bool
	// bins is nil until a way is sought through the tile.
	bins [][]int
}

// contextAt returns the tile context of a point in grid units from the origin, and the point in its terms.
func (q *request) contextAt(ctx context.Context, at geom.Vec) (*tileContext, geom.Vec, error) {
	at = at.Round().Vec()
	side := float64(q.grid.TileUnits())
	coord := geom.Coord{I: int32(math.Floor(at[0] / side)), J: int32(math.Floor(at[2] / side))}
	if q.contexts[coord] == nil {
		s := &tileContext{request: q, coord: coord, footing: map[footingKey]bool{}}
		if err := s.load(ctx); err != nil {
			return nil, at, err
		}
		q.contexts[coord] = s
	}
	return q.contexts[coord], at.Sub(q.contexts[coord].corner()), nil
}

func (s *tileContext) corner() geom.Vec { return s.grid.Global(s.coord, geom.Point{}).Vec() }

func (s *tileContext) load(ctx context.Context) error {
	if err := s.level.Load(ctx, s.agentGrid, []geom.Coord{s.coord}, 0); err != nil {
		return err
	}
	s.provenance = s.agentGrid.Trace(&s.source, s.coord)
	s.clipper.Apply(&s.source, s.agentGrid.Layout.Margin)
	s.Settings, s.input = s.source.Settings, s.clipper.AddBarriers()
	s.firstFill = len(s.input.Triangles)
	s.input = s.filler.Apply(s.input, s.agentGrid.Layout.Margin-infill.Reach(&s.Settings))
	key, _ := s.agentGrid.Key(s.coord)
	stored, placed, err := s.stored(ctx, s.coord)
	switch {
	case err != nil:
		return err
	case stored != key:
		s.tile, err = new(bake.Builder).Build(&s.source)
	case placed.Tile == nil:
		s.tile, s.stitch = &tile.Tile{}, &tile.Stitch{}
	default:
		s.tile, s.stitch = placed.Tile, placed.Stitch
	}
	return err
}

// stored returns the key of the store's tile, and the tile if it has polygons. Both are zero if there is none.
func (q *request) stored(ctx context.Context, coord geom.Coord) (key tile.Key, placed tile.Placed, err error) {
	found, err := store.Get(ctx, q.manifest.Store, func(r *store.Reader) (*store.Stored, error) { return r.Tile(q.agent.Name, coord) })
	if problems := diag.All(err); err != nil && slices.Contains([]string{"store_missing", "store_older", "unknown_agent"}, problems[0].Code) {
		err = nil
	}
	if found != nil && err == nil {
		key = found.Key
		placed, err = found.Decode()
	}
	return key, placed, err
}

// hit is where a vertical line meets one of the input's triangles.
type hit struct {
	triangle int
	height   float64
	// up is set if it faces up, or is ground whichever way it faces.
	up bool
}

// column returns the surfaces over and under a point, lowest first. Of two that are level, ground comes last.
func (s *tileContext) column(p geom.Vec) []hit { return s.columnOf(s.near(p, 1), p) }

// columnOf is column among some of the input's triangles.
func (s *tileContext) columnOf(triangles []int, p geom.Vec) (surfaces []hit) {
	at := p.Round()
	for _, i := range triangles {
		t := &s.input.Triangles[i]
		if sign, height := csg.Crossing(t, at); sign != 0 && s.input.Shows(t, at) {
			surfaces = append(surfaces, hit{i, height, sign > 0 || t.Flags&tile.Walkable != 0})
		}
	}
	rank := func(a hit) float64 { return a.height + float64(s.input.Triangles[a.triangle].Flags&tile.Walkable)/2 }
	slices.SortStableFunc(surfaces, func(a, b hit) int { return cmp.Compare(rank(a), rank(b)) })
	return surfaces
}

// meshAt returns the tile's polygon that is nearest in height to a point, within reach, and its height there.
func (s *tileContext) meshAt(p geom.Vec, reach float64) (found *tile.Polygon, height float64) {
	at, v := p.Round(), s.tile.Vertices
	for i := range s.tile.Polygons {
		for _, t := range s.tile.TrianglesOf(&s.tile.Polygons[i]) {
			a, b, c := v[t[0]], v[t[1]], v[t[2]]
			forA, forB, forC := geom.Turn(b, c, at), geom.Turn(c, a, at), geom.Turn(a, b, at)
			y := (float64(forA)*float64(a.Y) + float64(forB)*float64(b.Y) + float64(forC)*float64(c.Y)) / float64(forA+forB+forC)
			if min(forA, forB, forC) >= 0 && math.Abs(y-p[1]) <= reach {
				found, height, reach = &s.tile.Polygons[i], y, math.Abs(y-p[1])
			}
		}
	}
	return found, height
}

// sourceOf returns the object that one of the input's triangles came from, and its place among the source input's triangles. That is
// nil for a brush.
func (s *tileContext) sourceOf(triangle int) (*tracker.Contribution, int) {
	index, fromBrush := s.clipper.Origin(s.unfilled(triangle))
	if fromBrush {
		return nil, index
	}
	return s.objectOf(index), index
}

// unfilled returns a triangle itself, or, for floor over a gap or a step, the nearest of the level's own ground.
func (s *tileContext) unfilled(triangle int) int {
	if triangle < s.firstFill {
		return triangle
	}
	corner, least := s.input.Triangles[triangle].V[0].Vec(), math.Inf(1)
	for i, t := range s.input.Triangles[:s.firstFill] {
		for k := 0; k < 3 && t.Flags&tile.Walkable != 0; k++ {
			side, off := t.V[(k+1)%3].Vec().Sub(t.V[k].Vec()), corner.Sub(t.V[k].Vec())
			share := max(0, min(1, off.Dot(side)/max(1, side.Dot(side))))
			if distance := off.Sub(side.Scale(share)).Length(); distance < least {
				triangle, least = i, distance
			}
		}
	}
	return triangle
}

// objectOf returns the object that a triangle of the source input came from.
func (s *tileContext) objectOf(index int) *tracker.Contribution {
	objects := s.provenance.Objects
	return &objects[slices.IndexFunc(objects, func(c tracker.Contribution) bool { return c.End > index })]
}

func (s *tileContext) ownerOf(triangle int) scene.Origin {
	object, index := s.sourceOf(triangle)
	if object == nil {
		return s.provenance.Brushes[index]
	}
	return object.Origin()
}

// solidAround returns what a point is inside, if anything.
func (s *tileContext) solidAround(p geom.Vec) (scene.Origin, bool) {
	if !s.clipper.Encloses(p) && !s.clipper.Caps(p) {
		return scene.Origin{}, false
	}
	if brush := s.clipper.BrushAt(p); brush >= 0 {
		return s.provenance.Brushes[brush], true
	}
	// The parts of one shell may be several objects, so it is the one whose face the ray first leaves through.
	var inside scene.Origin
	first, lowest := 0, math.Inf(1)
	for _, object := range s.provenance.Objects {
		depth, exit := 0, math.Inf(1)
		for _, t := range s.source.Triangles[first:object.End] {
			if sign, height := csg.Crossing(&t, p.Round()); t.Flags&tile.Closed != 0 && sign != 0 && height > p[1] {
				depth, exit = depth+sign, min(exit, height)
			}
		}
		first = object.End
		if depth > 0 && exit < lowest {
			inside, lowest = object.Origin(), exit
		}
	}
	return inside, true
}

// roofOver returns the object whose back is nearest over a point.
func (s *tileContext) roofOver(p geom.Vec) scene.Origin {
	for _, h := range s.column(p) {
		if h.up && h.height > p[1]+float64(s.Step) && s.input.Triangles[h.triangle].Flags.HasBack() {
			return s.ownerOf(h.triangle)
		}
	}
	return scene.Origin{}
}

// areaAt returns the area at a point of the ground, and the volume that gives it, or nil.
func (s *tileContext) areaAt(p geom.Vec) (tile.AreaID, *scene.Origin) {
	var m areas.Map
	m.Set(s.input)
	area, volume := m.Cause(p.Round())
	if volume < 0 {
		return area, nil
	}
	return area, &s.provenance.Volumes[volume]
}

// degrees returns the slope of one of the input's triangles, which is over 90 if it faces down.
func (s *tileContext) degrees(triangle int) float64 {
	normal := normalOf(&s.input.Triangles[triangle])
	return math.Atan2(math.Hypot(normal[0], normal[2]), normal[1]) * 180 / math.Pi
}

// normalOf returns a triangle's normal, which is as long as twice its area.
func normalOf(t *tile.Triangle) geom.Vec {
	return t.V[1].Vec().Sub(t.V[0].Vec()).Cross(t.V[2].Vec().Sub(t.V[0].Vec()))
}
