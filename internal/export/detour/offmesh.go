package detour

import (
	"navwatch/internal/base/diag"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
)

const (
	// linkArea is the one area that no ground has, so an engine can give links a cost of their own.
	linkArea    = uint8(tile.Blocked)
	offMeshType = 1 << 6
	twoWayFlag  = 1
	// firstKindFlag is that of a placed link, and is followed by those of the other kinds.
	firstKindFlag = 2
)

// offMeshRecord is dtOffMeshConnection.
type offMeshRecord struct {
	Ends        [2][3]float32
	Radius      float32
	Polygon     uint16
	Flags, Side uint8
	UserID      uint32
}

// sideOf returns Detour's number for the tile in which a link ends. Detour looks no farther than the eight around.
func sideOf(c *tile.OffMeshLink) (side uint8, near bool) {
	i, j := c.To.Tile.I-c.From.Tile.I, c.To.Tile.J-c.From.Tile.J
	if max(i, -i, j, -j) > 1 {
		return 0, false
	}
	return [3][3]uint8{{5, 6, 7}, {4, 0xff, 0}, {3, 2, 1}}[j+1][i+1], true
}

// offMeshCount returns how many polygons the tile needs for links.
func (t *meshTile) offMeshCount() (count int) {
	for i := range t.Stitch.Links {
		if _, near := sideOf(&t.Stitch.Links[i]); near && !t.Stitch.Links[i].Back {
			count++
		}
	}
	return count
}

// addOffMesh adds the links that start in a tile, after its ground.
func (s *tileSet) addOffMesh(parts *sections, t *meshTile) {
	position := func(end tile.LinkEnd) [3]float32 {
		return narrow(weld.Position(s.world.Grid, end).Sub(s.floats.Origin))
	}
	for _, c := range t.Stitch.Links {
		side, near := sideOf(&c)
		if !near {
			continue
		}
		if c.Back { // the other end has the record, and this tile only the way on to it
			parts.links++
			continue
		}
		record := offMeshRecord{
			Ends:   [2][3]float32{position(c.From), position(c.To)},
			Radius: float32(max(s.world.Agent.Radius, s.world.Grid.VoxelSize)), Polygon: uint16(len(parts.polygons)), Side: side,
		}
		if c.TwoWay {
			record.Flags = twoWayFlag
		}
		first := uint16(len(parts.vertices))
		parts.vertices, parts.offMesh = append(parts.vertices, record.Ends[:]...), append(parts.offMesh, record)
		parts.polygons = append(parts.polygons, polygonRecord{
			Vertices: [tile.MaxCorners]uint16{first, first + 1}, Count: 2,
			Flags: walkFlag | firstKindFlag<<c.Kind, AreaAndType: offMeshType | linkArea,
		})
		parts.links += 3 // on to it, and off at either end
	}
}

// warnOfLongLinks names each placed link that is left out, and the first of the generated ones.
func (s *tileSet) warnOfLongLinks() (warnings []diag.Diagnostic) {
	var generated []tile.OffMeshLink
	warn := func(c tile.OffMeshLink, others int) {
		from, to := s.world.Frame.Out(weld.Position(s.world.Grid, c.From)), s.world.Frame.Out(weld.Position(s.world.Grid, c.To))
		d := diag.New("detour_long_link", "the %s from %.6g to %.6g is left out", c.Kind, from, to)
		if others > 0 {
			d = diag.New(d.Code, "%s with %d other generated links", d.Message, others)
		}
		d.Message += ", since Detour links only neighbouring tiles; raise tile_size, or handle it in the game"
		d.At = new([3]float64(from))
		warnings = append(warnings, *d)
	}
	for c := range weld.Links(s.world) {
		if _, near := sideOf(&c); !near && c.Kind == tile.Manual {
			warn(c, 0)
		} else if !near {
			generated = append(generated, c)
		}
	}
	if len(generated) > 0 {
		warn(generated[0], len(generated)-1)
	}
	return warnings
}
