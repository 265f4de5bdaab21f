package quake

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
)

type boxed[T any] struct {
	box   geom.Box
	value T
}

// boxTree is a bounding volume hierarchy. Only its leaves have items.
type boxTree[T any] struct {
	box      geom.Box
	items    []boxed[T]
	children []*boxTree[T]
}

// newBoxTree reorders the items, and keeps them.
func newBoxTree[T any](items []boxed[T]) *boxTree[T] {
	const leafSize = 32
	t, corners := &boxTree[T]{box: geom.EmptyBox()}, geom.EmptyBox()
	for _, item := range items {
		t.box, corners = t.box.Union(item.box), corners.With(item.box.Min)
	}
	if len(items) <= leafSize {
		t.items = items
		return t
	}
	spread := corners.Max.Sub(corners.Min)
	axis := slices.Index(spread[:], slices.Max(spread[:]))
	slices.SortFunc(items, func(a, b boxed[T]) int { return cmp.Compare(a.box.Min[axis], b.box.Min[axis]) })
	t.children = []*boxTree[T]{newBoxTree(items[:len(items)/2]), newBoxTree(items[len(items)/2:])}
	return t
}

// each visits the values whose boxes meet a box.
func (t *boxTree[T]) each(box geom.Box, visit func(T)) {
	if !t.box.Meets(box) {
		return
	}
	for _, item := range t.items {
		if item.box.Meets(box) {
			visit(item.value)
		}
	}
	for _, child := range t.children {
		child.each(box, visit)
	}
}
