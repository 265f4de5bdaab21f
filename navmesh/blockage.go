package navmesh

import (
	"slices"
	"sync/atomic"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/paged"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile/cut"
	"navwatch/navmesh/internal/tilecache"
)

// blockage is some closed names and obstacles, which never change. Nil is none.
type blockage struct {
	// closed is sorted, and has no name twice.
	closed []string
	// obstacles may hold nil.
	obstacles paged.List[keptObstacle]
	// grown keeps the last result of allShapes, which a stream needs for every query.
	grown atomic.Pointer[grownShapes]
	// cuts keeps the tiles that a stream's queries have cut. The blockages of one match share it, and others have none.
	cuts *cut.Cache
}

type grownShapes struct {
	doors  *tilecache.Doors
	shapes []*cut.Shape
}

var noBlockage = new(blockage)

func (b *blockage) orNone() *blockage {
	if b == nil {
		return noBlockage
	}
	return b
}

// newBlockage keeps those of an earlier blockage's obstacles that are the same, so that their tiles are not cut again.
func newBlockage(closed []string, obstacles []Obstacle, earlier *blockage) (*blockage, error) {
	if len(closed)+len(obstacles) == 0 {
		return nil, nil
	}
	b, before := &blockage{closed: slices.Compact(slices.Sorted(slices.Values(closed)))}, &earlier.orNone().obstacles
	for i := range int32(len(obstacles)) {
		if i < before.Len() && before.At(i).equal(&obstacles[i]) {
			b.obstacles.Set(i, before.At(i))
			continue
		}
		kept, err := obstacles[i].kept(uint64(i + 1))
		if err != nil {
			return nil, err
		}
		b.obstacles.Set(i, kept)
	}
	return b, nil
}

// difference is what leads from one blockage to another on one navmesh.
type difference struct {
	removed, added []*cut.Shape
	opened, closed []string
}

func (d *difference) add(from, to *blockage, c *tilecache.Cache) {
	if from == to {
		return
	}
	from, to = from.orNone(), to.orNone()
	for before, after := range paged.Differences(&from.obstacles, &to.obstacles) {
		d.removed, d.added = append(d.removed, before.shapes(c)...), append(d.added, after.shapes(c)...)
	}
	if slices.Equal(from.closed, to.closed) {
		return
	}
	for _, name := range without(from.closed, to.closed) {
		d.opened, d.removed = append(d.opened, name), append(d.removed, c.Doors.Shapes(name)...)
	}
	for _, name := range without(to.closed, from.closed) {
		d.closed, d.added = append(d.closed, name), append(d.added, c.Doors.Shapes(name)...)
	}
}

// without returns the names of one sorted list that another lacks.
func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}

// allShapes returns the shapes in order.
func (b *blockage) allShapes(c *tilecache.Cache) []*cut.Shape {
	if b == nil {
		return nil
	}
	if last := b.grown.Load(); last != nil && last.doors == c.Doors {
		return last.shapes
	}
	var d difference
	d.add(nil, b, c)
	slices.SortFunc(d.added, cut.Compare)
	b.grown.Store(&grownShapes{c.Doors, d.added})
	return d.added
}

// blocked returns the mesh's search with other blockages, of a filter and of a match.
func (m *Mesh) blocked(requested, match *blockage) (*pathfind.Mesh, error) {
	if requested == m.requested && match == m.match {
		return m.search, nil
	}
	search, names := m.search, [2][]string{requested.orNone().closed, match.orNone().closed}
	if !slices.Equal(names[0], m.requested.orNone().closed) || !slices.Equal(names[1], m.match.orNone().closed) || m.partial != nil {
		links, err := m.closedLinks(slices.Concat(names[:]...))
		if err != nil {
			return nil, err
		}
		if m.partial != nil {
			search = m.cache.Search.CutAsReached(m.sortedShapes(requested, match), match.orNone().cuts)
		}
		search = search.WithClosedLinks(links)
	}
	if m.partial != nil {
		return search, nil
	}
	var d difference
	d.add(m.requested, requested, m.cache)
	d.add(m.match, match, m.cache)
	return search.Recut(d.removed, d.added), nil
}

func (m *Mesh) sortedShapes(a, b *blockage) []*cut.Shape {
	first, second := a.allShapes(m.cache), b.allShapes(m.cache)
	if len(first) == 0 {
		return second
	}
	if len(second) == 0 {
		return first
	}
	return slices.SortedFunc(slices.Values(slices.Concat(first, second)), cut.Compare)
}

// appendBlockedUnlike adds the tiles in which two meshes differ by their doors, obstacles and closed links.
func (m *Mesh) appendBlockedUnlike(tiles [][2]int, earlier *Mesh) [][2]int {
	var d difference
	if m.cache.Doors == earlier.cache.Doors {
		d.add(earlier.requested, m.requested, m.cache)
		d.add(earlier.match, m.match, m.cache)
	} else { // a name may stand for something else now
		d.removed, d.added = earlier.sortedShapes(earlier.requested, earlier.match), m.sortedShapes(m.requested, m.match)
		before, after := earlier.closedNames(), m.closedNames()
		d.opened, d.closed = without(before, after), without(after, before)
	}
	for _, shape := range unmatched(d.removed, d.added) {
		low, high := shape.Box.Min.Vec(), shape.Box.Max.Vec()
		reach := high.Sub(low).Scale(0.5)
		for _, hit := range m.touching(pathfind.Region{Center: low.Add(reach), Reach: reach, Radius: reach.Length()}) {
			tiles = append(tiles, m.cache.Frame.TileOut(hit.Entry.Coord))
		}
	}
	for _, name := range slices.Concat(d.opened, d.closed) {
		link, _ := m.cache.Doors.Link(name)
		for _, coord := range link.Tiles {
			tiles = append(tiles, m.cache.Frame.TileOut(coord))
		}
	}
	return tiles
}

func (m *Mesh) closedNames() []string {
	return slices.Sorted(slices.Values(slices.Concat(m.requested.orNone().closed, m.match.orNone().closed)))
}

// unmatched returns the shapes of two lists that have no equal in the other.
func unmatched(a, b []*cut.Shape) (shapes []*cut.Shape) {
	a, b = slices.SortedFunc(slices.Values(a), cut.Compare), slices.SortedFunc(slices.Values(b), cut.Compare)
	for len(a) > 0 && len(b) > 0 {
		switch order := cut.Compare(a[0], b[0]); {
		case order < 0:
			shapes, a = append(shapes, a[0]), a[1:]
		case order > 0:
			shapes, b = append(shapes, b[0]), b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return slices.Concat(shapes, a, b)
}

func (m *Mesh) bounds(box geom.GridBox) [2][3]float64 {
	bounds := m.cache.Frame.BoxOut(geom.Box{Min: m.cache.Grid.Position(box.Min), Max: m.cache.Grid.Position(box.Max)})
	return [2][3]float64{bounds.Min, bounds.Max}
}
