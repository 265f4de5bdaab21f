package build

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// doorName is the object's name or, so that every door can be closed, its file's without the extension.
func doorName(object *scene.Object) string {
	return cmp.Or(object.Name, strings.TrimSuffix(path.Base(object.File), path.Ext(object.File)))
}

// doorsHash covers the level's doors, and the names of its links. It is zero if there are none.
func (l *level) doorsHash() uint64 {
	var w wire.Writer
	for _, door := range l.doors {
		w.Text(doorName(door))
		w.Hash(door.ID())
	}
	for i := range l.links {
		if name := l.links[i].Name; name != "" {
			w.Text(name)
		}
	}
	if len(w) == 0 {
		return 0
	}
	return fingerprint(string(w), cut.CoverVersion)
}

// makeDirectory gives the plan its directory. The links must have been placed.
func (s *session) makeDirectory(ctx context.Context, p *plan) error {
	d := tile.Directory{Doors: make([]tile.Door, len(p.level.doors)), Links: p.namedLinks()}
	if p.links.Generates() {
		d.Inlets.Reach = p.links.Ring()
	}
	for i := range p.placed {
		if link := &p.placed[i]; !link.TwoWay {
			d.Inlets.Placed = append(d.Inlets.Placed, [2]geom.Coord{link.From.Tile, link.To.Tile})
		}
	}
	known := map[uint64][]tile.Prism{}
	if old, err := tile.DecodeDirectory(p.old.Directory); err == nil && !s.Full {
		for _, door := range old.Doors {
			known[door.Key] = door.Parts
		}
	}
	grid := p.next.Grid
	height := grid.Units(p.agent.Height)
	settings := fingerprint(grid.VoxelSize, height, cut.CoverVersion)
	const block = 64
	err := parallel.NewPool(ctx, s.Jobs).Blocks(len(d.Doors), block, func(from, to int) {
		for i, object := range p.level.doors[from:to] {
			door := tile.Door{Name: doorName(object), Key: object.ID() ^ settings}
			if door.Parts = known[door.Key]; door.Parts == nil {
				door.Parts = cut.Cover(trianglesInUnits(object, grid), height)
			}
			d.Doors[from+i] = door
		}
	})
	slices.SortFunc(d.Doors, compareDoors)
	p.doors, p.next.Directory = d.Doors, d.Encode()
	return err
}

// compareDoors orders doors of one name by their place, so that the digest does not follow their order in the level.
func compareDoors(a, b tile.Door) int {
	if order := strings.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	first, second := a.Box().Min, b.Box().Min
	return cmp.Or(geom.CompareXZ(first, second), cmp.Compare(first.Y, second.Y), cmp.Compare(a.Key, b.Key))
}

func trianglesInUnits(object *scene.Object, grid geom.Grid) (triangles [][3]geom.Vec) {
	for t := range object.Triangles() {
		for k, v := range t {
			t[k] = v.Scale(1 / grid.Unit()).Round().Vec()
		}
		triangles = append(triangles, t)
	}
	return triangles
}

// namedLinks lists every name, so that one request suits all agents, with the tiles of the links that this agent has.
func (p *plan) namedLinks() (links []tile.NamedLink) {
	tiles := map[string][]geom.Coord{}
	for i := range p.level.links {
		tiles[p.level.links[i].Name] = nil
	}
	for i := range p.placed {
		link := &p.placed[i]
		tiles[link.Name] = append(tiles[link.Name], link.From.Tile, link.To.Tile)
	}
	delete(tiles, "")
	for _, name := range slices.Sorted(maps.Keys(tiles)) {
		links = append(links, tile.NamedLink{Name: name, Tiles: tiles[name]})
	}
	return links
}
