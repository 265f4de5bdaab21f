package tilecache

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// Doors finds the doors and links that have a name. Two caches have the same Doors only if names and obstacles give the
// same shapes in both.
type Doors struct {
	directory *tile.Directory
	agent     tile.Agent
	grid      geom.Grid
}

// readDirectory gives the next generation its doors, and its search the inlets.
func (l *Loader) readDirectory() {
	old, next := l.old, l.next
	if l.err != nil || next.Search == old.Search && next.DirectoryHash == old.DirectoryHash && next.Frame == old.Frame {
		return
	}
	var directory *tile.Directory
	directory, l.err = l.reader.DecodedDirectory(next.Mesh)
	next.Doors = &Doors{cmp.Or(directory, &tile.Directory{}), next.Agent, next.Grid}
	if l.newInlets = true; directory != nil {
		l.inlets = &directory.Inlets
	}
}

// All returns the doors, ordered by name.
func (d *Doors) All() []tile.Door { return d.directory.Doors }

// Named returns the doors that have a name.
func (d *Doors) Named(name string) []tile.Door {
	all := d.All()
	all = all[sort.Search(len(all), func(i int) bool { return all[i].Name >= name }):]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].Name > name })]
}

// Shapes returns what the doors that have a name take out of the navmesh.
func (d *Doors) Shapes(name string) (shapes []*cut.Shape) {
	for _, door := range d.Named(name) {
		shapes = append(shapes, cut.DoorShapes(&door, d.agent, d.grid)...)
	}
	return shapes
}

// Link returns the links that have a name, and whether there is one for any agent.
func (d *Doors) Link(name string) (tile.NamedLink, bool) {
	links := d.directory.Links
	if i, found := slices.BinarySearchFunc(links, name, func(link tile.NamedLink, name string) int { return strings.Compare(link.Name, name) }); found {
		return links[i], true
	}
	return tile.NamedLink{}, false
}

// Advice is the remedy for a name that nothing has. Of many names it offers those that start most like it.
func (d *Doors) Advice(unknown string) string {
	const most, remedy = 8, `give an object the role "door" or a link a name, and build`
	var names []string
	for _, door := range d.All() {
		names = append(names, door.Name)
	}
	for _, link := range d.directory.Links {
		names = append(names, link.Name)
	}
	switch names = slices.Compact(slices.Sorted(slices.Values(names))); {
	case len(names) == 0:
		return remedy
	case len(names) > most:
		slices.SortStableFunc(names, func(a, b string) int { return sharedStart(b, unknown) - sharedStart(a, unknown) })
		return "use a name such as " + english.Quoted(names[:most]) + ", or " + remedy
	}
	return "choose from " + english.Quoted(names) + ", or " + remedy
}

// sharedStart counts the bytes with which two names both start, in any case.
func sharedStart(a, b string) (count int) {
	for count < min(len(a), len(b)) && strings.EqualFold(a[count:count+1], b[count:count+1]) {
		count++
	}
	return count
}
