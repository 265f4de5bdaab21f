package scene

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// pattern matches names. The nil pattern matches all.
type pattern struct {
	text string
	// expression is nil until it is needed, since most of a source's patterns meet no likely name in any one file.
	expression *regexp.Regexp
	// known holds the answers so far: many instances share each name and ancestor.
	known map[string]bool
}

func newPattern(text string) *pattern {
	if text == "" {
		return nil
	}
	return &pattern{text: text}
}

var wildcards = strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".")

func (p *pattern) matches(name string) bool {
	if p == nil {
		return true
	}
	if p.expression == nil {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(p.text, "\uFFFD"))
		p.expression, p.known = regexp.MustCompile("(?is)^"+wildcards.Replace(quoted)+"$"), map[string]bool{}
	}
	answer, known := p.known[name]
	if !known {
		answer = p.expression.MatchString(name)
		p.known[name] = answer
	}
	return answer
}

// patternIndex finds the entries whose patterns may match a name, by a piece of text that the name must then contain.
type patternIndex struct {
	entries map[string][]int
	// lengths are the distinct lengths of the pieces.
	lengths []int
}

// nameEdge is put at both ends of names and patterns, so that the pattern "1" is not tried on every name with a 1 in it.
const nameEdge = "\x00"

// folded returns a text between its edges, with one letter for all that a regular expression takes for its cases.
func folded(text string) string {
	return nameEdge + strings.Map(func(letter rune) rune {
		least := letter
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, text) + nameEdge
}

// filePatterns files entries 0 to n-1, each of which has a pattern for each index, under their rarest pieces.
func filePatterns(n int, indexes []*patternIndex, patternsOf func(entry int) []string) {
	type piece struct {
		index *patternIndex
		text  string
	}
	pieces, uses := make([][]piece, n), map[piece]int{}
	for entry := range n {
		for i, text := range patternsOf(entry) {
			for _, literal := range strings.FieldsFunc(folded(strings.ToValidUTF8(text, "\uFFFD")), isWildcard) {
				if strings.Trim(literal, nameEdge) != "" {
					pieces[entry] = append(pieces[entry], piece{indexes[i], literal})
					uses[piece{indexes[i], literal}]++
				}
			}
		}
	}
	for entry := range n {
		rarest, least := piece{indexes[0], nameEdge}, math.MaxInt // every name has this piece
		for _, p := range pieces[entry] {
			if uses[p] < least {
				rarest, least = p, uses[p]
			}
		}
		rarest.index.add(rarest.text, entry)
	}
}

func isWildcard(letter rune) bool { return letter == '*' || letter == '?' }

func (x *patternIndex) add(piece string, entry int) {
	if x.entries == nil {
		x.entries = map[string][]int{}
	}
	x.entries[piece] = append(x.entries[piece], entry)
	if !slices.Contains(x.lengths, len(piece)) {
		x.lengths = append(x.lengths, len(piece))
	}
}

// find returns entries in no order, and some perhaps twice.
func (x *patternIndex) find(name string) (found []int) {
	if len(x.lengths) == 0 {
		return nil
	}
	name = folded(name)
	for _, length := range x.lengths {
		for start := 0; start+length <= len(name); start++ {
			found = append(found, x.entries[name[start:start+length]]...)
		}
	}
	return found
}

// patternList is some patterns for one kind of name.
type patternList struct {
	patterns []*pattern
	index    patternIndex
}

func newPatternList(texts []string) *patternList {
	l := &patternList{}
	for _, text := range texts {
		l.patterns = append(l.patterns, newPattern(text))
	}
	filePatterns(len(texts), []*patternIndex{&l.index}, func(i int) []string { return texts[i : i+1] })
	return l
}

// matching returns the places in the list of the patterns that match a name, in no order.
func (l *patternList) matching(name string) []int {
	return slices.DeleteFunc(l.index.find(name), func(i int) bool { return !l.patterns[i].matches(name) })
}
