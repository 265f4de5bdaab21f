package gltf

import (
	"cmp"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// shape is the geometry of all of a mesh's primitives.
type shape struct {
	// mesh and name are those of the first mesh that has it.
	mesh       integer
	name       string
	primitives []primitive
	skin       *skin
	triangles  int64

	vertices []geom.Vec
	faces    [][3]uint32
}

// within places an error, if there is one, in the shape's mesh.
func (s *shape) within(err error) error {
	if err == nil {
		return nil
	}
	return within(label("mesh", s.mesh, s.name), err)
}

type primitive struct {
	mode      integer
	triangles int64
	// indices is nil if the positions are used in order.
	positions, indices *accessor
	morphs             []morph
	influences         []influence
}

func (p *primitive) accessors() []*accessor {
	all := []*accessor{p.positions, p.indices}
	for _, m := range p.morphs {
		all = append(all, m.offsets)
	}
	for _, set := range p.influences {
		all = append(all, set.joints, set.weights)
	}
	return all
}

// identity is equal for shapes that decode alike.
func (s *shape) identity() string {
	w := make(wire.Writer, 0, 32)
	w.Bool(s.skin != nil)
	if s.skin != nil {
		w.Count(int(s.skin.index))
	}
	for i := range s.primitives {
		p := &s.primitives[i]
		w.Count(int(p.mode))
		w.Count(len(p.influences))
		w.Count(len(p.morphs))
		for _, m := range p.morphs {
			w.Float(m.weight)
		}
		for _, a := range p.accessors() {
			w.Bool(a != nil)
			if a != nil {
				w.Count(int(a.index))
			}
		}
	}
	return string(w)
}

// cost is the memory that decoding takes. Deforming takes only time, and counts for a little.
func (s *shape) cost() (bytes int64) {
	for _, p := range s.primitives {
		bytes += p.triangles * int64(triangleBytes+4*(len(p.morphs)+len(p.influences)))
	}
	return bytes
}

func (s *shape) decode(pool *parallel.Pool) error {
	if s.skin != nil {
		if err := s.skin.load(); err != nil {
			return err
		}
	}
	s.faces = make([][3]uint32, s.triangles)
	used, rest, vertices := make([][]uint32, len(s.primitives)), s.faces, 0
	for i := range s.primitives {
		p := &s.primitives[i]
		if err := cmp.Or(pool.Err(), loadAll(p.accessors()...)); err != nil {
			return err
		}
		lowest, highest := p.connect(rest[:p.triangles])
		if integer(highest) >= p.positions.Count {
			return diag.New("gltf_index", "accessor %d uses vertex %d of the %d in accessor %d; export the file again",
				p.indices.index, highest, p.positions.Count, p.positions.index)
		}
		used[i] = renumber(rest[:p.triangles], lowest, highest, uint32(vertices))
		rest, vertices = rest[p.triangles:], vertices+len(used[i])
	}
	s.vertices = make([]geom.Vec, vertices)
	into := s.vertices
	for i, used := range used {
		const block = 1 << 15
		if err := pool.Each((len(used)+block-1)/block, func(b int) error {
			return s.primitives[i].place(into[b*block:], used[b*block:min(len(used), (b+1)*block)], s.skin)
		}); err != nil {
			return err
		}
		into = into[len(used):]
	}
	return nil
}

// connect fills faces with indices of positions, and returns their range.
func (p *primitive) connect(faces [][3]uint32) (lowest, highest uint32) {
	lowest = ^lowest
	for i := range faces {
		corners := [3]int{3 * i, 3*i + 1, 3*i + 2}
		switch p.mode {
		case triangleStrip:
			corners = [3]int{i, i + 1 + i%2, i + 2 - i%2}
		case triangleFan:
			corners = [3]int{i + 1, i + 2, 0}
		}
		for k, corner := range corners {
			index := uint32(corner)
			if p.indices != nil {
				index = whole(p.indices.element(corner), p.indices.ComponentType)
			}
			faces[i][k], lowest, highest = index, min(lowest, index), max(highest, index)
		}
	}
	return lowest, highest
}

// renumber gives consecutive numbers from first to the vertices that faces use, and returns their old ones.
func renumber(faces [][3]uint32, lowest, highest, first uint32) []uint32 {
	if span := int(highest-lowest) + 1; span <= 32*len(faces) {
		return mesh.Renumber(faces, make([]uint32, span), lowest, first)
	}
	// A table would cost more than the faces do.
	used := make([]uint32, 0, 3*len(faces))
	for _, face := range faces {
		used = append(used, face[:]...)
	}
	slices.Sort(used)
	used = slices.Compact(used)
	for i := range faces {
		for k, index := range &faces[i] {
			place, _ := slices.BinarySearch(used, index)
			faces[i][k] = first + uint32(place)
		}
	}
	return used
}

// place works out the positions of the used vertices.
func (p *primitive) place(into []geom.Vec, used []uint32, skin *skin) (err error) {
	for i, index := range used {
		v := &into[i]
		p.positions.numbers(int(index), v[:])
		for _, m := range p.morphs {
			*v = v.Add(m.offsets.vector(int(index)).Scale(m.weight))
		}
		if len(p.influences) > 0 {
			if *v, err = skin.move(*v, int(index), p.influences); err != nil {
				return err
			}
		}
		if !scan.IsFinite(v[:]...) {
			return notFinite("vertex %d of accessor %d", index, p.positions.index)
		}
	}
	return nil
}
