package manifest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"navwatch/internal/base/english"
	"navwatch/internal/config/bytesize"
)

// table reads the values of one TOML table. Asking for a key is what makes it known, so a new setting is one call,
// which must be made whether or not the key is there.
//
// A number that is wrong is reported and read as NaN. No comparison holds for it or for what is derived from it, so
// checks written as "if bad" add no second error about the same mistake.
type table struct {
	doc *document
	at  address
	// heading is how users write the table, such as "[[agent]]"; it is empty at the top level.
	heading string
	values  map[string]any
	known   []string
}

func (t *table) get(key string) (any, bool) {
	if !slices.Contains(t.known, key) {
		t.known = append(t.known, key)
	}
	value, ok := t.values[key]
	return value, ok
}

func (t *table) has(key string) bool {
	_, ok := t.values[key]
	return ok
}

func (t *table) hasOrMisspells(key string) bool { return t.has(key) || t.hasMisspelt(key) }

// line returns the line of a key, or 0 if it is not there.
func (t *table) line(key string) int { return t.doc.lines[t.at.key(key)] }

// place returns the line of a key, or else that of the table.
func (t *table) place(key string) int { return cmp.Or(t.line(key), t.doc.lines[t.at]) }

func (t *table) reject(key, format string, args ...any) {
	t.doc.fail(t.place(key), codeBadValue, format, args...)
}

func (t *table) wrongType(key string, value any, wanted string) {
	t.doc.fail(t.place(key), codeWrongType, "%s is %s; write %s", key, describe(value), wanted)
}

// require reports a missing key, unless a misspelling of it is there to be reported.
func (t *table) require(key, example string) {
	if !t.hasOrMisspells(key) {
		t.doc.fail(t.place(key), codeMissingKey, "%s has no %s; add one, as in %s = %s", t.heading, key, key, example)
	}
}

// child opens the table under a key, which is empty if the key is absent or wrong.
func (t *table) child(key, heading string) *table {
	value, given := t.get(key)
	at := t.at.key(key)
	if list, ok := value.([]any); ok && len(list) > 0 && isTable(list[0]) {
		t.doc.fail(t.place(key), codeWrongType, "%s is a list of tables; write one table, headed %s", key, heading)
		value, at = list[0], at.item(0)
	} else if given && !isTable(value) {
		t.wrongType(key, value, "a table, headed "+heading)
	}
	values, _ := value.(map[string]any)
	return t.doc.open(at, heading, values)
}

// children opens the tables listed under a key.
func (t *table) children(key, heading string) []*table {
	value, given := t.get(key)
	at := t.at.key(key)
	if single, ok := value.(map[string]any); ok {
		t.doc.fail(t.place(key), codeWrongType, "%s is a single table; head it %s, with double brackets", key, heading)
		return []*table{t.doc.open(at, heading, single)}
	}
	list, ok := value.([]any)
	if given && (!ok || slices.ContainsFunc(list, func(item any) bool { return !isTable(item) })) {
		t.wrongType(key, value, "a table for each, headed "+heading)
		return nil
	}
	tables := make([]*table, len(list))
	for i, item := range list {
		tables[i] = t.doc.open(at.item(i), heading, item.(map[string]any))
	}
	return tables
}

// blank returns an empty table, from which every default can be read.
func (t *table) blank(key, heading string) *table { return t.doc.open(t.at.key(key), heading, nil) }

// readEach reads the tables with a name such as "link" or "source.rule". It first reads a blank one, whose mistakes do
// not count, so that their keys are known even if there is none.
func readEach[T any](t *table, name string, read func(*table) T) (all []T) {
	key, heading := name[strings.LastIndex(name, ".")+1:], "[["+name+"]]"
	mistakes := t.doc.mistakes
	read(t.blank(key, heading))
	t.doc.mistakes = mistakes
	for _, child := range t.children(key, heading) {
		all = append(all, read(child))
	}
	return all
}

func isTable(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

// Limits on numbers, wide enough for any unit, and narrow enough that their products neither overflow nor vanish.
const (
	largest  = 1e12
	smallest = 1e-9
)

// interval is the range of a number, with the words for it.
type interval struct {
	low, high float64
	wanted    string
}

var (
	positive    = interval{smallest, largest, "a number above 0"}
	nonNegative = interval{0, largest, "0 or more"}
	anyNumber   = interval{-largest, largest, "an ordinary number"}
	slope       = interval{0, math.Nextafter(90, 0), "degrees from 0 to less than 90"}
)

func (t *table) number(key string, fallback float64, within interval) float64 {
	value, given := t.get(key)
	if !given {
		return fallback
	}
	n, ok := asNumber(value)
	if !ok {
		t.wrongType(key, value, "a number, without quotes or brackets")
		return math.NaN()
	}
	return t.checked(key, key+" is", n, within)
}

func (t *table) checked(key, subject string, n float64, within interval) float64 {
	switch {
	case n >= within.low && n <= within.high:
		return n
	case n > 0 && n < within.low:
		t.reject(key, "%s %s, which is too small; use at least %s", subject, show(n), show(within.low))
	case math.Abs(n) > largest && !math.IsInf(n, 0):
		t.reject(key, "%s %s, which is too large; stay within %s of 0", subject, show(n), show(largest))
	default:
		t.reject(key, "%s %s; use %s", subject, show(n), within.wanted)
	}
	return math.NaN()
}

func asNumber(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	n, ok := value.(float64)
	return n, ok
}

func uniform(n float64) [3]float64 { return [3]float64{n, n, n} }

func (t *table) vector(key string, fallback [3]float64) [3]float64 {
	value, given := t.get(key)
	if !given {
		return fallback
	}
	return t.asVector(key, value)
}

// asVector reads a key's value, or an item of it.
func (t *table) asVector(key string, value any) [3]float64 {
	const wanted = "three numbers, as in [1, 2, 3]"
	list, _ := value.([]any)
	if len(list) != 3 {
		t.wrongType(key, value, wanted)
		return uniform(math.NaN())
	}
	var v [3]float64
	for i, item := range list {
		n, ok := asNumber(item)
		if !ok {
			t.doc.fail(t.place(key), codeWrongType, "%s holds %s; write %s", key, describe(item), wanted)
			return uniform(math.NaN())
		}
		v[i] = t.checked(key, key+" holds", n, anyNumber)
	}
	return v
}

// factors reads three numbers, or one that stands for all three.
func (t *table) factors(key string) [3]float64 {
	if _, isList := t.values[key].([]any); isList {
		return t.vector(key, uniform(1))
	}
	return uniform(t.number(key, 1, anyNumber))
}

func (t *table) flag(key string) bool {
	value, given := t.get(key)
	on, ok := value.(bool)
	if given && !ok {
		t.wrongType(key, value, "true or false, without quotes")
	}
	return on
}

// text reads one line of text that is not blank. It returns "" after a mistake.
func (t *table) text(key, fallback string) string {
	return t.oneLine(key, fallback, "remove it")
}

// path reads a path and gives it forward slashes, so that one manifest serves every system.
// texts reads a list of texts, none of which is empty.
func (t *table) texts(key, example string) (texts []string) {
	value, given := t.get(key)
	list, isList := value.([]any)
	for _, item := range list {
		text, _ := item.(string)
		texts = append(texts, text)
	}
	if given && (!isList || slices.Contains(texts, "")) {
		t.wrongType(key, value, "a list of names in quotes, as in "+example)
		return nil
	}
	return texts
}

func (t *table) path(key string) string {
	return strings.ReplaceAll(t.oneLine(key, "", slashRemedy), `\`, "/")
}

func (t *table) oneLine(key, fallback, escapeRemedy string) string {
	value, given := t.get(key)
	text, ok := value.(string)
	switch {
	case !given:
		return fallback
	case !ok:
		t.wrongType(key, value, "one piece of text, in quotes")
	case strings.TrimSpace(text) == "":
		t.reject(key, "%s is empty; fill it in", key)
	case strings.ContainsFunc(text, unicode.IsControl):
		t.reject(key, "%s %q holds a control character, which is what a backslash makes inside double quotes; %s",
			key, text, escapeRemedy)
	default:
		return text
	}
	return ""
}

// choice reads one of a few words.
func choice[Word ~string](t *table, key string, fallback Word, words ...Word) Word {
	value, given := t.get(key)
	if !given {
		return fallback
	}
	if text, ok := value.(string); ok && slices.Contains(words, Word(text)) {
		return Word(text)
	}
	t.reject(key, "%s cannot be %s; use %s", key, describe(value), alternatives(words))
	return fallback
}

// alternatives lists words as in: "a", "b" or "c".
func alternatives[Word ~string](words []Word) string {
	last := len(words) - 1
	if last == 0 {
		return english.Quoted(words)
	}
	return english.Quoted(words[:last]) + " or " + english.Quoted(words[last:])
}

// describe says what a value is in users' words.
func describe(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("the text %q", v)
	case int64, float64:
		n, _ := asNumber(v)
		return "the number " + show(n)
	case bool:
		return strconv.FormatBool(v)
	case []any:
		return fmt.Sprintf("a list of %d", len(v))
	case map[string]any:
		return "a table"
	}
	return "a date or a time"
}

// show writes a number without rounding noise, yet closely enough to be copied into a manifest.
func show(n float64) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(n, 'g', 9, 64), "+"))
}

// size reads a count of bytes. Only 0 may go without a unit, since whoever writes 200 hardly means bytes.
func (t *table) size(key string, fallback int64) int64 {
	value, given := t.get(key)
	if !given {
		return fallback
	}
	if n, ok := asNumber(value); ok && n == 0 || value == "0" {
		return 0
	}
	text, _ := value.(string)
	bytes, ok := bytesize.Parse(text)
	if !ok {
		t.wrongType(key, value, `a size with its unit, in quotes, such as "200MB", "1.5GB" or "64MiB", or else 0`)
		return fallback
	}
	if bytes > bytesize.Most {
		t.reject(key, "%s is %q, which is too large; use at most 1000TB", key, text)
		return fallback
	}
	return bytes
}
