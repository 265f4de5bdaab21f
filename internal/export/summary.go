package export

import (
	"navwatch/internal/base/diag"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/export/detour"
	"navwatch/internal/export/model"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
	"navwatch/store"
)

// Summary describes a finished export. It has the counts of either a navmesh or a model. With a file for each tile,
// File is the index, and Bytes counts only the files that were written.
type Summary struct {
	File   string `json:"file"`
	Format string `json:"format"`
	Bytes  int64  `json:"bytes"`
	*NavmeshCounts
	*TileCounts
	*ModelCounts
	Warnings []diag.Diagnostic `json:"warnings"`

	format exportformat.Format
	// doors are those of a Detour set.
	doors []detour.Door
}

// NavmeshCounts describe the navmesh. Polygons are the stored ones, whatever the format makes of them. The other counts
// are the file's.
type NavmeshCounts struct {
	Generation uint64 `json:"generation"`
	// A compact store has Agents in place of Agent, and its counts are summed over them.
	Agent    string   `json:"agent,omitempty"`
	Agents   []string `json:"agents,omitempty"`
	Tiles    int      `json:"tiles"`
	Polygons int      `json:"polygons"`
	// Links and Islands are nil for a compact store, and with a file for each tile. A two-way link counts once.
	Links   *int `json:"links,omitempty"`
	Islands *int `json:"islands,omitempty"`
}

// TileCounts count the tiles' files, in an export that has one for each tile.
type TileCounts struct {
	Written int `json:"written"`
	Removed int `json:"removed"`
	// Decoded counts the tiles that had to be read from the store.
	Decoded int `json:"-"`
}

// ModelCounts describe any other layer.
type ModelCounts struct {
	Objects   int `json:"objects"`
	Triangles int `json:"triangles"`
}

func newSummary(path string, format exportformat.Format) *Summary {
	return &Summary{File: path, Format: format.Name, format: format, Warnings: []diag.Diagnostic{}}
}

func (s *Summary) warn(warning *diag.Diagnostic) { s.Warnings = append(s.Warnings, *warning) }

func (s *Summary) warnIfEmpty() {
	if s.Polygons == 0 {
		s.warn(diag.New("empty_navmesh", `the navmesh is empty; see the warnings of "navwatch build"`))
	}
}

func (s *Summary) countTile(polygons int) {
	s.Tiles += min(1, polygons)
	s.Polygons += polygons
}

func (s *Summary) countNavmesh(world *tile.World) {
	s.NavmeshCounts = &NavmeshCounts{Generation: world.Generation, Agent: world.Agent.Name}
	var all markup
	for _, placed := range world.Tiles {
		kept := 0
		for _, polygon := range placed.Tile.Polygons {
			if !placed.Stitch.Islands[polygon.Island].Dropped {
				kept++
			}
		}
		s.countTile(kept)
		all.add(markupOf(placed))
	}
	s.Links, s.Islands = new(all.Links), new(weld.Islands(world))
	if isPlainMesh(s.format) {
		s.Links, s.Islands = new(0), new(weld.GroundIslands(world))
	}
	s.warnIfEmpty()
	s.warnOfLeftOut(world, all)
}

// countDetour corrects the counts that adapting can change.
func (s *Summary) countDetour(tiles *detour.TileSet) {
	s.Tiles = len(tiles.Coords())
	if s.Islands != nil {
		s.Islands = new(tiles.Islands)
	}
	s.Warnings = append(s.Warnings, tiles.Warnings...)
}

func (s *Summary) countStore(generation *store.Generation) {
	s.NavmeshCounts = &NavmeshCounts{Generation: generation.Number}
	for _, mesh := range generation.Meshes {
		s.Agents = append(s.Agents, mesh.Agent.Name)
		for _, record := range mesh.Records {
			s.countTile(record.Polygons)
		}
	}
	s.warnIfEmpty()
}

func (s *Summary) countModel(m *model.Model) {
	s.ModelCounts = &ModelCounts{Objects: len(m.Objects)}
	for i := range m.Objects {
		s.Triangles += len(m.Objects[i].Triangles)
	}
	if s.Triangles == 0 {
		s.warn(diag.New("empty_layer", "%s has no triangles; check the sources, their roles and the bounds", m.Title))
	}
}
