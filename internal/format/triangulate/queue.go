package triangulate

import (
	"cmp"
	"container/heap"
)

// cornerQueue is a heap of corners, the shortest diagonal first.
type cornerQueue []*corner

func (q *cornerQueue) reset(ring []corner) {
	*q = (*q)[:0]
	for i := range ring {
		ring[i].place, ring[i].slot = i, -1
		q.add(&ring[i])
	}
}

// add queues corners, or moves them to where their diagonals now belong.
func (q *cornerQueue) add(corners ...*corner) {
	for _, c := range corners {
		if c.clipped {
			continue
		}
		du, dv := c.next.u-c.previous.u, c.next.v-c.previous.v
		c.diagonal = float64(du*du) + float64(dv*dv)
		if c.repeats() {
			c.diagonal = 0
		}
		if c.slot < 0 {
			heap.Push(q, c)
		} else {
			heap.Fix(q, c.slot)
		}
	}
}

// take returns the first corner, or nil if there is none.
func (q *cornerQueue) take() *corner {
	if len(*q) == 0 {
		return nil
	}
	return heap.Pop(q).(*corner)
}

func (q *cornerQueue) Len() int { return len(*q) }

func (q *cornerQueue) Less(i, k int) bool {
	a, b := (*q)[i], (*q)[k]
	return cmp.Or(cmp.Compare(a.diagonal, b.diagonal), cmp.Compare(a.place, b.place)) < 0
}

func (q *cornerQueue) Swap(i, k int) {
	a, b := (*q)[i], (*q)[k]
	(*q)[i], (*q)[k], a.slot, b.slot = b, a, k, i
}

func (q *cornerQueue) Push(item any) {
	c := item.(*corner)
	c.slot, *q = len(*q), append(*q, c)
}

func (q *cornerQueue) Pop() any {
	last := (*q)[len(*q)-1]
	last.slot, *q = -1, (*q)[:len(*q)-1]
	return last
}
