package obj

import "navwatch/internal/base/geom"

// textMargin is how many bytes must follow the start of a line for [readPlainVertices] to read it.
const textMargin = 64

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
