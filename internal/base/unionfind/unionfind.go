// Package unionfind keeps disjoint sets of the numbers from 0 up.
package unionfind

// Sets holds each number's parent. The root of a set is its least member, whatever the order of the joins.
type Sets []int32

// Reset puts each of n numbers in a set of its own, reusing the memory.
func (s *Sets) Reset(n int) {
	*s = (*s)[:0]
	for range n {
		s.Add()
	}
}

// Add returns the next number, in a set of its own.
func (s *Sets) Add() int32 {
	i := int32(len(*s))
	*s = append(*s, i)
	return i
}

// Root returns the least member of a number's set.
func (s Sets) Root(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join merges the sets of two numbers, and reports whether they were apart.
func (s Sets) Join(a, b int32) bool {
	a, b = s.Root(a), s.Root(b)
	s[max(a, b)] = min(a, b)
	return a != b
}
