package scan

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
)

// Number reads a decimal number, or any of the ways in which C libraries print one that is not finite.
func Number(word []byte) (number float64, ok bool) {
	number, err := strconv.ParseFloat(string(word), 64)
	if err == nil || math.IsInf(number, 0) {
		return number, !slices.ContainsFunc(word, func(b byte) bool { return b == '_' || b|0x20 == 'x' }) // Go's own forms
	}
	unsigned := bytes.ToLower(bytes.TrimLeft(word, "+-"))
	return math.NaN(), bytes.HasPrefix(unsigned, []byte("nan")) || bytes.HasPrefix(unsigned, []byte("1.#"))
}

// IsFinite reports whether none of some numbers is infinite or NaN.
func IsFinite(numbers ...float64) bool {
	for _, number := range numbers {
		if !(math.Abs(number) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// BadNumber says why a word is not a finite number. The format's name starts the code.
func BadNumber(format string, word []byte) *diag.Diagnostic {
	if _, ok := Number(word); ok {
		return diag.New(format+"_not_finite", "the coordinate %.40q is not finite; repair or delete the vertex in the editor", word)
	}
	if bytes.ContainsRune(word, ',') {
		return diag.New(format+"_number", "the number %.40q has a comma; export the file again with decimal points, "+
			"and with spaces between numbers", word)
	}
	return diag.New(format+"_number", "%.40q is not a number; correct the line, or export the file again", word)
}

// IsBinary reports whether a word holds bytes that text does not.
func IsBinary(word []byte) bool {
	return slices.ContainsFunc(word, func(b byte) bool { return b < ' ' })
}

// Name joins the words of a name, which may have been written from a C string or in any code page.
func Name(words [][]byte) string {
	return strings.ToValidUTF8(strings.Trim(string(bytes.Join(words, []byte(" "))), "\x00"), "\uFFFD")
}
