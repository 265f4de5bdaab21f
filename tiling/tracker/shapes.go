package tracker

import (
	"bytes"
	"iter"
	"maps"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
	"navwatch/tiling"
)

// shapesSummary holds each layer's shapes, so that a new process can tell which have changed.
const shapesSummary = "brushes"

// shape is a brush or a volume on one layer.
type shape struct {
	tiling.Shape
	// Origin names it as the manifest's "brush 2", say.
	Origin
	line int
}

func (s *shape) equals(other *shape) bool {
	var a, b wire.Writer
	s.Encode(&a)
	other.Encode(&b)
	return bytes.Equal(a, b)
}

// findShapes quantizes the brushes and volumes for each layer.
func (u *update) findShapes() error {
	for _, layer := range u.layers {
		quantized, err := layer.layout.Shapes(&u.markup)
		if err != nil {
			return err
		}
		shapes := make([]shape, len(quantized))
		for i, s := range quantized {
			shapes[i] = shape{s, Origin{s.From.FileName(), s.From.Object}, s.From.Line}
		}
		u.shapes = append(u.shapes, shapes)
	}
	return nil
}

// applyShapes gives each layer its next shapes.
func (u *update) applyShapes() {
	for i, layer := range u.layers {
		if layer.underBrushes == nil {
			layer.shapes = u.storedShapes[layer.id]
			for k := range layer.shapes {
				layer.layout.Locate(&layer.shapes[k].Shape)
			}
		}
		layer.replaceShapes(u.shapes[i])
	}
	u.storedShapes, u.unsaved[shapesSummary] = nil, true
}

// replaceShapes blames those that differ, which is all from the first to the last if their number does.
func (l *AgentGrid) replaceShapes(next []shape) {
	previous, gone, come := l.shapes, l.shapes, next
	for len(gone) > 0 && len(come) > 0 && gone[0].equals(&come[0]) {
		gone, come = gone[1:], come[1:]
	}
	for len(gone) > 0 && len(come) > 0 && gone[len(gone)-1].equals(&come[len(come)-1]) {
		gone, come = gone[:len(gone)-1], come[:len(come)-1]
	}
	l.shapes = next
	if len(gone)+len(come) == 0 && l.underBrushes != nil {
		return
	}
	before := l.underBrushes
	if before == nil { // the shapes came from the store
		before = l.tilesUnderBrushes(previous)
	}
	l.underBrushes = l.tilesUnderBrushes(next)
	for i := range max(len(gone), len(come)) {
		paired := i < len(gone) && i < len(come)
		if paired && gone[i].equals(&come[i]) {
			continue
		}
		if paired && gone[i].Brush == come[i].Brush {
			l.blameShape(&gone[i], Cause{come[i].Origin, Edited, true}, before)
			l.blameShape(&come[i], Cause{come[i].Origin, Edited, true}, nil)
			continue
		}
		if i < len(gone) {
			l.blameShape(&gone[i], Cause{gone[i].Origin, Removed, true}, before)
		}
		if i < len(come) {
			l.blameShape(&come[i], Cause{come[i].Origin, Added, true}, nil)
		}
	}
}

func (l *AgentGrid) tilesUnderBrushes(shapes []shape) map[geom.Coord]bool {
	tiles := map[geom.Coord]bool{}
	for i := range shapes {
		if shapes[i].Adds() {
			for c := range l.layout.Under(&shapes[i].Shape) {
				tiles[c] = true
			}
		}
	}
	return tiles
}

// blameShape notes that a shape has touched the layer's tiles, or some that it used to have.
func (l *AgentGrid) blameShape(s *shape, cause Cause, former map[geom.Coord]bool) {
	for _, tiles := range []iter.Seq[geom.Coord]{l.All(), maps.Keys(former)} {
		for c := range tiles {
			if l.layout.Sees(c, &s.Shape) {
				l.touched[c] = append(l.touched[c], cause)
			}
		}
	}
}

// shapesAt yields those that a tile sees, in order.
func (l *AgentGrid) shapesAt(c geom.Coord) iter.Seq[*shape] {
	return func(yield func(*shape) bool) {
		for i := range l.shapes {
			if l.layout.Sees(c, &l.shapes[i].Shape) && !yield(&l.shapes[i]) {
				return
			}
		}
	}
}

// encodeShapes returns nil if there are none.
func (l *Tracker) encodeShapes() (w wire.Writer) {
	for _, layer := range l.layers {
		if len(layer.shapes) == 0 {
			continue
		}
		w.Hash(layer.id)
		w.Count(len(layer.shapes))
		for _, s := range layer.shapes {
			w.Bytes([]byte(s.File))
			w.Bytes([]byte(s.Object))
			s.Encode(&w)
		}
	}
	return w
}

// decodeShapes returns nothing for a damaged record. Keys decide what is built, so that costs only the reasons.
func decodeShapes(r *wire.Reader) map[uint64][]shape {
	layers := map[uint64][]shape{}
	for !r.Empty() {
		id := r.Hash()
		for range r.Count() {
			layers[id] = append(layers[id], shape{Origin: Origin{string(r.Bytes()), string(r.Bytes())}, Shape: tiling.Shape{Shape: tile.DecodeShape(r)}})
		}
	}
	if r.Close() != nil {
		return nil
	}
	return layers
}
