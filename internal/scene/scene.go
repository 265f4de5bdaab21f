// Package scene turns a manifest's sources into objects placed in the internal Y-up frame.
//
// [Place] puts a file that package source has read in the world; [Load] lists, reads and places the files of a whole
// manifest. An [Object] is a shared mesh with a transform: placed vertices are worked out when they are needed, and
// never stored. The [Markup] is the rest of a level: brushes, area volumes, off-mesh links and markers, each with its
// [Origin]. Nothing here depends on an agent.
package scene

import (
	"context"
	"errors"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// Version changes whenever the same file and source may give other objects.
const Version = 5

// WorldSettings is where objects are placed.
type WorldSettings struct {
	// Frame is the manifest's frame. Everything else in this package is in the internal one.
	Frame geom.Frame
	// Bounds is the box to build, or nil for everything.
	Bounds *geom.Box
	// Areas holds the ID of each area name that the manifest uses.
	Areas map[string]tile.AreaID
	// Agents are the names of the agents.
	Agents []string
}

// WorldSettingsOf returns a manifest's world settings.
func WorldSettingsOf(m *manifest.Manifest) WorldSettings {
	s := WorldSettings{Frame: m.Up.Frame(), Areas: map[string]tile.AreaID{manifest.AreaBlocked: tile.Blocked}}
	for i, area := range m.Areas {
		s.Areas[area.Name] = tile.AreaID(i)
	}
	for _, agent := range m.Agents {
		s.Agents = append(s.Agents, agent.Name)
	}
	if m.Bounds != nil {
		bounds := s.Frame.BoxIn(geom.Box{Min: m.Bounds.Min, Max: m.Bounds.Max})
		s.Bounds = &bounds
	}
	return s
}

// AreaName returns the name of an area's ID in a manifest.
func AreaName(m *manifest.Manifest, area tile.AreaID) string {
	if area == tile.Blocked {
		return manifest.AreaBlocked
	}
	return m.Areas[area].Name
}

// Scene is all the geometry that takes part in a build.
type Scene struct {
	WorldSettings
	// Objects are in the order of their sources and files, without those that are ignored or miss the bounds.
	Objects []Object
	// Box holds all objects. It is empty if there are none.
	Box geom.Box
	// Markup is that of the manifest and the sources.
	Markup      Markup
	Conventions Conventions
	// UnknownAreas joins those of the placements.
	UnknownAreas []string
}

// Load reads and places a manifest's sources on at most jobs goroutines (0: one for each core). The error joins a
// diagnostic for each bad source or file, or is the context's.
func Load(ctx context.Context, m *manifest.Manifest, jobs int) (*Scene, error) {
	pool := parallel.NewPool(ctx, jobs)
	listing, err := source.List(m)
	contents := make([]*source.Content, len(listing.Files))
	problems := append(make([]error, len(contents), len(contents)+1), err)
	if err := pool.Each(len(contents), func(i int) error {
		contents[i], problems[i] = source.Read(pool, listing.Files[i])
		return pool.Err()
	}); err != nil {
		return nil, err
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	s := &Scene{WorldSettings: WorldSettingsOf(m), Box: geom.EmptyBox(), Markup: MarkupOf(m)}
	uses, _ := listing.UsesWithoutLibraries(func(i int) []mesh.Origin { return contents[i].Origins }) // a build gives the warnings
	for _, use := range uses {
		placed, err := Place(pool, contents[use.File], use.Source, s.WorldSettings)
		if err != nil {
			return nil, err
		}
		s.Objects = append(s.Objects, placed.Objects...)
		s.Markup.Append(&placed.Markup)
		s.Conventions.add(placed.Conventions)
		s.UnknownAreas = append(s.UnknownAreas, placed.UnknownAreas...)
	}
	for i := range s.Objects {
		s.Box = s.Box.Union(s.Objects[i].Box)
	}
	return s, nil
}
