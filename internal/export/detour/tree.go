package detour

import (
	"cmp"
	"math"
	"slices"
)

// tree is a tile's bounding-volume tree, depth first. Its boxes count from low, in steps of 1/factor.
type tree struct {
	low, high [3]float32
	factor    float32
	nodes     []node
}

type node struct {
	Min, Max [3]uint16
	// Index is a leaf's polygon, or minus the number of nodes in a subtree.
	Index int32
}

func newTree(t *meshTile, voxel float64) *tree {
	box := t.bounds()
	size := box.Max.Sub(box.Min)
	// A step is a voxel unless the tile is too tall. The spare range is for Detour, which rounds queries outwards.
	factor := min(1/voxel, 65000/slices.Max(size[:]))
	result := &tree{low: narrow(box.Min), high: narrow(box.Max), factor: float32(factor)}
	leaves := make([]node, len(t.polygons))
	for i, p := range t.polygons {
		bounds := p.bounds()
		low, high := narrow(bounds.Min), narrow(bounds.Max)
		leaves[i].Index = int32(i)
		for axis, origin := range result.low {
			leaves[i].Min[axis] = uint16((low[axis] - origin) * result.factor)
			leaves[i].Max[axis] = uint16(math.Ceil(float64((high[axis] - origin) * result.factor)))
		}
	}
	result.add(leaves)
	return result
}

// add appends the subtree over some leaves, which it halves along their longest axis.
func (t *tree) add(leaves []node) {
	root := leaves[0]
	if len(leaves) == 1 {
		t.nodes = append(t.nodes, root)
		return
	}
	root.Index = int32(1 - 2*len(leaves))
	longest := 0
	for axis := range 3 {
		for _, leaf := range leaves {
			root.Min[axis], root.Max[axis] = min(root.Min[axis], leaf.Min[axis]), max(root.Max[axis], leaf.Max[axis])
		}
		if root.Max[axis]-root.Min[axis] > root.Max[longest]-root.Min[longest] {
			longest = axis
		}
	}
	t.nodes = append(t.nodes, root)
	center := func(n node) int { return int(n.Min[longest]) + int(n.Max[longest]) }
	slices.SortStableFunc(leaves, func(a, b node) int { return cmp.Compare(center(a), center(b)) })
	t.add(leaves[:len(leaves)/2])
	t.add(leaves[len(leaves)/2:])
}
