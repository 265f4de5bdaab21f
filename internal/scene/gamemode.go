package scene

import (
	"cmp"
	"slices"

	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/manifest"
)

var gameModes = map[manifest.GameMode]mesh.GameModes{
	manifest.GameEasy: mesh.Easy, manifest.GameNormal: mesh.Normal, manifest.GameHard: mesh.Hard, manifest.GameDeathmatch: mesh.Deathmatch,
}

// inGameMode returns a file's content without what the game removes in a source's mode.
func inGameMode(c *source.Content, entry *manifest.Source) *source.Content {
	if entry.NoConventions {
		return c
	}
	mode, present := gameModes[cmp.Or(entry.GameMode, manifest.GameNormal)], *c
	present.Instances = without(c.Instances, func(i mesh.Instance) bool { return i.AbsentFrom&mode != 0 })
	present.Empties = without(c.Empties, func(e mesh.Empty) bool { return e.AbsentFrom&mode != 0 })
	present.Links = without(c.Links, func(l mesh.Link) bool { return l.AbsentFrom&mode != 0 })
	return &present
}

// without leaves the list as it is, since other sources share it.
func without[T any](list []T, isAbsent func(T) bool) []T {
	if !slices.ContainsFunc(list, isAbsent) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), isAbsent)
}
