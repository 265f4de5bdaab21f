package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// corners are those of eight triangles, one in each lane.
type corners struct{ x, y, z [3]Mem }

func (c *corners) normal() (nx, ny, nz vector) {
	edges := func(of [3]Mem) (u, v vector) { return sub(load(of[1]), of[0]), sub(load(of[2]), of[0]) }
	ux, vx := edges(c.x)
	uy, vy := edges(c.y)
	uz, vz := edges(c.z)
	return sub(mul(uy, vz), mul(uz, vy)), sub(mul(uz, vx), mul(ux, vz)), sub(mul(ux, vy), mul(uy, vx))
}

func extremes(of [3]Mem) (low, high vector) {
	first := load(of[0])
	return least(least(first, of[1]), of[2]), most(most(first, of[1]), of[2])
}

func sum(of [3]Mem) vector { return add(add(load(of[0]), of[1]), of[2]) }

// joined loads four lanes from each of two places.
func joined(lower, upper Mem) vector {
	both := YMM()
	VBROADCASTI128(lower, both)
	VINSERTI128(Imm(1), upper, both, both)
	return both
}

// transposed exchanges rows and columns in each half of four vectors.
func transposed(v [4]vector) [4]vector {
	lows, highs := binary(VPUNPCKLDQ), binary(VPUNPCKHDQ)
	a, b, c, d := lows(v[0], v[1]), lows(v[2], v[3]), highs(v[0], v[1]), highs(v[2], v[3])
	lows, highs = binary(VPUNPCKLQDQ), binary(VPUNPCKHQDQ)
	return [4]vector{lows(a, b), highs(a, b), lows(c, d), highs(c, d)}
}

// halves packs two numbers of 16 bits into each lane.
func halves(low, high vector) vector {
	out := YMM()
	VPBLENDW(Imm(0xaa), shiftLeft(high, Imm(16)), low, out)
	return out
}

var (
	times, plus, minus, over = binary(VMULPD), binary(VADDPD), binary(VSUBPD), binary(VDIVPD)
	leastDouble, mostDouble  = binary(VMINPD), binary(VMAXPD)
)

// inDoubles works out a formula in floating point, on half of the lanes at a time, and truncates its results.
func inDoubles(formula func(in []vector) []vector, inputs ...Mem) (results []vector) {
	for half := range 2 {
		var in []vector
		for _, input := range inputs {
			in = append(in, unary(VCVTDQ2PD)(input.Offset(16*half)))
		}
		for k, out := range formula(in) {
			whole := constant(0) // or the allocator takes its upper half to be in use from the start
			if VCVTTPD2DQY(out, whole.AsX()); half == 0 {
				results = append(results, whole)
			} else {
				VINSERTI128(Imm(1), whole.AsX(), results[k], results[k])
			}
		}
	}
	return results
}

func double(value float64) vector { return load(repeated(math.Float64bits(value))) }
