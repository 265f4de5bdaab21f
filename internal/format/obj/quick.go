package obj

import (
	"encoding/binary"
	"math"
	"math/bits"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/scan"
)

// This file reads vertices and faces in the plain forms that exporters write. At anything else, errors included, it
// gives up without a trace, and the statement is read again by the general code.

// textMargin is how many bytes must follow the start of a line for the assembly to read it, or for a window to start
// anywhere in it. So many line ends follow a chunk's text.
const textMargin = 64

// window is the text from some point on. Its fixed size spares the bounds checks of the loads from it.
type window [40]byte

func windowAt(text []byte, at int) *window { return (*window)(text[at : at+len(window{})]) }

// digits returns the value and the number of the decimal digits, up to eight, at an offset below 32. It works on all
// eight bytes at once, since the end of a loop over them would be mispredicted for most numbers.
func (w *window) digits(at int) (value uint64, count int) {
	word := w.word(at)
	count = bits.TrailingZeros64(notDigits(word)) >> 3
	return valueOf(word << uint(64-8*count)), count
}

// word returns the eight bytes at an offset below 32, such that each digit is its value.
func (w *window) word(at int) uint64 {
	return binary.LittleEndian.Uint64(w[at&31:]) ^ 0x3030303030303030
}

// notDigits returns a word whose lowest bit that is set, if any, is in the first byte that is no digit.
func notDigits(word uint64) uint64 { return (word + 0x7676767676767676 | word) & 0x8080808080808080 }

// valueOf takes eight digits, the last in the highest byte.
func valueOf(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF) * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

var powersOfTen = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// quickNumber reads a number that is followed by white space, and returns its end, or 0 if it gives up.
func quickNumber(text []byte, start int) (number float64, end int) {
	w := windowAt(text, start)
	var sign, mantissa uint64
	if w[0] == '-' {
		sign = 1
	}
	for end = int(sign); end < 10 && w[end&31]-'0' <= 9; end++ { // short, and as long as that of the vertex before
		mantissa = 10*mantissa + uint64(w[end&31]-'0')
	}
	whole, places := end-int(sign), 0
	if w[end&31] == '.' {
		var fraction uint64
		fraction, places = w.digits(end + 1)
		mantissa = mantissa*powersOfTen[places&15] + fraction
		end += 1 + places
		if w[end&31] > ' ' {
			fraction, more := w.digits(end)
			mantissa = mantissa*powersOfTen[more&15] + fraction
			end, places = end+more, places+more
		}
	}
	if w[end&31] > ' ' || whole+places == 0 || whole+places > 15 {
		return longNumber(text, start)
	}
	// Both operands are exact, so the quotient is correctly rounded (Clinger, 1990).
	number = float64(int64(mantissa)) / float64(int64(powersOfTen[places&15]))
	return math.Float64frombits(math.Float64bits(number) | sign<<63), start + end
}

func longNumber(text []byte, start int) (number float64, end int) {
	for end = start; text[end] > ' '; {
		end++
	}
	number, ok := scan.Number(text[start:end])
	if !ok || !scan.IsFinite(number) {
		return 0, 0
	}
	return number, end
}

// plainVertices reads as many whole lines as the assembly can, and returns the start of the next.
func (p *parser) plainVertices(text []byte, at int) int {
	count, next := readPlainVertices(text, at, p.vertices[len(p.vertices):cap(p.vertices)])
	p.vertices, p.lines = p.vertices[:len(p.vertices)+count], p.lines+count
	return next
}

// quickVertex reads the numbers of a "v" statement, and returns the end of its line, or 0 if it gives up.
func (p *parser) quickVertex(text []byte, at int) int {
	n := len(p.vertices)
	grown := append(p.vertices, geom.Vec{}) //nolint:gocritic // kept only if the line is good
	for count := 0; ; count++ {
		if text[at] != ' ' {
			return 0
		}
		for at++; text[at] == ' '; {
			at++
		}
		if count >= 3 && isLineEnd(text[at]) {
			break
		}
		var number float64
		if number, at = quickNumber(text, at); at == 0 {
			return 0
		}
		if count < 3 {
			grown[n][count] = number
		}
		if count >= 2 && isLineEnd(text[at]) {
			break
		}
	}
	p.vertices = grown
	return at
}

// quickTriangle reads an "f" statement of three positive numbers, and returns the end of its line, or 0 if it gives up.
func (p *parser) quickTriangle(text []byte, at int) int {
	w := windowAt(text, at+1)
	a, end := w.digits(0)
	if w[end&31] != ' ' {
		return 0
	}
	b, count := w.digits(end + 1)
	end += 1 + count
	if w[end&31] != ' ' {
		return 0
	}
	c, count := w.digits(end + 1)
	end += 1 + count
	if !isLineEnd(w[end&31]) || a == 0 || b == 0 || c == 0 {
		return 0
	}
	p.needed = max(p.needed, int(max(a, b, c)))
	p.addTriangle(uint32(a-1), uint32(b-1), uint32(c-1))
	return at + 1 + end
}

// plainTriangles reads as many whole lines as the assembly can, and returns the start of the next. Those are such as "f 1 2/2 3//3", with
// up to seven digits in a vertex number and under 64 bytes before the line's end. There are none without AVX2.
func (p *parser) plainTriangles(text []byte, at int) int {
	into := p.triangles[len(p.triangles):cap(p.triangles)]
	if !useAVX2 || len(into) == 0 {
		return at
	}
	count, next, needed := facesAVX2(&text[0], at, len(text)-textMargin, &into[0], len(into))
	p.triangles, p.lines, p.needed = p.triangles[:len(p.triangles)+count], p.lines+count, max(p.needed, int(needed))
	return next
}

// quickFace reads an "f" statement of any length, and returns the end of its line, or 0 if it gives up.
func (p *parser) quickFace(text []byte, at int) int {
	p.corners = p.corners[:0]
	for text[at] == ' ' {
		at++
		if text[at] <= ' ' {
			continue
		}
		sign := 1
		if text[at] == '-' {
			sign, at = -1, at+1
		}
		number, count := windowAt(text, at).digits(0)
		if number == 0 {
			return 0
		}
		for at += count; text[at] == '/'; at += count {
			at++
			if text[at] == '-' {
				at++
			}
			_, count = windowAt(text, at).digits(0)
		}
		p.corners = append(p.corners, sign*int(number))
	}
	if !isLineEnd(text[at]) || len(p.corners) < 3 {
		return 0
	}
	p.addFace()
	return at
}

// readPlainVertices reads lines such as "v -1.5 0 2.25" from an offset on, for as long as they have just that form, and no
// number has over 15 characters. It returns how many it has read, which are none without AVX2, and where the next starts.
// Each number is rounded correctly.
func readPlainVertices(text []byte, at int, into []geom.Vec) (count, next int) {
	const lookBack = 16
	if !useAVX2 || at < lookBack || len(into) == 0 {
		return 0, at
	}
	return verticesAVX2(&text[0], at, len(text)-textMargin, &into[0], len(into))
}
