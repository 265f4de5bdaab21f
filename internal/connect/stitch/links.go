package stitch

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// linkTable holds links by the tiles at their ends, whether or not those are there. A two-way link counts as two.
type linkTable struct {
	// leaving holds the links that start in each tile, in the order of its record, and as often as they were added.
	leaving map[geom.Coord][]tile.OffMeshLink
	// arriving counts the links that end in each tile, by the tile in which they start.
	arriving map[geom.Coord]map[geom.Coord]int
	// pending holds the changes to leaving since the last update.
	pending map[geom.Coord]*linkChanges
}

type linkChanges struct{ removed, added []tile.OffMeshLink }

func newLinkTable() linkTable {
	return linkTable{map[geom.Coord][]tile.OffMeshLink{}, map[geom.Coord]map[geom.Coord]int{}, map[geom.Coord]*linkChanges{}}
}

// ReplaceLinks takes away links that were given before, and gives others, from the next update on. They count as the
// links of the [Rules] do. Links that keep their places in the list cost only a comparison.
func (s *Stitcher) ReplaceLinks(before, after []tile.OffMeshLink) {
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	for i := range max(len(before), len(after)) {
		if i < len(before) && i < len(after) && before[i] == after[i] {
			continue
		}
		if i < len(before) {
			s.links.count(before[i], -1)
		}
		if i < len(after) {
			s.links.count(after[i], +1)
		}
	}
}

// count adds a link and its way back, or with a sign of -1 removes them.
func (t *linkTable) count(link tile.OffMeshLink, sign int) {
	link.Back = false
	t.countOneWay(link, sign)
	if link.TwoWay {
		link.From, link.To, link.Back = link.To, link.From, true
		t.countOneWay(link, sign)
	}
}

func (t *linkTable) countOneWay(link tile.OffMeshLink, sign int) {
	from, to := link.From.Tile, link.To.Tile
	if t.pending[from] == nil {
		t.pending[from] = &linkChanges{}
	}
	if changes := t.pending[from]; sign > 0 {
		changes.added = append(changes.added, link)
	} else {
		changes.removed = append(changes.removed, link)
	}
	if from == to {
		return
	}
	if t.arriving[to] == nil {
		t.arriving[to] = map[geom.Coord]int{}
	}
	if t.arriving[to][from] += sign; t.arriving[to][from] == 0 {
		delete(t.arriving[to], from)
	}
}

// update applies the pending changes. It returns the tiles whose links have changed, or start or end in a changed tile.
func (t *linkTable) update(tiles map[geom.Coord]*tile.Tile) map[geom.Coord]bool {
	stale := map[geom.Coord]bool{}
	for coord, changes := range t.pending {
		t.leaving[coord], stale[coord] = changes.applyTo(t.leaving[coord]), true
	}
	t.pending = map[geom.Coord]*linkChanges{}
	for coord := range tiles {
		if len(t.leaving[coord]) > 0 {
			stale[coord] = true
		}
		for from := range t.arriving[coord] {
			stale[from] = true
		}
	}
	return stale
}

func (c *linkChanges) applyTo(links []tile.OffMeshLink) []tile.OffMeshLink {
	links, removed := append(c.added, links...), c.removed
	slices.SortFunc(links, compareLinks)
	slices.SortFunc(removed, compareLinks)
	kept := links[:0]
	for _, link := range links {
		if len(removed) > 0 && link == removed[0] {
			removed = removed[1:]
		} else {
			kept = append(kept, link)
		}
	}
	return kept
}

func compareLinks(a, b tile.OffMeshLink) int {
	if a.From != b.From {
		return compareEnds(a.From, b.From)
	}
	return cmp.Or(compareEnds(a.To, b.To), cmp.Compare(a.Kind, b.Kind), cmp.Compare(direction(a), direction(b)),
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.CustomKind, b.CustomKind), cmp.Compare(costRank(a), costRank(b)))
}

func compareEnds(a, b tile.LinkEnd) int {
	return cmp.Or(a.Tile.Compare(b.Tile), cmp.Compare(a.Polygon, b.Polygon),
		cmp.Compare(a.At.X, b.At.X), cmp.Compare(a.At.Z, b.At.Z), cmp.Compare(a.At.Y, b.At.Y))
}

// direction ranks a one-way link before a two-way link, and that before its way back.
func direction(link tile.OffMeshLink) int {
	switch {
	case link.Back:
		return 2
	case link.TwoWay:
		return 1
	}
	return 0
}

// costRank ranks a link with no cost of its own first.
func costRank(link tile.OffMeshLink) float64 {
	if link.HasCost {
		return link.Cost
	}
	return -1
}
