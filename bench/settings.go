package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// settings are given alike to navwatch, Recast and the judge.
type settings struct {
	height, radius, maxStep, maxSlope float64
	voxelSize, voxelHeight, tileSize  float64
}

// setting is one of the settings, under its key in a manifest.
type setting struct {
	key      string
	value    *float64
	standard float64
}

func (s setting) flag() string { return strings.ReplaceAll(s.key, "_", "-") }

func (s *settings) agent() []setting {
	return []setting{{"height", &s.height, 1.8}, {"radius", &s.radius, 0.4}, {"max_step", &s.maxStep, 0.4}, {"max_slope", &s.maxSlope, 45}}
}

func (s *settings) grid() []setting {
	return []setting{{"voxel_size", &s.voxelSize, 0.2}, {"voxel_height", &s.voxelHeight, 0.1}, {"tile_size", &s.tileSize, 12.8}}
}

func (s *settings) list() []setting { return append(s.agent(), s.grid()...) }

func asFlags(list []setting) (words []string) {
	for _, s := range list {
		words = append(words, "--"+s.flag(), fmt.Sprint(*s.value))
	}
	return words
}

func asKeys(list []setting, separator string) string {
	var keys []string
	for _, s := range list {
		keys = append(keys, fmt.Sprintf("%s = %v", s.key, *s.value))
	}
	return strings.Join(keys, separator)
}

// manifest keeps every island, as Recast is told to, so that coverage and counts of polygons compare.
func (s *settings) manifest(source, method string) []byte {
	quoted, _ := json.Marshal(source) // a string always marshals, and TOML reads JSON's
	return fmt.Appendf(nil, "[build]\nmethod = %q\nmin_island_area = 0\n%s\n[[agent]]\nname = \"agent\"\n%s\n[[source]]\npath = %s\n",
		method, asKeys(s.grid(), "\n"), asKeys(s.agent(), "\n"), quoted)
}
