package meshopt

import (
	"encoding/binary"
	"math"
	"slices"
)

// filter returns what finishes the decoded bytes in place. It is nil for the filters of normals and colours.
func (s Stream) filter() func([]byte) {
	switch {
	case s.Filter == "" || s.Filter == "NONE":
		return func([]byte) {}
	case s.Mode != "ATTRIBUTES":
		return nil
	case s.Filter == "EXPONENTIAL":
		return exponential
	case s.Filter == "QUATERNION" && s.Stride == 8:
		return quaternion
	}
	return nil
}

// exponential turns an 8-bit exponent and a 24-bit mantissa into a float.
func exponential(data []byte) {
	for word := range slices.Chunk(data, 4) {
		v := int32(binary.LittleEndian.Uint32(word))
		binary.LittleEndian.PutUint32(word, math.Float32bits(float32(math.Ldexp(float64(v<<8>>8), int(v>>24)))))
	}
}

// quaternion restores a rotation's largest component from the other three. The fourth number gives their scale, and in
// its two low bits the place of the largest.
func quaternion(data []byte) {
	for q := range slices.Chunk(data, 8) {
		component := func(k int) int { return int(int16(binary.LittleEndian.Uint16(q[2*k:]))) }
		one, largest := float64(component(3)|3)*math.Sqrt2, component(3)&3
		x, y, z := float64(component(0))/one, float64(component(1))/one, float64(component(2))/one
		w := math.Sqrt(max(0, 1-float64(x*x)-float64(y*y)-float64(z*z)))
		for k, value := range [4]float64{w, x, y, z} {
			binary.LittleEndian.PutUint16(q[(largest+k)%4*2:], uint16(int16(math.Round(max(-1, min(1, value))*math.MaxInt16))))
		}
	}
}
