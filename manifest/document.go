package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"navwatch/internal/base/diag"
)

// document is parsed TOML, with the mistakes found in it so far.
//
// It holds plain maps because decoding into structs stops at the first wrong type, ignores the case of keys, and
// pads or cuts lists to fit.
type document struct {
	file   string
	values map[string]any
	lines  map[address]int
	// tables are those that have been opened, in that order.
	tables   []*table
	mistakes []*Diagnostic
	warnings []Diagnostic
}

// address names a value by the keys and list positions that lead to it, however the file spells them.
type address string

func (a address) key(name string) address { return a + address(strconv.Quote(name)) }
func (a address) item(index int) address  { return a + address("#"+strconv.Itoa(index)) }

func parseDocument(data []byte, file string) (*document, error) {
	// Windows editors and shells write a byte order mark, and UTF-16.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the decoders replace what is invalid
	doc := &document{file: file}
	if err := toml.Unmarshal(text, &doc.values); err != nil {
		return nil, syntaxError(err, text, file)
	}
	doc.lines = findLines(text)
	return doc, nil
}

func (d *document) open(at address, heading string, values map[string]any) *table {
	t := &table{doc: d, at: at, heading: heading, values: values}
	d.tables = append(d.tables, t)
	return t
}

func (d *document) fail(line int, code, format string, args ...any) {
	d.mistakes = append(d.mistakes, diag.New(code, format, args...).In(d.file, line))
}

func (d *document) warn(line int, code, format string, args ...any) {
	d.warnings = append(d.warnings, *diag.New(code, format, args...).In(d.file, line))
}

// err joins the mistakes in line order. A [build] setting is checked once for each agent, hence the repeats to drop.
func (d *document) err() error {
	slices.SortFunc(d.mistakes, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	var all []error
	for _, mistake := range slices.CompactFunc(d.mistakes, func(a, b *Diagnostic) bool { return *a == *b }) {
		all = append(all, mistake)
	}
	return errors.Join(all...)
}

// lineFinder records where each key and table first appears, which decoded values do not know.
type lineFinder struct {
	lineStarts []int
	lines      map[address]int
	// entries counts the [[headings]] seen so far for each list of tables.
	entries map[address]int
}

// findLines takes valid TOML.
func findLines(text []byte) map[address]int {
	f := lineFinder{lineStarts: []int{0}, lines: map[address]int{}, entries: map[address]int{}}
	for i, c := range text {
		if c == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	var parser unstable.Parser
	var section address
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			f.value(f.follow(section, node), node.Value())
		} else {
			section = f.follow("", node)
		}
	}
	return f.lines
}

// follow returns the address that a heading or a dotted key leads to.
func (f *lineFinder) follow(at address, node *unstable.Node) address {
	for parts := node.Key(); parts.Next(); {
		at = at.key(string(parts.Node().Data))
		f.record(at, parts.Node())
		if node.Kind == unstable.ArrayTable && parts.IsLast() {
			f.entries[at]++
		}
		if count := f.entries[at]; count > 0 {
			at = at.item(count - 1)
			f.record(at, parts.Node())
		}
	}
	return at
}

func (f *lineFinder) value(at address, node *unstable.Node) {
	switch node.Kind {
	case unstable.InlineTable:
		f.record(at, node)
		for pairs := node.Children(); pairs.Next(); {
			f.value(f.follow(at, pairs.Node()), pairs.Node().Value())
		}
	case unstable.Array:
		for i, items := 0, node.Children(); items.Next(); i++ {
			f.value(at.item(i), items.Node())
		}
	}
}

func (f *lineFinder) record(at address, node *unstable.Node) {
	if f.lines[at] == 0 {
		f.lines[at], _ = slices.BinarySearch(f.lineStarts, int(node.Raw.Offset)+1)
	}
}
