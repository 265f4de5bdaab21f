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
	// firstKindFlag is the flag of a placed link, and is followed by the flags of the other kinds.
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
func sideOf(link *tile.OffMeshLink) (side uint8, near bool) {
	i, j := link.To.Tile.I-link.From.Tile.I, link.To.Tile.J-link.From.Tile.J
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
func (s *TileSet) addOffMesh(parts *sections, t *meshTile) {
	position := func(end tile.LinkEnd) [3]float32 {
		return narrow(weld.Position(s.world.Grid, end).Sub(s.floats.Origin))
	}
	for _, link := range t.Stitch.Links {
		side, near := sideOf(&link)
		if !near {
			continue
		}
		if link.Back { // the other end has the record, and this tile only the way on to it
			parts.links++
			continue
		}
		record := offMeshRecord{
			Ends:   [2][3]float32{position(link.From), position(link.To)},
			Radius: float32(max(s.world.Agent.Radius, s.world.Grid.VoxelSize)), Polygon: uint16(len(parts.polygons)), Side: side,
		}
		if link.TwoWay {
			record.Flags = twoWayFlag
		}
		first := uint16(len(parts.vertices))
		parts.vertices = append(parts.vertices, record.Ends[:]...)
		parts.offMesh = append(parts.offMesh, record)
		parts.polygons = append(parts.polygons, polygonRecord{
			Vertices: [tile.MaxCorners]uint16{first, first + 1}, Count: 2,
			Flags: walkFlag | firstKindFlag<<link.Kind, AreaAndType: offMeshType | linkArea,
		})
		parts.links += 3 // on to it, and off at either end
	}
}

// warnOfLongLinks names each placed link that is left out, and the first of the generated ones.
func (s *TileSet) warnOfLongLinks() (warnings []diag.Diagnostic) {
	var generated []tile.OffMeshLink
	warn := func(link tile.OffMeshLink, others int) {
		from, to := s.world.Frame.Out(weld.Position(s.world.Grid, link.From)), s.world.Frame.Out(weld.Position(s.world.Grid, link.To))
		d := diag.New("detour_long_link", "the %s from %.6g to %.6g is left out", link.Kind, from, to)
		if others > 0 {
			d = diag.New(d.Code, "%s with %d other generated links", d.Message, others)
		}
		d.Message += ", since Detour links only neighbouring tiles; raise tile_size, or handle it in the game"
		d.At = new([3]float64(from))
		warnings = append(warnings, *d)
	}
	for link := range weld.Links(s.world) {
		if _, near := sideOf(&link); !near && link.Kind == tile.Manual {
			warn(link, 0)
		} else if !near {
			generated = append(generated, link)
		}
	}
	if len(generated) > 0 {
		warn(generated[0], len(generated)-1)
	}
	return warnings
}
