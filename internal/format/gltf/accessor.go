package gltf

import (
	"cmp"
	"encoding/binary"
	"math"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
)

// The component types.
const (
	signedByte    = 5120
	unsignedByte  = 5121
	signedShort   = 5122
	unsignedShort = 5123
	unsignedInt   = 5125
	float         = 5126
)

var (
	componentBytes = map[integer]int64{signedByte: 1, unsignedByte: 1, signedShort: 2, unsignedShort: 2, unsignedInt: 4, float: 4}
	componentsOf   = map[string]int64{"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
)

// accessor is a typed array. It is read an element at a time, so that a primitive which uses a little of a vast one
// costs little.
type accessor struct {
	*accessorJSON
	index integer
	// load must have succeeded before any element is read. Any goroutine may call it.
	load func() error

	dense, sparseIndices, sparseValues strided
	// replaced gives the place among the sparse values of each element that has one.
	replaced map[uint32]int
}

// strided is a run of elements in a view. Without a view, all are zero.
type strided struct {
	view           *view
	offset, stride int64
	data           []byte
}

var zeroElement [64]byte

func (s *strided) load() error {
	if s.view == nil {
		s.data = zeroElement[:]
		return nil
	}
	data, err := s.view.load()
	if err == nil {
		s.data = data[s.offset:]
	}
	return err
}

func (s *strided) at(i int) []byte { return s.data[i*int(s.stride):] }

// accessor plans to read an accessor, which must be of the given type.
func (r *reader) accessor(index integer, kind string) (*accessor, error) {
	source, err := element(r.doc.Accessors, "accessor", index)
	if err != nil {
		return nil, err
	}
	if source.Type != kind {
		return nil, invalid("accessor %d is of type %q, where %s is needed", index, source.Type, kind)
	}
	if a := r.accessors[index]; a != nil {
		return a, nil
	}
	a := &accessor{accessorJSON: source, index: index}
	if err := r.locate(a); err != nil {
		return nil, within(label("accessor", index, ""), err)
	}
	a.load, r.accessors[index] = sync.OnceValue(a.read), a
	return a, nil
}

func (r *reader) locate(a *accessor) (err error) {
	size := componentBytes[a.ComponentType] * componentsOf[a.Type]
	switch {
	case size == 0:
		return invalid("its componentType is %d", a.ComponentType)
	case a.Count < 0 || a.Count > math.MaxUint32:
		return invalid("its count is %d", a.Count)
	case a.BufferView != nil:
		a.dense, err = r.strided(*a.BufferView, a.ByteOffset, a.Count, size)
	}
	s := a.Sparse
	switch {
	case err != nil || s == nil:
		return err
	case s.Count < 0 || s.Count > a.Count:
		return invalid("it replaces %d of its %d elements", s.Count, a.Count)
	case !isIndexType(s.Indices.ComponentType):
		return invalid("its sparse indices have componentType %d", s.Indices.ComponentType)
	}
	if a.sparseIndices, err = r.strided(s.Indices.BufferView, s.Indices.ByteOffset, s.Count, componentBytes[s.Indices.ComponentType]); err != nil {
		return err
	}
	const mapEntryBytes = 32
	a.sparseValues, err = r.strided(s.Values.BufferView, s.Values.ByteOffset, s.Count, size)
	return cmp.Or(err, r.spend(int64(s.Count)*mapEntryBytes))
}

func (r *reader) strided(viewIndex, offset, count integer, size int64) (strided, error) {
	v, err := r.view(viewIndex)
	if err != nil {
		return strided{}, err
	}
	s := strided{view: v, offset: int64(offset), stride: cmp.Or(v.stride, size)}
	switch {
	case s.stride < size:
		return s, invalid("its elements of %d bytes lie %d apart", size, s.stride)
	case s.offset < 0 || s.offset > v.length || s.offset+int64(count-1)*s.stride+size > v.length:
		return s, invalid("%d elements from byte %d do not fit the %d bytes of buffer view %d", count, offset, v.length, viewIndex)
	}
	return s, nil
}

func (a *accessor) read() error {
	if err := cmp.Or(a.dense.load(), a.sparseIndices.load(), a.sparseValues.load()); err != nil || a.Sparse == nil {
		return err
	}
	a.replaced = make(map[uint32]int, a.Sparse.Count)
	for k := range int(a.Sparse.Count) {
		i := whole(a.sparseIndices.at(k), a.Sparse.Indices.ComponentType)
		if integer(i) >= a.Count {
			return diag.New("gltf_index", "accessor %d replaces element %d of %d; export the file again", a.index, i, a.Count)
		}
		a.replaced[i] = k
	}
	return nil
}

// loadAll loads those of the accessors that are not nil.
func loadAll(accessors ...*accessor) error {
	for _, a := range accessors {
		if a == nil {
			continue
		}
		if err := a.load(); err != nil {
			return err
		}
	}
	return nil
}

// blank reports whether the file holds no data for the accessor.
func (a *accessorJSON) blank() bool { return a.BufferView == nil && a.Sparse == nil }

func (a *accessor) element(i int) []byte {
	if a.replaced != nil {
		if k, ok := a.replaced[uint32(i)]; ok {
			return a.sparseValues.at(k)
		}
	}
	return a.dense.at(i)
}

func isIndexType(componentType integer) bool {
	return componentType == unsignedByte || componentType == unsignedShort || componentType == unsignedInt
}

// whole reads a number of one of the index types.
func whole(data []byte, componentType integer) uint32 {
	switch componentType {
	case unsignedByte:
		return uint32(data[0])
	case unsignedShort:
		return uint32(binary.LittleEndian.Uint16(data))
	}
	return binary.LittleEndian.Uint32(data)
}

// numbers fills into with the components of an element.
func (a *accessor) numbers(i int, into []float64) {
	data := a.element(i)
	for k := range into {
		var value, one float64
		switch a.ComponentType {
		case float:
			into[k] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*k:])))
			continue
		case signedByte:
			value, one = float64(int8(data[k])), math.MaxInt8
		case unsignedByte:
			value, one = float64(data[k]), math.MaxUint8
		case signedShort:
			value, one = float64(int16(binary.LittleEndian.Uint16(data[2*k:]))), math.MaxInt16
		case unsignedShort:
			value, one = float64(binary.LittleEndian.Uint16(data[2*k:])), math.MaxUint16
		default:
			value, one = float64(binary.LittleEndian.Uint32(data[4*k:])), math.MaxUint32
		}
		if a.Normalized {
			value = max(value/one, -1)
		}
		into[k] = value
	}
}

func (a *accessor) vector(i int) (v geom.Vec) {
	a.numbers(i, v[:])
	return v
}
