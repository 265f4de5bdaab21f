package pathfind

// queue is a binary heap of nodes, least estimate first. container/heap would allocate for each entry.
type queue []entry

type entry struct {
	estimate float64
	node     int32
}

func (q *queue) push(e entry) {
	*q = append(*q, e)
	q.raise(len(*q)-1, e)
}

// raise puts e in the hole at i, or above it.
func (q *queue) raise(i int, e entry) {
	heap := *q
	for i > 0 {
		parent := (i - 1) / 2
		if heap[parent].estimate <= e.estimate {
			break
		}
		heap[i], i = heap[parent], parent
	}
	heap[i] = e
}

// pop sinks the hole to the bottom before it places the last entry, which saves a comparison on each level.
func (q *queue) pop() entry {
	heap := *q
	top, n := heap[0], len(heap)-1
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		right := 0
		if heap[child+1].estimate < heap[child].estimate {
			right = 1
		}
		child += right
		heap[i], i = heap[child], child
	}
	q.raise(i, heap[n])
	*q = heap[:n]
	return top
}
