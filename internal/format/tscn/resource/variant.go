package resource

import (
	"math"
	"strings"
)

// The tags of binary values, except those of [numberLists].
const (
	tagNil, tagBool, tagInt, tagReal, tagString      = 1, 2, 3, 4, 5
	tagNodePath, tagRID, tagObject, tagDictionary    = 22, 23, 24, 26
	tagArray, tagBytes, tagStrings                   = 30, 31, 34
	tagInt64, tagDouble, tagCallable, tagSignal      = 40, 41, 42, 43
	tagStringName                                    = 44
	objectNone, objectInternal, objectExternalByList = 0, 2, 3
)

type numberReader func(*binaryReader) float64

func readInt32(r *binaryReader) float64 { return float64(int32(r.uint32())) }
func readInt64(r *binaryReader) float64 { return float64(int64(r.uint64())) }
func readFloat32(r *binaryReader) float64 {
	return float64(math.Float32frombits(uint32(r.uint32())))
}
func readFloat64(r *binaryReader) float64 { return math.Float64frombits(r.uint64()) }

// readReal reads a number in the precision that the engine was built with.
func readReal(r *binaryReader) float64 {
	if r.hasDoubles {
		return readFloat64(r)
	}
	return readFloat32(r)
}

// numberLists holds by tag the values that are some numbers, or a packed array of such values.
var numberLists = map[int]struct {
	read    numberReader
	numbers int
	packed  bool
}{
	10: {readReal, 2, false},    // Vector2
	11: {readReal, 4, false},    // Rect2
	12: {readReal, 3, false},    // Vector3
	13: {readReal, 4, false},    // Plane
	14: {readReal, 4, false},    // Quaternion
	15: {readReal, 6, false},    // AABB
	16: {readReal, 9, false},    // Basis
	17: {readReal, 12, false},   // Transform3D
	18: {readReal, 6, false},    // Transform2D
	20: {readFloat32, 4, false}, // Color
	32: {readInt32, 1, true},
	33: {readFloat32, 1, true},
	35: {readReal, 3, true},
	36: {readFloat32, 4, true},
	37: {readReal, 2, true},
	45: {readInt32, 2, false}, // Vector2i
	46: {readInt32, 4, false}, // Rect2i
	47: {readInt32, 3, false}, // Vector3i
	48: {readInt64, 1, true},
	49: {readFloat64, 1, true},
	50: {readReal, 4, false},  // Vector4
	51: {readInt32, 4, false}, // Vector4i
	52: {readReal, 16, false}, // Projection
	53: {readReal, 4, true},
}

func (r *binaryReader) value(depth int) any {
	if depth > maxNesting {
		r.fail(damaged("its values lie too deep in each other"))
	}
	tag := r.uint32()
	switch tag {
	case tagNil, tagCallable, tagSignal:
		return nil
	case tagBool:
		return r.uint32() != 0
	case tagInt, tagRID:
		return readInt32(r)
	case tagInt64:
		return readInt64(r)
	case tagReal:
		return readReal(r)
	case tagDouble:
		return readFloat64(r)
	case tagString, tagStringName:
		return r.text()
	case tagNodePath:
		return r.nodePath()
	case tagObject:
		return r.object()
	case tagDictionary:
		entries := Properties{}
		for i := r.count(8); i > 0 && r.err == nil; i-- {
			key, _ := r.value(depth + 1).(string)
			entries[key] = r.value(depth + 1)
		}
		return entries
	case tagArray, tagStrings:
		items := []any{}
		for i := r.count(4); i > 0 && r.err == nil; i-- {
			if tag == tagStrings {
				items = append(items, r.text())
			} else {
				items = append(items, r.value(depth+1))
			}
		}
		return items
	case tagBytes:
		data := r.bytes(r.count(1))
		r.bytes(-len(data) & 3) // padding
		return data
	}
	list, known := numberLists[tag]
	if !known {
		r.fail(damaged("it has a value of an unknown type"))
		return nil
	}
	if list.packed {
		list.numbers *= r.count(4 * list.numbers)
	}
	numbers := make([]float64, list.numbers)
	for i := range numbers {
		numbers[i] = list.read(r)
	}
	return numbers
}

// maxPathBytes is far above any real path. A few bytes of indices could otherwise stand for any amount of text.
const maxPathBytes = 1 << 12

func (r *binaryReader) nodePath() string {
	const absoluteFlag = 0x8000
	count, subnames := r.uint16(), r.uint16()
	var names []string
	if subnames&absoluteFlag != 0 {
		names = append(names, "")
	}
	for length := 0; count > 0 && r.err == nil; count-- {
		name := r.name()
		if names, length = append(names, name), length+len(name); length > maxPathBytes {
			r.fail(damaged("a node path is too long"))
		}
	}
	for range subnames &^ absoluteFlag {
		r.name()
	}
	return strings.Join(names, "/")
}

func (r *binaryReader) object() any {
	switch r.uint32() {
	case objectNone:
	case objectInternal:
		return item(r, r.resources, r.uint32())
	case objectExternalByList:
		return item(r, r.externals, r.uint32())
	default:
		r.fail(tooOld())
	}
	return nil
}

// unbundle returns the nodes of a PackedScene, which are a run of indices into its lists of names, values and paths.
func (r *binaryReader) unbundle(bundle Properties) (nodes []Node) {
	const (
		none, flag, indexMask = math.MaxInt32, 1 << 30, 1<<24 - 1
		nameBits              = 18 // the bits above hold the place among siblings, plus one
	)
	names, outerPaths := texts(bundle["names"]), texts(bundle["node_paths"])
	values, _ := bundle["variants"].([]any)
	fields, _ := bundle["nodes"].([]float64)
	ids, _ := bundle["node_ids"].([]float64)
	outerIDs, _ := bundle["id_paths"].([]any)
	at := 0
	next := func() int {
		at++
		return int(item(r, fields, at-1))
	}
	var paths []string
	for at < len(fields) && r.err == nil {
		parent, _, class, name, instance := next(), next(), next(), next(), next()
		n := Node{Name: item(r, names, name&(1<<nameBits-1)), Index: name>>nameBits - 1, Properties: Properties{}}
		switch {
		case parent < 0 || parent == none:
		case parent&flag != 0:
			n.Parent = strings.TrimPrefix(item(r, outerPaths, parent&indexMask), "./")
			if parent&indexMask < len(outerIDs) {
				n.ParentIDs, _ = outerIDs[parent&indexMask].([]float64)
			}
		default:
			n.Parent = item(r, paths, parent)
		}
		if len(nodes) < len(ids) {
			n.ID = ids[len(nodes)]
		}
		if class != none {
			n.Class = item(r, names, class)
		}
		if base, inherits := bundle["base_scene"].(float64); inherits && len(nodes) == 0 {
			instance = int(base)
		}
		if instance >= 0 && instance&flag != 0 {
			n.Class = placeholderClass
		} else if instance >= 0 {
			n.Instance = item(r, values, instance)
		}
		for i := next(); i > 0 && r.err == nil; i-- {
			key := item(r, names, next()&^flag)
			n.Properties[key] = item(r, values, next())
		}
		for i := next(); i > 0 && r.err == nil; i-- {
			n.Groups = append(n.Groups, item(r, names, next()))
		}
		if len(n.Parent)+len(n.Name) > maxPathBytes {
			r.fail(damaged("a node path is too long"))
		}
		nodes, paths = append(nodes, n), append(paths, n.Path())
	}
	return nodes
}
