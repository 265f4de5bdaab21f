package tracker

import (
	"bytes"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/tiling"
)

// shapesSummary holds each grid's shapes, so that a new process can tell which have changed.
const shapesSummary = "brushes"

func sameShape(a, b tiling.Shape) bool {
	var first, second wire.Writer
	a.Encode(&first)
	b.Encode(&second)
	return bytes.Equal(first, second)
}

// originOf names a shape, as the manifest's "brush 2", say.
func originOf(s *tiling.Shape) scene.Origin {
	return scene.Origin{File: s.From.FileName(), Object: s.From.Object}
}

// restoreShapes gives a new grid the shapes that the store has for it.
func (g *AgentGrid) restoreShapes(shapes []tiling.Shape) {
	for i := range shapes {
		g.Layout.Locate(&shapes[i])
	}
	g.shapes = g.Layout.Index(shapes)
	g.countBrushes(shapes, +1)
}

// replaceShapes blames the shapes that differ. If their number differs, that is all from the first change to the last.
func (g *AgentGrid) replaceShapes(next []tiling.Shape) {
	gone, come := g.shapes.Shapes, next
	for len(gone) > 0 && len(come) > 0 && sameShape(gone[0], come[0]) {
		gone, come = gone[1:], come[1:]
	}
	for len(gone) > 0 && len(come) > 0 && sameShape(gone[len(gone)-1], come[len(come)-1]) {
		gone, come = gone[:len(gone)-1], come[:len(come)-1]
	}
	g.shapes = g.Layout.Index(next)
	g.countBrushes(come, +1)
	g.blameShapes(gone, come, come, Removed)
	g.countBrushes(gone, -1)
	g.blameShapes(come, gone, come, Added)
}

// countBrushes counts the added brushes among some shapes into their tiles, or with a sign of -1 out of them.
func (g *AgentGrid) countBrushes(shapes []tiling.Shape, sign int) {
	for i := range shapes {
		if shapes[i].Adds() {
			for c := range g.Layout.Under(&shapes[i]) {
				g.column(c).brushes += sign
				g.dropIfEmpty(c)
			}
		}
	}
}

// blameShapes notes that shapes have touched the grid's tiles. A shape whose counterpart at the same index of others
// is of the same kind has been edited, and has its name from current.
func (g *AgentGrid) blameShapes(shapes, others, current []tiling.Shape, change Change) {
	var changed []tiling.Shape
	var causes []Cause
	for i, s := range shapes {
		cause := Cause{originOf(&s), change, true}
		if i < len(others) && s.Brush == others[i].Brush {
			if sameShape(s, others[i]) {
				continue
			}
			cause = Cause{originOf(&current[i]), Edited, true}
		}
		changed, causes = append(changed, s), append(causes, cause)
	}
	if len(changed) == 0 {
		return
	}
	index := g.Layout.Index(changed)
	for c := range g.tiles {
		for _, i := range index.At(c) {
			g.touched[c] = append(g.touched[c], causes[i])
		}
	}
}

// shapesAt returns the shapes that a tile sees, in order.
func (g *AgentGrid) shapesAt(c geom.Coord) (shapes []*tiling.Shape) {
	for _, i := range g.shapes.At(c) {
		shapes = append(shapes, &g.shapes.Shapes[i])
	}
	return shapes
}

// encodeShapes returns nil if there are no shapes.
func (t *Tracker) encodeShapes() (w wire.Writer) {
	for _, grid := range t.grids {
		if len(grid.shapes.Shapes) == 0 {
			continue
		}
		w.Hash(grid.id)
		wire.WriteList(&w, grid.shapes.Shapes, func(s tiling.Shape) {
			w.Text(s.From.FileName())
			w.Text(s.From.Object)
			s.Encode(&w)
		})
	}
	return w
}

// decodeShapes returns nothing for a damaged record. Keys decide what is built, so that costs only the reasons.
func decodeShapes(r *wire.Reader) map[uint64][]tiling.Shape {
	shapes := map[uint64][]tiling.Shape{}
	for !r.Empty() {
		id := r.Hash()
		shapes[id] = wire.ReadList(r, func() tiling.Shape {
			return tiling.Shape{From: scene.Origin{File: r.Text(), Object: r.Text()}, Shape: tile.DecodeShape(r)}
		})
	}
	if r.Close() != nil {
		return nil
	}
	return shapes
}
