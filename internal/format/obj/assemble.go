package obj

import (
	"math"
	"slices"
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/format/mesh"
)

// object is the faces under one name, as they lie in the chunks.
type object struct {
	name      string
	part      bool
	stretches []stretch
	triangles int
	materials []mesh.MaterialRun
}

// stretch is the triangles of one object in one chunk.
type stretch struct {
	triangles [][3]uint32
	// offset is how many of the object's triangles precede it.
	offset int
	// low and high are the least and the greatest index.
	low, high uint32
}

func (d *document) assemble() (*mesh.Document, error) {
	objects := d.objects()
	if err := mesh.CheckCounts(0, int64(len(objects))); err != nil {
		return nil, err
	}
	instances := make([]mesh.Instance, len(objects))
	err := d.file.Pool.Each(len(objects), func(i int) error {
		m, err := d.meshOf(&objects[i])
		instances[i] = mesh.Instance{Node: mesh.Node{Name: objects[i].name}, Mesh: m, Transform: mesh.Identity(), Part: objects[i].part}
		return err
	})
	return &mesh.Document{Instances: instances}, err
}

// objects follows the labels through the file. A name that is repeated with no other faces between goes on.
func (d *document) objects() []object {
	var objects []object
	name, material, part := "", "", true
	for i := range d.chunks {
		c, done := &d.chunks[i], 0
		takeUpTo := func(end int) {
			if end == done {
				return
			}
			if n := len(objects); n == 0 || objects[n-1].name != name || objects[n-1].part != part {
				objects = append(objects, object{name: name, part: part})
			}
			objects[len(objects)-1].add(c.triangles[done:end:end], material)
			done = end
		}
		for _, l := range c.labels {
			takeUpTo(l.triangle)
			switch {
			case l.kind == 'u':
				material = l.name
			case l.kind == 'o':
				name, part = l.name, false
			case part:
				name = l.name
			}
		}
		takeUpTo(len(c.triangles))
	}
	return objects
}

func (o *object) add(triangles [][3]uint32, material string) {
	if n := len(o.materials); n == 0 || o.materials[n-1].Name != material {
		o.materials = append(o.materials, mesh.MaterialRun{First: o.triangles, Name: material})
	}
	o.stretches = append(o.stretches, stretch{triangles: triangles, offset: o.triangles})
	o.triangles += len(triangles)
}

// meshOf gives an object the vertices that it uses, and indices into them.
func (d *document) meshOf(o *object) (*mesh.Mesh, error) {
	if err := d.file.Pool.Each(len(o.stretches), func(i int) error {
		o.stretches[i].measure()
		return nil
	}); err != nil {
		return nil, err
	}
	low, high := uint32(math.MaxUint32), uint32(0)
	for _, s := range o.stretches {
		low, high = min(low, s.low), max(high, s.high)
	}
	m := &mesh.Mesh{Triangles: o.stretches[0].triangles, Materials: o.materials}
	if len(o.stretches) > 1 {
		m.Triangles = scratch.Make[[3]uint32](o.triangles)
	}
	if err := d.file.Pool.Each(len(o.stretches), func(i int) error {
		s := &o.stretches[i]
		into := m.Triangles[s.offset:][:len(s.triangles)]
		for t := range into {
			from, to := &s.triangles[t], &into[t]
			to[0], to[1], to[2] = from[0]-low, from[1]-low, from[2]-low
		}
		return nil
	}); err != nil {
		return nil, err
	}
	var err error
	if count := int(high-low) + 1; usesAll(m.Triangles, count) {
		m.Vertices, err = d.vertexRange(low, count)
	} else {
		m.Vertices = d.gather(m.Triangles, low, count)
	}
	return m, err
}

func (s *stretch) measure() {
	low, high := uint32(math.MaxUint32), uint32(0)
	for i := range s.triangles {
		t := &s.triangles[i]
		low, high = min(low, t[0], t[1], t[2]), max(high, t[0], t[1], t[2])
	}
	s.low, s.high = low, high
}

// tables holds scratch tables with an entry for each vertex in an object's range. All entries are zero between uses.
var tables = sync.Pool{New: func() any { return new([]uint32) }}

func usesAll(triangles [][3]uint32, count int) bool {
	if count > 3*len(triangles) {
		return false
	}
	reused := tables.Get().(*[]uint32)
	defer tables.Put(reused)
	*reused = scratch.Resize(*reused, count)
	used := *reused
	defer clear(used)
	for i := range triangles {
		t := &triangles[i]
		used[t[0]], used[t[1]], used[t[2]] = 1, 1, 1
	}
	return !slices.Contains(used, 0)
}

// vertexRange returns consecutive vertices, copying them only if they lie in several chunks.
func (d *document) vertexRange(low uint32, count int) ([]geom.Vec, error) {
	if rest := (&cursor{chunks: d.chunks}).from(low); len(rest) >= count {
		return rest[:count:count], nil
	}
	vertices := scratch.Make[geom.Vec](count)
	return vertices, d.file.Pool.Blocks(count, 1<<15, func(from, to int) {
		source := cursor{chunks: d.chunks}
		for from < to {
			from += copy(vertices[from:to], source.from(low+uint32(from)))
		}
	})
}

// gather copies those vertices of a range that the triangles use, and renumbers the triangles to match. Its cost
// follows the triangles and not the range, which may be the whole file for every object.
func (d *document) gather(triangles [][3]uint32, low uint32, count int) []geom.Vec {
	reused := tables.Get().(*[]uint32)
	*reused = scratch.Resize(*reused, count)
	used := mesh.Renumber(triangles, *reused, 0, 0)
	vertices, source := make([]geom.Vec, len(used)), cursor{chunks: d.chunks}
	for i, index := range used {
		vertices[i] = source.from(low + index)[0]
		(*reused)[index] = 0
	}
	tables.Put(reused) // not deferred: after a panic it is not clear
	return vertices
}
