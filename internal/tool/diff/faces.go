package diff

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
)

// face is a detail triangle, in the level's units.
type face struct {
	corners   [3]geom.Vec
	box       geom.Box
	component tile.Component
	kind      string // the name of its area
	// scrap marks a face that is not ground, since its island was dropped as too small.
	scrap bool
}

func (f *face) patch() patch { return f.corners[:] }

func (f *face) isScrap() bool { return f.scrap }

// appendFaces adds the faces of a tile that meet a box.
func appendFaces(faces []face, w *tile.World, placed tile.Placed, within geom.Box) []face {
	position := func(vertex int32) geom.Vec {
		return w.Grid.Position(w.Grid.Global(placed.Coord, placed.Tile.Vertices[vertex]))
	}
	for i := range placed.Tile.Polygons {
		polygon := &placed.Tile.Polygons[i]
		island := placed.Stitch.Islands[polygon.Island]
		box := geom.EmptyBox()
		for _, corner := range polygon.Corners[:polygon.Count] {
			box = box.With(position(corner))
		}
		box = box.Grown(w.Grid.Unit()) // its triangles may stray so far
		box.Min[1], box.Max[1] = within.Min[1], within.Max[1]
		if island.Unreached || island.Inside || !box.Meets(within) {
			continue
		}
		for _, vertices := range placed.Tile.TrianglesOf(polygon) {
			f := face{component: island.Component, kind: weld.AreaOf(w, polygon.Area).Name, scrap: island.Dropped}
			for k, vertex := range vertices {
				f.corners[k] = position(vertex)
			}
			if f.box = geom.BoxOf(f.patch()); f.box.Meets(within) {
				faces = append(faces, f)
			}
		}
	}
	return faces
}

var everywhere = geom.Box{Min: geom.EmptyBox().Max, Max: geom.EmptyBox().Min}

// facesIn returns the faces of a world that meet a box.
func facesIn(w *tile.World, box geom.Box) (faces []face) {
	side := w.Grid.VoxelSize * float64(w.Grid.TileVoxels)
	index := func(x float64) int32 {
		return int32(max(-geom.MaxCoordinate, min(geom.MaxCoordinate, math.Floor(x/side))))
	}
	low, high := geom.Coord{I: index(box.Min[0]), J: index(box.Min[2])}, geom.Coord{I: index(box.Max[0]), J: index(box.Max[2])}
	seek := func(c geom.Coord) int {
		i, _ := slices.BinarySearchFunc(w.Tiles, c, func(t tile.Placed, c geom.Coord) int { return t.Coord.Compare(c) })
		return i
	}
	for i := seek(low); i < len(w.Tiles) && w.Tiles[i].Coord.J <= high.J; {
		switch at := w.Tiles[i].Coord; {
		case at.I < low.I:
			i = seek(geom.Coord{I: low.I, J: at.J})
		case at.I > high.I:
			i = seek(geom.Coord{I: low.I, J: at.J + 1})
		default:
			faces = appendFaces(faces, w, w.Tiles[i], box)
			i++
		}
	}
	return faces
}

// bins finds, among the faces in a box, those near a place.
type bins struct {
	box   geom.Box
	side  int
	cells [][]*face
}

func newBins(faces []face, box geom.Box) *bins {
	const facesInCell = 8
	b := &bins{box: box, side: 1 + int(math.Sqrt(float64(len(faces))/facesInCell))}
	b.cells = make([][]*face, b.side*b.side)
	for i := range faces {
		low, high := b.cellOf(faces[i].box.Min), b.cellOf(faces[i].box.Max)
		for z := low[1]; z <= high[1]; z++ {
			for x := low[0]; x <= high[0]; x++ {
				b.cells[z*b.side+x] = append(b.cells[z*b.side+x], &faces[i])
			}
		}
	}
	return b
}

func (b *bins) cellOf(p geom.Vec) (cell [2]int) {
	for k, axis := range [2]int{0, 2} {
		share := (p[axis] - b.box.Min[axis]) / (b.box.Max[axis] - b.box.Min[axis])
		cell[k] = int(max(0, min(float64(b.side-1), share*float64(b.side))))
	}
	return cell
}

// appendMeeting adds each face whose box meets another, once.
func (b *bins) appendMeeting(found []*face, box geom.Box) []*face {
	low, high := b.cellOf(box.Min), b.cellOf(box.Max)
	for z := low[1]; z <= high[1]; z++ {
		for x := low[0]; x <= high[0]; x++ {
			for _, f := range b.cells[z*b.side+x] {
				if !f.box.Meets(box) {
					continue
				}
				if first := b.cellOf(f.box.Min); x == max(first[0], low[0]) && z == max(first[1], low[1]) {
					found = append(found, f)
				}
			}
		}
	}
	return found
}
