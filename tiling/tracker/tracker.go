// Package tracker knows which objects touch which tiles, and keeps that up to date at the cost of what has changed.
//
// Reuse is sound on three conditions, each of which spares the next step:
//
//   - a file whose stamp is the same, and was settled when it was last read, is not opened;
//   - a file whose bytes have the same hash is not parsed;
//   - an object with the same mesh, place and surfaces is not binned.
//
// A file's other inputs, such as a glTF's buffers, are held to the first two conditions with it.
//
// What a [Tracker] knows of each object fits in small summaries, which the store keeps, so all this holds from one
// process to the next. Geometry is then read only for the tiles that must be built.
//
// Within a [Budget], files are read in waves. What inputs need of those that do not fit goes to a temporary file, tile
// by tile, so a build need not parse them again and may take its tiles in any order.
//
// A Tracker is not safe for concurrent use, except that any number of goroutines may fill inputs from an [AgentGrid].
package tracker

import (
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/manifest"
	"navwatch/tiling"
)

// Tracker is a manifest's sources as they were at the last update.
type Tracker struct {
	traits tiling.MethodTraits
	world  scene.WorldSettings
	// markup is that of the manifest, and then that of the placements.
	markup *scene.Markup
	// savedMarkup is what the store was built with. After a restore it lacks the manifest's.
	savedMarkup *scene.Markup
	// files are by name, and placements by the name of their summary. ordered has the placements in the manifest's order.
	files      map[string]*file
	placements map[string]*placement
	ordered    []*placement
	// grids are distinct. agents has a grid for each agent.
	grids, agents []*AgentGrid
	// storedShapes has the shapes of each grid, by its ID, from a restore until the first update.
	storedShapes map[uint64][]tiling.Shape
	// unsaved names the summaries that the store may hold otherwise.
	unsaved map[string]bool
	// needs are the other inputs that the last update met, even if it failed.
	needs  []source.Need
	memory *memory
	// libraryWarnings are about the files that the last update's globs have skipped.
	libraryWarnings []diag.Diagnostic
}

// file is what is known of a source file.
type file struct {
	name string
	// listed is the file as the last update found it, or zero before the first.
	listed source.File
	stamp  filestamp.Stamp
	// settled is set if the same stamp proves the same bytes.
	settled bool
	recipe  uint64
	inputs  []source.Input
	// hash covers the file's bytes, its recipe and its inputs.
	hash     uint64
	hasFaces bool
	origins  []mesh.Origin
	// provisional marks a file that every update reads again, since its inputs do not decide its content.
	provisional bool
	held
}

// held is a file's part in memory.
type held struct {
	// content is nil until the file has been parsed, and once it has been let go.
	content *source.Content
	bytes   int64
	// used is the number of the last build that needed it.
	used int
}

// placement is one use of a file by a source.
type placement struct {
	key      string
	fileName string
	// hash is the hash of the file from which the objects came.
	hash    uint64
	objects []*object
	// matched tells for each of the source's rules whether it matched anything in this file.
	matched     []bool
	annotations scene.Annotations
	// names is the [scene.NamesID] on which it depends, or 0.
	names uint64
	// layouts are the IDs of the layouts on which the objects have been binned.
	layouts []uint64
	// source is nil until the first update, and loaded is set while the objects have their geometry.
	source *manifest.Source
	loaded bool
	// bytes is what that takes with all their binnings, besides the file's content.
	bytes int64
	// The totals of the objects.
	triangles int
	box       geom.Box
	facings   []tiling.Facing // by layout
}

type object struct {
	owner     *placement
	name      string
	line      int
	id        uint64
	triangles int
	box       geom.Box
	// binnings are by the owner's layouts. One that came from a summary has only its footprint.
	binnings []binning
	placed   *scene.Object
	// gone marks an object that the tiles' lists are to forget.
	gone bool
}

type binning struct {
	tiling.Footprint
	whole *tiling.Binning
	// spilled stands in for whole until the build ends, with a packet for each tile.
	spilled []spillRecord
}

func (b *binning) fillsInputs() bool { return b.whole != nil || b.spilled != nil }

// New returns a tracker that knows nothing.
func New(traits tiling.MethodTraits) *Tracker {
	return &Tracker{
		traits: traits, memory: &memory{}, markup: &scene.Markup{}, savedMarkup: &scene.Markup{},
		files: map[string]*file{}, placements: map[string]*placement{}, unsaved: map[string]bool{},
	}
}

// Frame returns the manifest's frame.
func (t *Tracker) Frame() geom.Frame { return t.world.Frame }

// AgentGrid returns an agent's tiles. Agents with the same settings share them.
func (t *Tracker) AgentGrid(agent int) *AgentGrid { return t.agents[agent] }

// AgentIndex returns an agent's place in the manifest, which is also that of its [AgentGrid]. The name "" is the first.
func AgentIndex(m *manifest.Manifest, name string) (int, error) {
	var known []string
	for i, agent := range m.Agents {
		if name == "" || name == agent.Name {
			return i, nil
		}
		known = append(known, strconv.Quote(agent.Name))
	}
	return 0, diag.New("unknown_agent", "the manifest has no agent %.60q; choose from %s, or add an [[agent]]",
		name, strings.Join(known, ", ")).In(m.Path, 0)
}

// Markup returns the markup of the manifest and the sources, which must not be changed.
func (t *Tracker) Markup() *scene.Markup { return t.markup }

// Extent returns the number of placed triangles, and their box in the internal frame.
func (t *Tracker) Extent() (triangles int, box geom.Box) {
	box = geom.EmptyBox()
	for _, p := range t.ordered {
		triangles, box = triangles+p.triangles, box.Union(p.box)
	}
	return triangles, box
}

// Box returns the box around the sources and the brushes.
func (t *Tracker) Box() geom.Box {
	_, box := t.Extent()
	for _, brush := range t.markup.Brushes {
		box = box.Union(brush.Box())
	}
	return box
}

// objectsOf returns the objects of some placements, in order.
func objectsOf(placements []*placement) (objects []*object) {
	for _, p := range placements {
		objects = append(objects, p.objects...)
	}
	return objects
}

// total adds up the placement's objects.
func (p *placement) total() {
	p.triangles, p.box, p.facings = 0, geom.EmptyBox(), make([]tiling.Facing, len(p.layouts))
	for _, o := range p.objects {
		p.triangles, p.box = p.triangles+o.triangles, p.box.Union(o.box)
		for i := range p.facings {
			p.facings[i] = p.facings[i].Add(o.binnings[i].Facing)
		}
	}
}

// on returns the object's binning on a layout, or nil.
func (o *object) on(layout uint64) *binning {
	if at := slices.Index(o.owner.layouts, layout); at >= 0 {
		return &o.binnings[at]
	}
	return nil
}
