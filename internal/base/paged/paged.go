// Package paged has a list of pointers whose copies share memory, so that a copy costs little more than what it changes.
package paged

import (
	"iter"
	"slices"
)

const pageShift, pageSize = 6, 1 << pageShift

type page[T any] [pageSize]*T

// List is a list of pointers. The zero List is empty. Assigning a List makes no copy that can be changed: use [List.Clone].
type List[T any] struct {
	pages []*page[T]
	// shared holds the pages of the list that this one was cloned from, which it must not write to.
	shared []*page[T]
	length int32
}

// Len returns the number of elements.
func (l *List[T]) Len() int32 { return l.length }

// At returns an element.
func (l *List[T]) At(index int32) *T { return l.pages[index>>pageShift][index&(pageSize-1)] }

// Clone returns a list that can be changed. The list l must not change afterwards.
func (l *List[T]) Clone() List[T] { return List[T]{slices.Clone(l.pages), l.pages, l.length} }

// Set replaces an element, or adds one if the index is the length.
func (l *List[T]) Set(index int32, element *T) {
	number := int(index >> pageShift)
	if number == len(l.pages) {
		l.pages = append(l.pages, new(page[T]))
	} else if number < len(l.shared) && l.pages[number] == l.shared[number] {
		l.pages[number] = new(*l.pages[number])
	}
	l.pages[number][index&(pageSize-1)], l.length = element, max(l.length, index+1)
}

// Seal lets go of the pages that the list has replaced. It must not change afterwards, though it may be cloned.
func (l *List[T]) Seal() { l.shared = nil }

// Differences yields the pairs of unequal pointers that two lists have at one index, with nil beyond a list's end. It
// passes over the pages that they share.
func Differences[T any](a, b *List[T]) iter.Seq2[*T, *T] {
	return func(yield func(*T, *T) bool) {
		for number := range max(len(a.pages), len(b.pages)) {
			p, q := a.page(number), b.page(number)
			for i := 0; p != q && i < pageSize; i++ {
				if inA, inB := p.at(i), q.at(i); inA != inB && !yield(inA, inB) {
					return
				}
			}
		}
	}
}

func (l *List[T]) page(number int) *page[T] {
	if number >= len(l.pages) {
		return nil
	}
	return l.pages[number]
}

func (p *page[T]) at(index int) *T {
	if p == nil {
		return nil
	}
	return p[index]
}
