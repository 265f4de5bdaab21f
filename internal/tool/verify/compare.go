package verify

import (
	"maps"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/store"
)

// reason says how a tile differs.
type reason struct{ code, message string }

var (
	damaged   = reason{"damaged", "is missing a record, or fails a checksum"}
	missing   = reason{"missing", "is not in the store"}
	extra     = reason{"extra", "is in the store, but sees no geometry"}
	stale     = reason{"stale", "was built from other geometry or settings"}
	wrong     = reason{"wrong", "has other polygons than a clean build makes of the same input"}
	relinked  = reason{"links", "has other generated links"}
	restitch  = reason{"stitching", "is joined to the rest of the navmesh in another way"}
	resourced = reason{"sources", "lists other source files"}
)

// comparison fills in a result.
type comparison struct {
	*Result
	stored, clean *store.Audit
	// unread holds the damaged tiles, which cannot be compared.
	unread map[store.Place]bool
}

func (c *comparison) listDamaged() {
	g := c.stored.Generation
	c.unread = map[store.Place]bool{}
	for _, place := range c.stored.Damaged {
		c.unread[place] = true
		sources := g.Mesh(place.Agent).Records[place.Coord].Sources
		if len(sources) == 0 && c.clean != nil { // the record that lists them is the damaged record
			sources = c.clean.Generation.Mesh(place.Agent).Records[place.Coord].Sources
		}
		c.addTile(place.Agent, g.Frame.TileOut(place.Coord), damaged, sources)
	}
}

func (c *comparison) addTile(agent string, tile [2]int, why reason, sources []string) {
	c.Tiles = append(c.Tiles, Tile{agent, tile, why.code, why.message, append([]string{}, sources...)})
}

func (c *comparison) addProblem(code, format string, args ...any) {
	c.Faults = append(c.Faults, *diag.New(code, format, args...))
}

// compare takes one agent, or all if the name is "".
func (c *comparison) compare(agent string) {
	stored, clean := c.stored.Generation, c.clean.Generation
	if stored.Frame != clean.Frame {
		c.addProblem("settings_differ", "the store has another up axis")
	}
	if !slices.Equal(stored.Areas, clean.Areas) {
		c.addProblem("settings_differ", "the store has other areas or costs")
	}
	if got, want := stored.Agents(), clean.Agents(); agent == "" && !slices.Equal(got, want) {
		c.addProblem("agents_differ", "the store has the agents %q, and the manifest %q", got, want)
	}
	for _, want := range clean.Meshes {
		name := want.Agent.Name
		if got := stored.Mesh(name); got.Records != nil && (agent == "" || agent == name) {
			c.compareMesh(got, want)
		} else if agent == name {
			c.addProblem("agents_differ", "the store has no agent %q", name)
		}
	}
}

func (c *comparison) compareMesh(got, want store.Mesh) {
	name := want.Agent.Name
	if c.stored.Compact { // it keeps the links in use, and nothing about how they were generated
		got.Links = want.Links
	}
	if got.Settings != want.Settings {
		c.addProblem("settings_differ", "agent %q was built with other settings, links, doors, markers or checks", name)
	}
	either := maps.Clone(got.Records)
	maps.Copy(either, want.Records)
	for _, coord := range slices.SortedFunc(maps.Keys(either), geom.Coord.Compare) {
		why, differs := c.compareRecord(got, want, coord)
		if c.stored.Unlisted(store.Place{Agent: name, Coord: coord}) {
			why = damaged
		}
		if differs && !c.unread[store.Place{Agent: name, Coord: coord}] {
			c.addTile(name, c.clean.Generation.Frame.TileOut(coord), why, either[coord].Sources)
		}
	}
	c.Compared += len(want.Records)
}

// compareRecord gives the difference that is nearest to the input, since it brings the others with it.
func (c *comparison) compareRecord(stored, clean store.Mesh, coord geom.Coord) (why reason, differs bool) {
	got, isStored := stored.Records[coord]
	want, isWanted := clean.Records[coord]
	if c.stored.Compact {
		got.LinkKey, want.LinkKey = tile.Key{}, tile.Key{}
	}
	switch {
	case !isStored:
		return missing, true
	case !isWanted:
		return extra, true
	case got.Key != want.Key:
		return stale, true
	case c.stored.Hashes[got.Key] != c.clean.Hashes[want.Key]:
		return wrong, true
	case c.stored.Hashes[got.LinkKey] != c.clean.Hashes[want.LinkKey]:
		return relinked, true
	case !slices.Equal(got.Sources, want.Sources):
		return resourced, true
	}
	got.LinkKey = want.LinkKey // another key for the same links only echoes a stale tile nearby
	return restitch, !got.Equal(want)
}
