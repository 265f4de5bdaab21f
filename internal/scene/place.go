package scene

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// Placement is a file as one source places it.
type Placement struct {
	// Objects leaves out those that are ignored or miss the bounds.
	Objects []Object
	// Matched tells for each of the source's rules whether it matched anything.
	Matched []bool
	Annotations
	// UsesNames tells that the file names areas or agents, so that the placement also depends on [NamesID].
	UsesNames   bool
	Conventions Conventions
	// UnknownAreas are the areas that properties name and the manifest lacks, in no order.
	UnknownAreas []string

	trimmedBytes int64
}

// PlacementID is equal for sources and world settings that make the same objects and annotations of any one file.
func PlacementID(entry *manifest.Source, world WorldSettings) uint64 {
	w := make(wire.Writer, 0, 256)
	w.Uint(Version)
	w.Uint(uint64(world.Frame))
	wire.WriteEach(w.Vec, entry.Scale, entry.Rotation, entry.Position, entry.Size)
	wire.WriteEach(w.Text, string(entry.Up), string(entry.Role), string(entry.Solid), string(entry.GameMode))
	wire.WriteEach(w.Bool, entry.TwoSided, entry.NoConventions, entry.Hidden)
	w.Bool(source.LooksLikeGlob(entry))
	writeGround(&w, world, entry.Area, entry.MaxSlope)
	wire.WriteList(&w, entry.CollisionLayers, w.Count)
	w.Count(len(entry.Markers))
	wire.WriteEach(w.Text, entry.Markers...)
	w.Count(len(entry.Rules))
	for _, rule := range entry.Rules {
		wire.WriteEach(w.Text, rule.Object, rule.Material, rule.Class, rule.Group, string(rule.Role), string(rule.Solid))
		writeGround(&w, world, rule.Area, rule.MaxSlope)
		w.Bool(rule.TwoSided != nil)
		if rule.TwoSided != nil {
			w.Bool(*rule.TwoSided)
		}
	}
	if world.Bounds != nil {
		wire.WriteEach(w.Vec, world.Bounds.Min, world.Bounds.Max)
	}
	return xxhash.Sum64(w)
}

// NamesID is equal for world settings in which properties may name the same areas and agents.
func NamesID(world WorldSettings) uint64 {
	var w wire.Writer
	wire.WriteList(&w, world.Agents, w.Text)
	for _, name := range slices.Sorted(maps.Keys(world.Areas)) {
		w.Text(name)
		w.Uint(uint64(world.Areas[name]))
	}
	return xxhash.Sum64(w)
}

// writeGround writes the area's number, which is what objects keep of it.
func writeGround(w *wire.Writer, world WorldSettings, area string, maxSlope *float64) {
	w.Bool(area != "")
	w.Uint(uint64(world.Areas[area]))
	w.Bool(maxSlope != nil)
	if maxSlope != nil {
		w.Float(*maxSlope)
	}
}

// Place applies a source's transform and rules to the file.
func Place(pool *parallel.Pool, c *source.Content, entry *manifest.Source, world WorldSettings) (Placement, error) {
	if c.SkippedBy(entry) {
		return Placement{}, nil
	}
	if c.IsPicture() {
		return Placement{}, diag.New("heightmap_colour", "this is a picture of a navmesh, not a heightmap; name another file").In(c.Name, 0)
	}
	toWorld, err := transformOf(c, entry, world.Frame)
	if err != nil {
		return Placement{}, err
	}
	c = inGameMode(c, entry)
	rules := newRuleSet(c, entry, world)
	if err := rules.firstFault(c); err != nil {
		return Placement{}, err
	}
	placement := Placement{Matched: rules.matched}
	points := pointPlacer{rules, c, toWorld, &placement.Markup}
	if err := points.place(); err != nil {
		return Placement{}, err
	}
	objects, uses, err := rules.apply(pool, c.Instances)
	if err != nil {
		return Placement{}, err
	}
	if err := pool.Each(len(objects), func(i int) error {
		objects[i].File, objects[i].Transform = c.Name, objects[i].Transform.Then(toWorld)
		return objects[i].measure()
	}); err != nil {
		return Placement{}, err
	}
	placement.sort(objects, uses, world.Bounds)
	placement.Warnings, placement.UsesNames = rules.warnings.warnings, rules.properties.usesNames
	placement.Conventions, placement.UnknownAreas = rules.conventions.found, slices.Collect(maps.Keys(rules.properties.unknownAreas))
	for _, m := range rules.trimmed {
		placement.trimmedBytes += m.Bytes()
	}
	return placement, nil
}

// sort puts each object where its use belongs, unless it misses the bounds.
func (p *Placement) sort(objects []Object, uses []use, bounds *geom.Box) {
	p.Objects = objects[:0]
	for i, o := range objects {
		reach := o.Box
		if uses[i].role == mesh.Volume {
			reach.Min[1] = math.Inf(-1) // a sheet reaches the ground beneath it
		}
		switch {
		case bounds != nil && !bounds.Meets(reach):
		case uses[i].role == mesh.Volume:
			p.MeshVolumes = append(p.MeshVolumes, MeshVolume{new(o), uses[i].area})
		case uses[i].role == mesh.Door:
			p.Doors = append(p.Doors, new(o))
		default:
			p.Objects = append(p.Objects, o)
		}
	}
}

// transformOf returns the transform that leads from the file's frame, by way of the manifest's, to the internal one.
func transformOf(c *source.Content, entry *manifest.Source, frame geom.Frame) (mesh.Transform, error) {
	own := frame
	if up := cmp.Or(entry.Up, c.Up); up != "" {
		own = up.Frame()
	}
	t := mesh.Linear(own.In)
	if c.Heightmap {
		if entry.Size == [3]float64{} {
			return t, diag.New("missing_key", "a heightmap has no scale of its own; give its [[source]] the extent along "+
				"x, y and z, as in size = %s", map[geom.Frame]string{geom.YUp: "[1024, 120, 1024]", geom.ZUp: "[1024, 1024, 120]"}[own]).In(c.Name, 0)
		}
		// Seen from above, the picture is never mirrored, and lies on the positive side of each of the file's axes.
		box := own.BoxIn(geom.Box{Max: entry.Size})
		t = mesh.Scaling(box.Max.Sub(box.Min))
		t.Offset = box.Min
	}
	t = t.Then(mesh.Linear(frame.Out)).Then(mesh.Scaling(entry.Scale))
	for axis, degrees := range entry.Rotation {
		t = t.Then(mesh.Rotation(axis, degrees))
	}
	t.Offset = t.Offset.Add(entry.Position)
	return t.Then(mesh.Linear(frame.In)), nil
}

// Bytes returns about how much memory the placement takes besides its file's content.
func (p *Placement) Bytes() int64 {
	return int64(len(p.Objects))*int64(unsafe.Sizeof(Object{})) + p.trimmedBytes
}
