package resource

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
)

// parser reads values from text. After its first error, the text seems to have ended.
type parser struct {
	// text is what is left.
	text    string
	line    int
	defined map[reference]any
	err     error
}

type reference struct{ kind, id string }

// end is what [parser.peek] returns after the last byte.
const end = -1

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = diag.New("godot_syntax", format+"; repair the file, or save it again in Godot", args...).In("", p.line)
	}
	p.text = ""
}

func (p *parser) unexpected(wanted string) {
	found, _, _ := strings.Cut(p.text, "\n")
	switch {
	case p.text == "":
		p.fail("the file ends where %s should be", wanted)
	case strings.HasPrefix(found, "<<<<<<<"):
		p.fail("this is an unresolved merge conflict")
	default:
		p.fail("expected %s, but found %.40q", wanted, found)
	}
}

// peek skips spaces and comments, and returns the next byte.
func (p *parser) peek() int {
	for p.text != "" {
		switch c := p.text[0]; {
		case c == ';':
			p.text = strings.TrimLeftFunc(p.text, func(c rune) bool { return c != '\n' && c != '\r' })
			continue
		case c > ' ':
			return int(c)
		case c == '\n':
			p.line++
		}
		p.text = p.text[1:]
	}
	return end
}

func (p *parser) take(c byte) bool {
	if p.peek() != int(c) {
		return false
	}
	p.text = p.text[1:]
	return true
}

func (p *parser) expect(c byte) {
	if !p.take(c) {
		p.unexpected(strconv.Quote(string(c)))
	}
}

var endsWord = func() (set [256]bool) {
	for c := range set {
		set[c] = c <= ' ' || strings.ContainsRune(`[](){},:=";`, rune(c))
	}
	return set
}()

// word reads a name or a number.
func (p *parser) word() string {
	p.peek()
	length := 0
	for length < len(p.text) && !endsWord[p.text[length]] {
		length++
	}
	word := p.text[:length]
	if p.text = p.text[length:]; word == "" {
		p.unexpected("a name or a value")
	}
	return word
}

func (p *parser) quoted() string {
	p.expect('"')
	length := 0
	for ; length < len(p.text) && p.text[length] != '"'; length++ {
		if p.text[length] == '\\' {
			length++
		}
	}
	if length >= len(p.text) {
		p.fail("a text in quotes never ends")
		return ""
	}
	text := p.text[:length]
	p.text, p.line = p.text[length+1:], p.line+strings.Count(text, "\n")
	return unescape(text)
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for text != "" {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found {
			break
		}
		if c, _, rest, err := strconv.UnquoteChar(text[len(before):], '"'); err == nil {
			plain.WriteRune(c)
			text = rest
		} else { // an unknown escape stands for its letter
			plain.WriteByte(after[0])
			text = after[1:]
		}
	}
	return plain.String()
}

// list calls item for each one up to a closing bracket.
func (p *parser) list(closing byte, item func()) {
	for p.err == nil && !p.take(closing) {
		if item(); p.peek() != int(closing) {
			p.expect(',')
		}
	}
}

func (p *parser) value(depth int) any {
	if depth > maxNesting {
		p.fail("values lie over %d deep in each other", maxNesting)
	}
	switch {
	case p.take('&'), p.take('^'), p.peek() == '"':
		return p.quoted()
	case p.take('['):
		items := []any{}
		p.list(']', func() { items = append(items, p.value(depth+1)) })
		return items
	case p.take('{'):
		entries := Properties{}
		p.list('}', func() {
			key, _ := p.value(depth + 1).(string) // nothing that bears on a level has other keys
			p.expect(':')
			entries[key] = p.value(depth + 1)
		})
		return entries
	}
	switch word := p.word(); {
	case word == "true" || word == "false":
		return word == "true"
	case word == "null" || word == "nil":
		return nil
	case word != "" && word[0] >= 'A' && word[0] <= 'Z':
		return p.constructed(word, depth+1)
	default:
		return p.number(word)
	}
}

func (p *parser) number(word string) float64 {
	if word == "inf_neg" {
		return math.Inf(-1)
	}
	value, err := strconv.ParseFloat(word, 64)
	if err != nil {
		p.fail("%.40q is not a number", word)
	}
	return value
}

// constructed reads what follows the name of a type, as in Vector3(1, 2, 3) or Array[int]([1]).
func (p *parser) constructed(kind string, depth int) any {
	if (kind == "Array" || kind == "Dictionary") && p.take('[') {
		p.list(']', func() {
			if name := p.word(); p.peek() == '(' && depth < maxNesting { // a script is the type
				p.constructed(name, depth+1)
			}
		})
	}
	p.expect('(')
	switch kind {
	case "PackedByteArray":
		return p.bytes()
	case "Object": // its class, and then pairs
		p.word()
		for p.take(',') && p.peek() != ')' {
			p.quoted()
			p.expect(':')
			p.value(depth)
		}
		p.expect(')')
		return nil
	case "ExtResource", "SubResource", "Resource", "NodePath", "Array", "Dictionary", "PackedStringArray":
		arguments := []any{}
		p.list(')', func() { arguments = append(arguments, p.value(depth)) })
		return p.applied(kind, arguments)
	}
	numbers := make([]float64, 0, 12)
	p.list(')', func() { numbers = append(numbers, p.number(p.word())) })
	return numbers
}

func (p *parser) applied(kind string, arguments []any) any {
	if kind == "PackedStringArray" {
		return arguments
	}
	if len(arguments) == 0 {
		p.fail("%s() is empty", kind)
		return nil
	}
	last := arguments[len(arguments)-1]
	switch kind {
	case "Resource":
		path, _ := last.(string)
		return &External{Path: path}
	case "ExtResource", "SubResource":
		id, isText := last.(string)
		if !isText {
			id = fmt.Sprint(last)
		}
		target := p.defined[reference{kind, id}]
		if target == nil {
			p.fail("nothing before this line defines %s(%.40q)", kind, id)
		}
		return target
	}
	return last
}

func (p *parser) bytes() []byte {
	data := []byte{}
	p.list(')', func() {
		if p.peek() != '"' {
			data = append(data, byte(int64(p.number(p.word()))))
			return
		}
		var err error
		if data, err = base64.StdEncoding.DecodeString(p.quoted()); err != nil {
			p.fail("a PackedByteArray is not valid base64")
		}
	})
	return data
}
