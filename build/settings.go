package build

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/bake/bsp"
	"navwatch/internal/base/wire"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/scene"
	"navwatch/manifest"
	"navwatch/voxelize"
)

// settingsSummary names the store's record of the settings that its navmeshes were built with. Keys alone would show
// that something has changed, but not what.
const settingsSummary = "settings"

// methodSummary names the store's record of [manifest.Manifest.MethodOverride], if the last build had one.
const methodSummary = "method"

// setting is one of an agent's settings, as people write it.
type setting struct {
	name, value string
	// placing marks a setting that decides how objects are placed, and stitching a setting that changes no tile.
	placing, stitching bool
	// list marks a setting whose value is only a hash.
	list bool
}

// settings lists all that status compares with the last build.
func (l *level) settings(agent manifest.Agent) []setting {
	m := l.manifest
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', 10, 64) }
	bounds := "everything"
	if m.Bounds != nil {
		bounds = fmt.Sprintf("{min = %s, max = %s}", listOf(m.Bounds.Min), listOf(m.Bounds.Max))
	}
	var costs []string
	for _, area := range m.Areas {
		costs = append(costs, area.Name+" = "+number(area.Cost))
	}
	list := func(name, text string) setting {
		return setting{name: name, value: strconv.FormatUint(fingerprint(text), 16), stitching: true, list: true}
	}
	return []setting{
		{name: "navwatch's algorithm", value: fmt.Sprintf("%d.%d.%d.%d.%d", scene.Version, voxelize.Version, bsp.Version, stitch.Version, offmesh.Version), placing: true},
		{name: "up", value: string(m.Up), placing: true},
		{name: "bounds", value: bounds, placing: true},
		{name: "method", value: string(agent.Method)},
		{name: "height", value: number(agent.Height)},
		{name: "radius", value: number(agent.Radius)},
		{name: "max_step", value: number(agent.MaxStep)},
		{name: "max_gap", value: number(agent.MaxGap)},
		{name: "max_slope", value: number(agent.MaxSlope)},
		{name: "voxel_size", value: number(agent.VoxelSize)},
		{name: "voxel_height", value: number(agent.VoxelHeight)},
		{name: "tile_size", value: number(agent.VoxelSize * float64(agent.TileVoxels))},
		{name: "optimise_threshold", value: number(agent.OptimiseThreshold)},
		{name: "min_island_area", value: number(agent.MinIslandArea), stitching: true},
		{name: "max_drop", value: number(agent.MaxDrop), stitching: true},
		{name: "max_jump", value: number(agent.MaxJump), stitching: true},
		{name: "max_climb", value: number(agent.MaxClimb), stitching: true},
		{name: "keep", value: keepText(m), stitching: true},
		{name: "costs", value: "{" + strings.Join(costs, ", ") + "}", stitching: true},
		list("links", l.linksText(agent.Name)),
		list("markers", l.markersText()),
		list("checks", l.routesText(agent.Name)),
	}
}

func listOf(p [3]float64) string { return fmt.Sprintf("[%v, %v, %v]", p[0], p[1], p[2]) }

// fingerprint hashes values by their text. It is never zero.
func fingerprint(values ...any) uint64 { return max(1, xxhash.Sum64String(fmt.Sprintln(values...))) }

// The texts of lists leave out lines and files, so that a comment or a new name for a file changes nothing.

func (l *level) markersText() string {
	var text []byte
	for _, marker := range l.checks.Markers {
		text = fmt.Appendln(text, strconv.Quote(marker.Name), marker.At)
	}
	return string(text)
}

// routesText takes the routes of one agent, or all if the name is empty.
func (l *level) routesText(agent string) string {
	var text []byte
	for _, route := range l.checks.Routes {
		route.Line = 0
		if agent == "" || agent == route.Agent {
			text = fmt.Appendf(text, "%#v\n", route)
		}
	}
	return string(text)
}

// settingOf names a setting of an agent.
type settingOf struct{ agent, name string }

func (l *level) encodeSettings() (w wire.Writer) {
	wire.WriteList(&w, l.manifest.Agents, func(agent manifest.Agent) {
		w.Text(agent.Name)
		wire.WriteList(&w, l.settings(agent), func(s setting) {
			w.Text(s.name)
			w.Text(s.value)
		})
	})
	return w
}

// decodeSettings returns nothing if the record is missing or damaged.
func decodeSettings(record []byte) map[settingOf]string {
	r, values := wire.NewReader(record), map[settingOf]string{}
	for range r.Count() {
		agent := r.Text()
		for range r.Count() {
			name := r.Text()
			values[settingOf{agent, name}] = r.Text()
		}
	}
	if r.Close() != nil {
		return nil
	}
	return values
}
