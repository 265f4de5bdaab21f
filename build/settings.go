package build

import (
	"fmt"
	"strconv"

	"navwatch/internal/scene"
	"navwatch/internal/stitch"
	"navwatch/internal/wire"
	"navwatch/manifest"
	"navwatch/voxelize"
)

// settingsSummary names the store's record of the settings that its navmeshes were built with. Keys alone would show
// that something has changed, but not what.
const settingsSummary = "settings"

// setting is one of an agent's settings, as people write it.
type setting struct {
	name, value string
	// placing marks one that decides how objects are placed, and stitching one that changes no tile.
	placing, stitching bool
}

func settingsOf(m *manifest.Manifest, agent manifest.Agent) []setting {
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', 10, 64) }
	bounds := "everything"
	if m.Bounds != nil {
		bounds = fmt.Sprint(m.Bounds.Min, " to ", m.Bounds.Max)
	}
	return []setting{
		{name: "navwatch's algorithm", value: fmt.Sprintf("%d.%d.%d", scene.Version, voxelize.Version, stitch.Version), placing: true},
		{name: "up", value: string(m.Up), placing: true},
		{name: "bounds", value: bounds, placing: true},
		{name: "height", value: number(agent.Height)},
		{name: "radius", value: number(agent.Radius)},
		{name: "max_step", value: number(agent.MaxStep)},
		{name: "max_slope", value: number(agent.MaxSlope)},
		{name: "voxel_size", value: number(agent.VoxelSize)},
		{name: "voxel_height", value: number(agent.VoxelHeight)},
		{name: "tile_size", value: number(agent.VoxelSize * float64(agent.TileVoxels))},
		{name: "optimise_threshold", value: number(agent.OptimiseThreshold)},
		{name: "min_island_area", value: number(agent.MinIslandArea), stitching: true},
	}
}

// settingOf names a setting of an agent.
type settingOf struct{ agent, name string }

func encodeSettings(m *manifest.Manifest) []byte {
	var w wire.Writer
	w.Count(len(m.Agents))
	for _, agent := range m.Agents {
		settings := settingsOf(m, agent)
		w.Bytes([]byte(agent.Name))
		w.Count(len(settings))
		for _, s := range settings {
			w.Bytes([]byte(s.name))
			w.Bytes([]byte(s.value))
		}
	}
	return w
}

// decodeSettings returns nothing if the record is missing or damaged.
func decodeSettings(record []byte) map[settingOf]string {
	r, values := wire.NewReader(record), map[settingOf]string{}
	for range r.Count() {
		agent := string(r.Bytes())
		for range r.Count() {
			name := string(r.Bytes())
			values[settingOf{agent, name}] = string(r.Bytes())
		}
	}
	if r.Close() != nil {
		return nil
	}
	return values
}
