package scene

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/manifest"
)

// Placement is a file as one source places it.
type Placement struct {
	// Objects leaves out those that are ignored or miss the bounds.
	Objects []Object
	// Matched tells for each of the source's rules whether it matched anything.
	Matched []bool
	Markers []Marker

	trimmedBytes int64
}

// PlacementID is equal for sources and stages that make the same objects and markers of any one file.
func PlacementID(source *manifest.Source, stage WorldSettings) uint64 {
	w := make(wire.Writer, 0, 256)
	w.Uint(Version)
	w.Uint(uint64(stage.Frame))
	writeVectors(&w, source.Scale, source.Rotation, source.Position, source.Size)
	writeWords(&w, string(source.Up), string(source.Role), string(source.Solid))
	w.Bool(source.TwoSided)
	w.Bool(looksLikeGlob(source))
	writeGround(&w, stage, source.Area, source.MaxSlope)
	w.Count(len(source.Markers))
	writeWords(&w, source.Markers...)
	w.Count(len(source.Rules))
	for _, rule := range source.Rules {
		writeWords(&w, rule.Object, rule.Material, rule.Class, string(rule.Role), string(rule.Solid))
		writeGround(&w, stage, rule.Area, rule.MaxSlope)
		w.Bool(rule.TwoSided != nil)
		if rule.TwoSided != nil {
			w.Bool(*rule.TwoSided)
		}
	}
	if stage.Bounds != nil {
		writeVectors(&w, stage.Bounds.Min, stage.Bounds.Max)
	}
	return xxhash.Sum64(w)
}

// writeGround writes the area's number, which is what objects keep of it.
func writeGround(w *wire.Writer, stage WorldSettings, area string, maxSlope *float64) {
	w.Bool(area != "")
	w.Uint(uint64(stage.Areas[area]))
	w.Bool(maxSlope != nil)
	if maxSlope != nil {
		w.Float(*maxSlope)
	}
}

func writeWords(w *wire.Writer, words ...string) {
	for _, word := range words {
		w.Bytes([]byte(word))
	}
}

// Place applies a source's transform and rules to the file.
func (c *Content) Place(pool *parallel.Pool, source *manifest.Source, stage WorldSettings) (Placement, error) {
	if c.exported && foundByGlob(source, c.name) {
		return Placement{}, nil
	}
	if c.isPicture() {
		return Placement{}, diag.New("heightmap_colour", "this is a picture of a navmesh, not a heightmap; name another file").In(c.name, 0)
	}
	toWorld, err := c.toWorld(source, stage.Frame)
	if err != nil {
		return Placement{}, err
	}
	markers, err := c.markers(source, toWorld)
	if err != nil {
		return Placement{}, err
	}
	rules := newRuleBook(source, stage.Areas, c.format.heightmap)
	objects, err := rules.apply(pool, c.instances)
	if err != nil {
		return Placement{}, err
	}
	if err := pool.Each(len(objects), func(i int) error {
		objects[i].File, objects[i].Transform = c.name, objects[i].Transform.Then(toWorld)
		return objects[i].measure()
	}); err != nil {
		return Placement{}, err
	}
	objects = slices.DeleteFunc(objects, func(o Object) bool { return stage.Bounds != nil && !stage.Bounds.Meets(o.Box) })
	placement := Placement{Objects: objects, Matched: rules.matched, Markers: markers}
	for _, m := range rules.trimmed {
		if m != nil {
			placement.trimmedBytes += meshBytes(m)
		}
	}
	return placement, nil
}

// toWorld leads from the file's frame, by way of the manifest's, to the internal one.
func (c *Content) toWorld(source *manifest.Source, frame geom.Frame) (mesh.Transform, error) {
	own := frame
	if up := cmp.Or(source.Up, c.format.up); up != "" {
		own = frameOf(up)
	}
	t := mesh.Linear(own.In)
	if c.format.heightmap {
		if source.Size == [3]float64{} {
			return t, diag.New("missing_key", "a heightmap has no scale of its own; give its [[source]] the extent along "+
				"x, y and z, as in size = %s", map[geom.Frame]string{geom.YUp: "[1024, 120, 1024]", geom.ZUp: "[1024, 1024, 120]"}[own]).In(c.name, 0)
		}
		// Seen from above, the picture is never mirrored, and lies on the positive side of each of the file's axes.
		box := own.BoxIn(geom.Box{Max: source.Size})
		t = mesh.Scaling(box.Max.Sub(box.Min))
		t.Offset = box.Min
	}
	t = t.Then(mesh.Linear(frame.Out)).Then(mesh.Scaling(source.Scale))
	for axis, degrees := range source.Rotation {
		t = t.Then(mesh.Rotation(axis, degrees))
	}
	t.Offset = t.Offset.Add(source.Position)
	return t.Then(mesh.Linear(frame.In)), nil
}

func frameOf(up manifest.Axis) geom.Frame {
	if up == manifest.UpZ {
		return geom.ZUp
	}
	return geom.YUp
}
