package meshopt

import "encoding/binary"

// recent holds the last 16 values that were pushed.
type recent[T any] struct {
	values [16]T
	pushed int
	// misread is set once a value has been asked for that was never pushed.
	misread bool
}

func (r *recent[T]) push(value T) {
	r.values[r.pushed&15] = value
	r.pushed++
}

func (r *recent[T]) get(age byte) T {
	r.misread = r.misread || int(age) >= r.pushed
	return r.values[(r.pushed-1-int(age))&15]
}

type triangleDecoder struct {
	in       cursor
	table    []byte
	edges    recent[[2]uint32]
	vertices recent[uint32]
	// next is the first index that has not been used, and last the latest that was spelled out.
	next, last uint32
}

func decodeTriangles(out []byte, stride int, data []byte) bool {
	const tableBytes = 16
	triangles := len(out) / stride / 3
	if len(data) < 1+triangles+tableBytes || data[0] != 0xe1 {
		return false
	}
	d := triangleDecoder{in: cursor{rest: data[1+triangles : len(data)-tableBytes]}, table: data[len(data)-tableBytes:]}
	for i, code := range data[1 : 1+triangles] {
		var t [3]uint32
		if code < 0xf0 {
			t = d.onEdge(code>>4, code&15)
		} else {
			t = d.apart(code & 15)
			d.edges.push([2]uint32{t[1], t[0]})
		}
		d.edges.push([2]uint32{t[2], t[1]})
		d.edges.push([2]uint32{t[0], t[2]})
		for k, index := range t {
			putIndex(out, stride, 3*i+k, index)
		}
	}
	return d.in.finished() && !d.edges.misread && !d.vertices.misread
}

// onEdge decodes a triangle that shares a recent edge.
func (d *triangleDecoder) onEdge(age, third byte) [3]uint32 {
	edge := d.edges.get(age)
	var c uint32
	switch third {
	case 0:
		c = d.fresh()
	case 13:
		d.last--
		c = d.last
	case 14:
		d.last++
		c = d.last
	case 15:
		c = d.spelled()
	default:
		return [3]uint32{edge[0], edge[1], d.vertices.get(third)}
	}
	d.vertices.push(c)
	return [3]uint32{edge[0], edge[1], c}
}

// apart decodes a triangle that shares none.
func (d *triangleDecoder) apart(code byte) (t [3]uint32) {
	others := d.table[code]
	if code >= 14 {
		if others = d.in.byte(); others == 0 {
			d.next = 0
		}
	}
	sources := [3]byte{0, others >> 4, others & 15}
	if code == 15 {
		sources[0] = 15
	}
	for k, source := range sources {
		switch source {
		case 0:
			t[k] = d.fresh()
		case 15:
			t[k] = d.spelled()
		default:
			t[k] = d.vertices.get(source - 1)
		}
	}
	for k, source := range sources {
		if source == 0 || source == 15 {
			d.vertices.push(t[k])
		}
	}
	return t
}

func (d *triangleDecoder) fresh() uint32 {
	d.next++
	return d.next - 1
}

func (d *triangleDecoder) spelled() uint32 {
	d.last += unzigzag(d.in.varint())
	return d.last
}

func decodeIndices(out []byte, stride int, data []byte) bool {
	const padding = 4
	if len(data) < 1+padding || data[0] != 0xd1 {
		return false
	}
	in := cursor{rest: data[1 : len(data)-padding]}
	var baselines [2]uint32
	for i := range len(out) / stride {
		v := in.varint()
		baselines[v&1] += unzigzag(v >> 1)
		putIndex(out, stride, i, baselines[v&1])
	}
	return in.finished()
}

func putIndex(out []byte, stride, i int, index uint32) {
	if stride == 2 {
		binary.LittleEndian.PutUint16(out[2*i:], uint16(index))
	} else {
		binary.LittleEndian.PutUint32(out[4*i:], index)
	}
}
