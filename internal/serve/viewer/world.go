package viewer

import (
	"context"
	"encoding/hex"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"navwatch/build"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/config/keymap"
	"navwatch/internal/serve/api"
	"navwatch/navmesh"
	"navwatch/tiling/tracker"
)

// versionDigits are enough to tell a tile's versions apart, and keep a large world's list short.
const versionDigits = 16

// World is all that the page knows without fetching a tile.
type World struct {
	Name string          `json:"name"`
	Keys []keymap.Action `json:"keys"`
	// Agent is empty until there is a navmesh.
	Agent     string   `json:"agent"`
	Agents    []string `json:"agents"`
	ZUp       bool     `json:"zUp"`
	TileSize  float64  `json:"tileSize"`
	VoxelSize float64  `json:"voxelSize"`
	// Heights are the least and the greatest.
	Heights [2]float64 `json:"heights"`
	Tiles   []Tile     `json:"tiles"`
	// Sources is set if the level can be shown.
	Sources  bool          `json:"sources"`
	Problems []Problem     `json:"problems"`
	Report   *build.Report `json:"report"`
	Areas    []string      `json:"areas"`
	Markers  []Marker      `json:"markers"`
	Volumes  []Volume      `json:"volumes"`
}

// Tile has the versions of a tile's navmesh and of its geometry, each empty if there is none.
type Tile struct {
	I       int32  `json:"i"`
	J       int32  `json:"j"`
	Navmesh string `json:"navmesh,omitempty"`
	Level   string `json:"level,omitempty"`
	// Box is the box around the navmesh.
	Box *Box `json:"box,omitempty"`
	// builtFrom is the version of the geometry that the navmesh stands on.
	builtFrom string
}

// Box is only as precise as framing a view needs.
type Box struct {
	Min [3]float32 `json:"min"`
	Max [3]float32 `json:"max"`
}

// Builds is what a server knows of builds.
type Builds struct {
	// Last and Report are nil before the first build.
	Last   *api.Snapshot
	Report *build.Report
	// Failure holds the errors of a later build.
	Failure []*diag.Diagnostic
	// Watched is set if a build follows each save.
	Watched bool
}

// FrameOf returns the frame of a navmesh's manifest.
func FrameOf(mesh *navmesh.Mesh) geom.Frame {
	if mesh.UpAxis() == 2 {
		return geom.ZUp
	}
	return geom.YUp
}

// World looks at the sources again, and describes them along with an agent's navmesh. The page must show something,
// so it answers before the first build too, and takes the first agent for one that has gone.
func (s *Sources) World(ctx context.Context, builds Builds, agent string) *World {
	w := &World{
		Keys: keymap.Defaults(), Report: builds.Report,
		Agents: []string{}, Tiles: []Tile{}, Areas: []string{}, Markers: []Marker{}, Volumes: []Volume{},
	}
	if builds.Last == nil {
		w.Problems = problemsOf(builds, nil)
		return w
	}
	mesh, err := builds.Last.Mesh(agent)
	if err != nil {
		mesh = builds.Last.Meshes[0]
	}
	w.describeStore(builds.Last, mesh)
	tiles, extent := tilesOf(mesh)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	ownProblems := diag.All(s.update(ctx))
	w.Keys = keymap.With(s.keys)
	if agentGrid := s.agentGrid(w.Agent); agentGrid != nil && s.fits(agentGrid, mesh) {
		w.Sources, w.Name, w.Markers, w.Volumes = true, filepath.Base(s.manifest.Dir), s.markers(), s.volumes()
		extent = extent.Union(s.explainer.Level().Box())
		addLevel(tiles, agentGrid)
		if !builds.Watched && isStale(tiles) {
			ownProblems = append(ownProblems, diag.New("store_stale",
				`the navmesh was built from other sources or settings; run "navwatch build"`))
		}
	} else if s.manifest != nil {
		ownProblems = append(ownProblems, diag.New("store_stale",
			`the level is not shown, since its agents or tiles are not the store's; run "navwatch build"`))
	}

	w.Problems = problemsOf(builds, ownProblems)
	if !extent.Empty() {
		w.Heights = [2]float64{extent.Min[1], extent.Max[1]}
	}
	for _, c := range slices.SortedFunc(maps.Keys(tiles), geom.Coord.Compare) {
		w.Tiles = append(w.Tiles, tiles[c])
	}
	return w
}

func (w *World) describeStore(last *api.Snapshot, mesh *navmesh.Mesh) {
	w.Agent, w.ZUp = mesh.Agent(), FrameOf(mesh) == geom.ZUp
	w.TileSize, w.VoxelSize = mesh.TileSize(), mesh.Resolution()*geom.Voxel
	for _, m := range last.Meshes {
		w.Agents = append(w.Agents, m.Agent())
	}
	for _, area := range last.Areas {
		w.Areas = append(w.Areas, area.Name)
	}
}

// tilesOf returns a navmesh's tiles, and the box around them.
func tilesOf(mesh *navmesh.Mesh) (map[geom.Coord]Tile, geom.Box) {
	frame, tiles, extent := FrameOf(mesh), map[geom.Coord]Tile{}, geom.EmptyBox()
	for _, t := range mesh.Tiles() {
		c, box := frame.TileIn(t.Tile), frame.BoxIn(geom.Box{Min: t.Bounds[0], Max: t.Bounds[1]})
		tiles[c] = Tile{
			I: c.I, J: c.J, Navmesh: shortened(t.Version), builtFrom: shortened(t.Key),
			Box: &Box{narrowed(box.Min), narrowed(box.Max)},
		}
		extent = extent.Union(box)
	}
	return tiles, extent
}

func addLevel(tiles map[geom.Coord]Tile, agentGrid *tracker.AgentGrid) {
	for c := range agentGrid.All() {
		key, _ := agentGrid.Key(c)
		t := tiles[c]
		t.I, t.J, t.Level = c.I, c.J, shortened(hex.EncodeToString(key[:]))
		tiles[c] = t
	}
}

func isStale(tiles map[geom.Coord]Tile) bool {
	for _, t := range tiles {
		if t.Navmesh != "" && t.builtFrom != t.Level {
			return true
		}
	}
	return false
}

// fits reports whether the manifest's tiles lie where the store's do.
func (s *Sources) fits(agentGrid *tracker.AgentGrid, mesh *navmesh.Mesh) bool {
	grid := agentGrid.Layout.Grid
	sameSize := math.Abs(grid.VoxelSize*float64(grid.TileVoxels)-mesh.TileSize()) < grid.Unit()
	return sameSize && s.explainer.Level().Frame() == FrameOf(mesh)
}

func shortened(hash string) string { return hash[:min(len(hash), versionDigits)] }

func narrowed(v geom.Vec) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }
