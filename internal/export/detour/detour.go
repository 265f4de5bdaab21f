// Package detour writes a navmesh for Detour: as one tile set, the MSET file, or as separate tiles.
//
// Detour is not told which polygons meet at a tile border. It works that out on loading, by rules of its own. Its
// queries also assume that no corner is straight and that an edge has one neighbour, and it limits the size of a
// polygon's detail mesh. So [Adapt] copies the tiles into polygons that can be cut, and cuts just those that Detour would
// get wrong, until its rules give exactly navwatch's links. Cutting never moves the ground.
//
// A cut runs from corner to corner of one polygon. Rebuilding a whole tile from its triangles would be simpler, but it
// splits the tile's other borders too, and so spreads from tile to tile.
package detour

import (
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// TileSet is a navmesh adapted to Detour. Positions are Y-up, from its origin, in the level's units.
//
// A tile's data can change with any other tile: cuts spread across borders, and whether a narrow passage is widened
// depends on there being another way round.
type TileSet struct {
	// Params are for an engine that adds the tiles one by one. They leave room, so that few edits change them.
	Params Params
	// Warnings say what Detour cannot hold faithfully.
	Warnings []diag.Diagnostic
	// Islands counts the parts within which Detour finds a path from every point to every other.
	Islands int
	// Doors are ordered by name.
	Doors []Door

	refs references
	// world is divided along its doors.
	world *tile.World
	doors *cut.Doors
	// tiles are ordered by coordinate.
	tiles   []*meshTile
	byCoord map[geom.Coord]*meshTile
	floats  weld.Precision
	// floatStep is the distance between float32 values at the largest coordinate.
	floatStep float64
}

type meshTile struct {
	tile.Placed
	polygons []*polygon
	// connections start in the tile, and arrivals counts the two-way ones that end in it.
	connections []connection
	arrivals    int
	// climb is the step height that Detour is told, which also decides what it links.
	climb float64
	// grain is the least distance between a new corner and an old one.
	grain float64
	// column is the tile's square, and margin the width of the strip inside it where slivers are absorbed.
	column geom.Box
	margin float64
	// linked marks the sides that lead somewhere.
	linked [4]bool
	// pinned holds the corners that were placed to match another. They never move, so that adapting ends.
	pinned map[geom.Vec]bool
	// changed marks a tile that has to be checked again, and tidy one that has not changed since its slivers were absorbed.
	changed, tidy bool
}

// Options say how to write for one engine.
type Options struct {
	// Origin is in the manifest's frame, and is subtracted from every position.
	Origin geom.Vec
	// Wide is for a Detour compiled with DT_POLYREF64, whose references have 64 bits.
	Wide bool
}

// Adapt cuts a navmesh's polygons as Detour needs them.
func Adapt(world *tile.World, options Options) (*TileSet, error) {
	// Farther out, tile numbers would overflow, and subtracting the origin would round neighbouring corners into one.
	if limit := geom.MaxCoordinate * world.Grid.Unit(); weld.Reach(geom.Box{Min: options.Origin, Max: options.Origin}) > limit {
		return nil, diag.New("too_far", "the origin is outside the world, which ends at %.0f units; choose one near the level", limit)
	}
	doors := cut.NewDoors(world)
	world, marked := markDoors(world, doors)
	s := newTileSet(world, marked, world.Frame.In(options.Origin))
	s.doors = doors
	lost, err := s.conform()
	if err != nil {
		return nil, err
	}
	s.Islands = weld.Islands(world)
	if len(lost) > 0 {
		s.Islands = s.countIslands()
	}
	s.addLinks()
	s.Doors = s.listDoors(doors.Names)
	s.refs, err = s.references(options.Wide)
	s.Params, s.Warnings = s.params(s.refs.roomy()), s.warnings(lost)
	return s, err
}

func newTileSet(world *tile.World, marked map[geom.Coord]*cut.Tile, origin geom.Vec) *TileSet {
	set := &TileSet{world: world, byCoord: map[geom.Coord]*meshTile{}}
	box := geom.EmptyBox()
	for _, placed := range world.Tiles {
		t := copyTile(world.Grid, placed, marked[placed.Coord], origin)
		if len(t.polygons) == 0 {
			continue
		}
		set.tiles = append(set.tiles, t)
		set.byCoord[t.Coord] = t
		box = box.Union(t.bounds())
	}
	set.floatStep = weld.FloatStep(weld.Reach(box))
	set.floats = weld.Precision{
		Box:    geom.Box{Min: box.Min.Add(origin), Max: box.Max.Add(origin)},
		Origin: origin, Frame: world.Frame, VoxelSize: world.Grid.VoxelSize,
	}
	for _, t := range set.tiles {
		t.climb = set.fullClimb()
		t.grain = max(world.Grid.Unit()/2, 2*set.floatStep)
		t.margin = min(sliverWidth+2*set.floatStep, 2*world.Grid.VoxelSize)
	}
	return set
}

// fullClimb is the agent's step, limited because Detour links across twice the climb, and storeys may be one agent apart.
func (s *TileSet) fullClimb() float64 {
	return max(min(s.world.Agent.MaxStep, s.world.Agent.Height/2), s.leastClimb())
}

// leastClimb covers the rounding of heights, so that tiles link even for an agent that cannot step at all.
func (s *TileSet) leastClimb() float64 { return 2*s.world.Grid.Unit() + 2*s.heightNoise() }

// heightNoise bounds the error of Detour's float32 line equations on a walkable slope.
func (s *TileSet) heightNoise() float64 { return 4 * s.floatStep }

// copyTile takes nil for marked if no door touches the tile.
func copyTile(grid geom.Grid, placed tile.Placed, marked *cut.Tile, origin geom.Vec) *meshTile {
	t := &meshTile{Placed: placed, pinned: map[geom.Vec]bool{}, changed: true}
	t.column.Min = grid.Position(grid.Global(placed.Coord, geom.Point{})).Sub(origin)
	t.column.Max = grid.Position(grid.Global(placed.Coord, geom.Point{X: grid.TileUnits(), Z: grid.TileUnits()})).Sub(origin)
	patch := weld.Tile(placed)
	position := func(vertex int32) geom.Vec {
		return grid.Position(grid.Global(placed.Coord, patch.Vertices[vertex])).Sub(origin)
	}
	copies := make([]polygon, len(placed.Tile.Polygons))
	for i, source := range placed.Tile.Polygons {
		p := &copies[i]
		p.area, p.doors = source.Area, marked.Labels(int32(i))
		for k := range source.Count {
			c := corner{at: position(source.Corners[k])}
			if beyond := source.Neighbours[k]; beyond >= 0 {
				c.beyond = &copies[beyond]
			}
			p.corners = append(p.corners, c)
		}
		for _, v := range patch.Triangles[i] {
			p.triangles = append(p.triangles, triangle{position(v[0]), position(v[1]), position(v[2])})
		}
		if len(p.triangles) > 0 {
			t.polygons = append(t.polygons, p)
		}
	}
	// A portal that leads nowhere stays a wall, or Detour might find something to link it to.
	for _, span := range placed.Stitch.PortalSpans {
		portal := placed.Tile.Portals[span.Portal]
		copies[portal.Polygon].corners[portal.Edge].portals = []int32{span.Portal}
		t.linked[portal.Side] = true
	}
	return t
}

func (t *meshTile) bounds() geom.Box {
	box := geom.EmptyBox()
	for _, p := range t.polygons {
		box = box.Union(p.bounds())
	}
	return box
}

// conform cuts polygons until Detour can hold and link them. It returns the passages that Detour will still miss.
func (s *TileSet) conform() (lost []geom.Vec, err error) {
	for range sliverRounds {
		for _, t := range s.tiles {
			if !t.tidy {
				t.absorbSlivers()
			}
			t.tidy = true
		}
		if err := s.settle(); err != nil {
			return nil, err
		}
	}
	return s.bridgeNarrows(), nil
}

// settle fixes the tiles that have changed, until none has.
func (s *TileSet) settle() error {
	for again := true; again; {
		again = false
		for _, t := range s.tiles {
			if !t.changed {
				continue
			}
			again, t.changed, t.tidy = true, false, false
			if crowded := t.limitDetail(); crowded != nil {
				return s.at(crowded.corners[0].at, diag.New("detour_limit",
					"too many detail triangles meet at one spot for Detour; raise voxel_height"))
			}
			t.changeEach(func(p *polygon) bool { return s.collapseShortEdge(t, p) })
			t.changeEach(func(p *polygon) bool { return s.removeStraightCorner(t, p) })
			for side := range geom.Side(4) {
				s.fixBorder(t, side)
			}
		}
	}
	return nil
}

func (s *TileSet) warnings(lost []geom.Vec) []diag.Diagnostic {
	all := s.floats.Warnings("detour_precision")
	voxel := s.world.Grid.VoxelSize
	if voxel < 2*leastOverlap {
		all = append(all, *diag.New("detour_scale", "Detour links tiles with a fixed tolerance of %g units, which is "+
			"coarse beside a voxel_size of %g; scale the level and the agent up", leastOverlap, voxel))
	}
	if len(lost) > 0 {
		all = append(all, *s.at(lost[0], diag.New("detour_link", "Detour cannot link %d narrow passages across tile "+
			"borders, the first at %.6g; widen them, or set an origin near them",
			len(lost), s.inWorld(lost[0]))))
	}
	return all
}

func (s *TileSet) at(position geom.Vec, d *diag.Diagnostic) *diag.Diagnostic {
	d.At = new([3]float64(s.inWorld(position)))
	return d
}

// inWorld returns a position as the user knows it.
func (s *TileSet) inWorld(position geom.Vec) geom.Vec {
	return s.world.Frame.Out(position.Add(s.floats.Origin))
}
