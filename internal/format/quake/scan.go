package quake

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
)

// maxCoordinate is far beyond any game's world, and leaves a float64 a thousandth of a unit to spare.
const maxCoordinate = 1e12

// scanner splits a map into words. After its first error it acts as if at the end of the text, so that callers need
// check only where they loop.
type scanner struct {
	rest string
	line int
	err  error
}

func (s *scanner) fail(code, format string, args ...any) {
	if s.err == nil {
		s.err, s.rest = diag.New(code, format, args...).In("", s.line), ""
	}
}

// unexpected reports a word that has been read in place of another.
func (s *scanner) unexpected(word, wanted string) {
	if word == "" || s.rest == "" {
		s.fail("map_cut_off", "the file ends where %s should be; it is cut short, so save it again", wanted)
	}
	s.fail("map_syntax", "found %.40q where %s should be; correct the line, or save the map again as Standard or Valve 220", word, wanted)
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

func isBracket(c byte) bool {
	return c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}'
}

// peek skips space and comments, and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	inComment := false
	for i := range len(s.rest) {
		switch c := s.rest[i]; {
		case c == '\n', c == '\r' && !strings.HasPrefix(s.rest[i+1:], "\n"):
			s.line++
			inComment = false
		case inComment, isSpace(c):
		case c == ';', strings.HasPrefix(s.rest[i:], "//"):
			inComment = true
		default:
			s.rest = s.rest[i:]
			return c
		}
	}
	s.rest = ""
	return 0
}

// before reports whether there is more to read before a closing bracket.
func (s *scanner) before(closing byte) bool { return s.peek() != closing && s.err == nil }

func (s *scanner) take(n int) (word string) {
	word, s.rest = s.rest[:n], s.rest[n:]
	return word
}

// word returns a bracket, or the text up to the next bracket, space or comment.
func (s *scanner) word() string {
	if isBracket(s.peek()) {
		return s.take(1)
	}
	n := 0
	for n < len(s.rest) && !isSpace(s.rest[n]) && !isBracket(s.rest[n]) && !strings.HasPrefix(s.rest[n:], "//") {
		n++
	}
	return s.take(n)
}

func (s *scanner) expect(bracket string) {
	if word := s.word(); word != bracket {
		s.unexpected(word, strconv.Quote(bracket))
	}
}

// quoted returns a copy of the text between quotes.
func (s *scanner) quoted(wanted string) string {
	if s.peek() != '"' {
		s.unexpected(s.word(), wanted)
		return ""
	}
	for i := 1; i < len(s.rest); i++ {
		if s.rest[i] != '"' {
			continue
		}
		// A backslash escapes a quote, except at the end of a line, where it ends a Windows path.
		after := strings.TrimLeft(s.rest[i+1:], " \t")
		if s.rest[i-1] == '\\' && after != "" && after[0] != '\r' && after[0] != '\n' {
			continue
		}
		text := s.take(i + 1)[1:i]
		s.line += strings.Count(text, "\n")
		return strings.Clone(strings.ReplaceAll(text, `\"`, `"`))
	}
	s.unexpected("", "a closing quote")
	return ""
}

// texture returns a name, in which brackets are ordinary characters.
func (s *scanner) texture() string {
	if s.peek() == '"' {
		return s.quoted("a texture's name")
	}
	n := 0
	for n < len(s.rest) && !isSpace(s.rest[n]) {
		n++
	}
	return s.take(n)
}

func (s *scanner) number() float64 {
	word := s.word()
	value, err := strconv.ParseFloat(word, 64)
	switch {
	case err != nil && strings.Contains(word, ","):
		s.fail("map_decimal_comma", "the number %.40q has a comma; save the map with decimal points, and only spaces between numbers", word)
	case errors.Is(err, strconv.ErrSyntax) && !strings.Contains(word, "#") && !strings.EqualFold(word, "-nan"):
		s.unexpected(word, "a number")
	case err != nil, math.IsNaN(value), math.IsInf(value, 0): // C libraries also write 1.#INF and -nan
		s.fail("map_not_finite", "%.40q is not a finite number; delete this brush or draw it again", word)
	case math.Abs(value) > maxCoordinate:
		s.fail("too_far", "the number %.40q is beyond the limit of %g; delete this brush or move it nearer the origin", word, maxCoordinate)
	}
	return value
}

// skipNumbers passes over numbers that align a texture. They need not be valid: editors write NaN there for sound faces.
func (s *scanner) skipNumbers(count int) {
	for range count {
		if word := s.word(); word == "" || isBracket(word[0]) {
			s.unexpected(word, "a number")
		}
		s.rest = strings.TrimPrefix(s.rest, "(ind)") // the end of Microsoft's NaN
	}
}
