// Package boxtree finds the boxes that meet a box.
package boxtree

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
)

// Item is a value with its box.
type Item[T any] struct {
	Box   geom.Box
	Value T
}

// Tree is a bounding volume hierarchy. Only its leaves have items.
type Tree[T any] struct {
	box      geom.Box
	items    []Item[T]
	children []*Tree[T]
}

// New reorders the items, and keeps them.
func New[T any](items []Item[T]) *Tree[T] {
	const leafSize = 32
	t, corners := &Tree[T]{box: geom.EmptyBox()}, geom.EmptyBox()
	for _, item := range items {
		t.box, corners = t.box.Union(item.Box), corners.With(item.Box.Min)
	}
	if len(items) <= leafSize {
		t.items = items
		return t
	}
	spread := corners.Max.Sub(corners.Min)
	axis := slices.Index(spread[:], slices.Max(spread[:]))
	slices.SortFunc(items, func(a, b Item[T]) int { return cmp.Compare(a.Box.Min[axis], b.Box.Min[axis]) })
	t.children = []*Tree[T]{New(items[:len(items)/2]), New(items[len(items)/2:])}
	return t
}

// Each visits the values whose boxes meet a box.
func (t *Tree[T]) Each(box geom.Box, visit func(T)) {
	if !t.box.Meets(box) {
		return
	}
	for _, item := range t.items {
		if item.Box.Meets(box) {
			visit(item.Value)
		}
	}
	for _, child := range t.children {
		child.Each(box, visit)
	}
}
