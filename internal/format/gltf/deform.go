package gltf

import (
	"fmt"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// morph is a morph target whose weight is not zero.
type morph struct {
	offsets *accessor
	weight  float64
}

func (r *reader) morphs(source *primitiveJSON, weights []float64, positions *accessor) ([]morph, error) {
	var morphs []morph
	for i, target := range source.Targets[:min(len(source.Targets), len(weights))] {
		index, moves := target["POSITION"]
		if !moves || weights[i] == 0 {
			continue
		}
		if !scan.IsFinite(weights[i]) {
			return nil, notFinite("the weight of morph target %d", i)
		}
		offsets, err := r.attribute(index, "VEC3", positions)
		if err != nil {
			return nil, err
		}
		morphs = append(morphs, morph{offsets, weights[i]})
	}
	return morphs, nil
}

// influence binds each vertex to four joints.
type influence struct{ joints, weights *accessor }

func (r *reader) influences(source *primitiveJSON, positions *accessor) ([]influence, error) {
	var sets []influence
	for {
		joints, hasJoints := source.Attributes[fmt.Sprint("JOINTS_", len(sets))]
		weights, hasWeights := source.Attributes[fmt.Sprint("WEIGHTS_", len(sets))]
		if !hasJoints || !hasWeights {
			return sets, nil
		}
		var set influence
		var err error
		if set.joints, err = r.attribute(joints, "VEC4", positions); err != nil {
			return nil, err
		}
		if set.weights, err = r.attribute(weights, "VEC4", positions); err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
}

// skin is a skeleton as its nodes pose it.
type skin struct {
	index integer
	// load must have succeeded before joints, which lead from a mesh to the world, are used.
	load   func() error
	joints []mesh.Transform
}

func (r *reader) skin(index integer) (*skin, error) {
	if s := r.skins[index]; s != nil {
		return s, nil
	}
	source, err := element(r.doc.Skins, "skin", index)
	if err != nil {
		return nil, err
	}
	s := &skin{index: index}
	for _, joint := range source.Joints {
		node, err := element(r.tree.nodes, "node", joint)
		if err == nil {
			err = node.err
		}
		if err != nil {
			return nil, within(label("skin", index, ""), err)
		}
		s.joints = append(s.joints, node.world)
	}
	var inverses *accessor
	if source.InverseBindMatrices != nil {
		if inverses, err = r.accessor(*source.InverseBindMatrices, "MAT4"); err != nil {
			return nil, err
		}
		if int(inverses.Count) < len(s.joints) {
			return nil, invalid("accessor %d has %d matrices for %d joints", inverses.index, inverses.Count, len(s.joints))
		}
	}
	s.load, r.skins[index] = sync.OnceValue(func() error { return s.bind(inverses) }), s
	return s, nil
}

func (s *skin) bind(inverses *accessor) error {
	if err := loadAll(inverses); err != nil || inverses == nil {
		return err
	}
	for i := range s.joints {
		var matrix [16]float64
		inverses.numbers(i, matrix[:])
		s.joints[i] = fromColumns(&matrix).Then(s.joints[i])
	}
	return nil
}

// move returns where the joints carry a vertex. One that none of them holds stays where it is.
func (s *skin) move(v geom.Vec, vertex int, influences []influence) (geom.Vec, error) {
	var sum geom.Vec
	var total float64
	for _, set := range influences {
		var joints, weights [4]float64
		set.joints.numbers(vertex, joints[:])
		set.weights.numbers(vertex, weights[:])
		for k, joint := range joints {
			if weights[k] == 0 {
				continue
			}
			if !(joint >= 0 && joint < float64(len(s.joints))) {
				return v, diag.New("gltf_index", "accessor %d uses joint %v of %d; export the file again", set.joints.index, joint, len(s.joints))
			}
			sum, total = sum.Add(s.joints[int(joint)].Apply(v).Scale(weights[k])), total+weights[k]
		}
	}
	if total == 0 {
		return v, nil
	}
	return sum.Scale(1 / total), nil
}
