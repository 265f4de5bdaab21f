package obj

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// parser is one worker's scratch. It builds a chunk in memory that it reuses, and copies the result out at its size.
type parser struct {
	chunk
	text    []byte
	words   [][]byte
	corners []int
	// total is the file's number of vertices when the parser is looking for a bad index, and otherwise -1.
	total int
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// usualLine is a length that few vertices or faces are below. Room for so many spares growing the lists step by step.
const usualLine = 16

// parse fills in a chunk. The line of an error counts from the chunk's start.
func (d *document) parse(c *chunk, checkIndices bool) error {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	length := int(c.to - c.from)
	room := length + length/16 + textMargin // chunks differ a little, and growing would touch all the memory again
	if cap(p.text) < length+textMargin {
		p.text, p.vertices, p.triangles = scratch.Make[byte](room), make([]geom.Vec, room/usualLine), make([][3]uint32, room/usualLine)
	}
	p.text = p.text[:length+textMargin]
	if _, err := d.file.ReadAt(p.text[:length], c.from); err != nil {
		return err
	}
	copy(p.text[length:], strings.Repeat("\n", textMargin))
	p.chunk = chunk{
		from: c.from, to: c.to, firstVertex: c.firstVertex,
		vertices: p.vertices[:0], triangles: p.triangles[:0], polygons: p.polygons[:0],
	}
	p.total = -1
	if checkIndices {
		p.total = d.vertices
	}
	if problem := p.statements(length); problem != nil {
		return problem
	}
	*c = p.chunk
	c.vertices, c.triangles, c.polygons = scratch.Clone(p.vertices), scratch.Clone(p.triangles), slices.Clone(p.polygons)
	return nil
}

func (p *parser) statements(length int) *diag.Diagnostic {
	text := p.text
	for at := 0; at < length; {
		end := 0
		switch first, second := text[at], text[at+1]; {
		case first == 'v' && second == ' ':
			if next := p.plainVertices(text, at); next > at {
				at = next
				continue
			}
			end = p.quickVertex(text, at+1)
		case first == 'f' && second == ' ' && p.total < 0:
			if next := p.plainTriangles(text, at); next > at {
				at = next
				continue
			}
			if end = p.quickTriangle(text, at+1); end == 0 {
				end = p.quickFace(text, at+1)
			}
		case first == 'v' && (second == 'n' || second == 't') && text[at+2] == ' ':
			for end = at + 3; text[end] >= ' ' && text[end] != '\\'; {
				end++
			}
			if !isLineEnd(text[end]) {
				end = 0
			}
		}
		if end == 0 {
			line := p.lines + 1
			end = p.split(at, length)
			if problem := p.statement(); problem != nil {
				return problem.In("", line)
			}
		}
		at = p.nextLine(end)
	}
	return nil
}

// nextLine steps over a line end.
func (p *parser) nextLine(end int) int {
	p.lines++
	if p.text[end] == '\r' && p.text[end+1] == '\n' {
		return end + 2
	}
	return end + 1
}

// split finds the words of a statement, over any continued lines and up to any comment, and returns its end.
func (p *parser) split(at, length int) int {
	text := p.text
	p.words = p.words[:0]
	for bytes.HasPrefix(text[at:], []byte("\uFEFF")) { // files that were joined have one in the middle
		at += len("\uFEFF")
	}
	for {
		for isBlank(text[at]) {
			at++
		}
		if text[at] == '#' && !p.inName(text[at+1]) { // a comment is never continued: it may end in a Windows folder
			at += bytes.IndexAny(text[at:], "\r\n")
		}
		if isLineEnd(text[at]) {
			return at
		}
		start := at
		for !isBlank(text[at]) && !isLineEnd(text[at]) {
			at++
		}
		word := text[start:at]
		// A comment may touch the last number, but "1.#INF" is how Microsoft's C library writes infinity.
		if hash := bytes.IndexByte(word, '#'); hash > 0 && word[hash-1] != '.' && len(p.words) > 0 && !isLabel(p.words[0]) {
			word, at = word[:hash], start+hash
		}
		for isBlank(text[at]) {
			at++
		}
		if word[len(word)-1] == '\\' && isLineEnd(text[at]) {
			word = word[:len(word)-1]
			if at < length {
				at = p.nextLine(at)
			}
		}
		if len(word) > 0 {
			p.words = append(p.words, word)
		}
	}
}

// inName reports whether a "#" before this byte belongs to a name, as in 3ds Max's "Material #25".
func (p *parser) inName(next byte) bool {
	return len(p.words) > 0 && isLabel(p.words[0]) && next >= '0' && next <= '9'
}

func isLabel(keyword []byte) bool {
	return string(keyword) == "o" || string(keyword) == "g" || string(keyword) == "usemtl"
}

// statement reads the words of any statement.
func (p *parser) statement() *diag.Diagnostic {
	if len(p.words) == 0 {
		return nil
	}
	keyword, rest := p.words[0], p.words[1:]
	switch {
	case string(keyword) == "v":
		return p.vertex(rest)
	case string(keyword) == "f" || string(keyword) == "fo":
		return p.face(rest)
	case isLabel(keyword):
		name := scan.Name(rest)
		p.labels = append(p.labels, label{keyword[0], len(p.triangles), name})
	case string(keyword) == "surf":
		return diag.New("obj_surface", "this is a free-form surface, which has no faces; export the level as a polygon mesh")
	case !isKeyword(keyword):
		return misread(keyword, "obj_syntax", "%.40q does not start an OBJ statement; correct the line, or export the file again")
	}
	return nil
}

// isKeyword reports whether a word could start a statement of no interest. Exporters invent their own, so any plain
// word passes, unless it looks like a damaged vertex or face.
func isKeyword(word []byte) bool {
	switch string(word) {
	case "curv2", "\x1A": // the latter ends text files from DOS
		return true
	case "V", "F":
		return false
	}
	return len(bytes.TrimLeft(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_")) == 0
}

// misread returns the error for a word that makes no sense, unless the word shows that the data is binary.
func misread(word []byte, code, format string) *diag.Diagnostic {
	if scan.IsBinary(word) {
		return notText()
	}
	return diag.New(code, format, word)
}

// vertex reads x, y and z. A weight or a colour may follow.
func (p *parser) vertex(words [][]byte) *diag.Diagnostic {
	var v geom.Vec
	for i, word := range words {
		number, ok := scan.Number(word)
		switch {
		case ok && i >= len(v):
		case ok && scan.IsFinite(number):
			v[i] = number
		case scan.IsBinary(word):
			return notText()
		default:
			return scan.BadNumber("obj", word)
		}
	}
	if len(words) < 3 {
		return diag.New("obj_syntax", "vertex has %d of its 3 coordinates; the file may be cut short, so export it again", len(words))
	}
	p.vertices = append(p.vertices, v)
	return nil
}

func (p *parser) face(words [][]byte) *diag.Diagnostic {
	p.corners = p.corners[:0]
	for _, word := range words {
		first, rest, _ := bytes.Cut(word, []byte("/"))
		number, err := strconv.Atoi(string(first))
		before := p.firstVertex + len(p.vertices)
		switch {
		case err != nil || number <= -mesh.MaxVertices || number >= mesh.MaxVertices || len(bytes.Trim(rest, "0123456789/+-")) > 0:
			return misread(word, "obj_index", "%.40q is not a vertex number; correct the face, or export the file again")
		case number == 0:
			return diag.New("obj_index", "face uses vertex 0, but they count from 1; add 1 to each, or export the file again")
		case p.total >= 0 && number > p.total:
			return diag.New("obj_index", "face uses vertex %d of %d; export the file again", number, p.total)
		case p.total >= 0 && -number > before:
			return diag.New("obj_index", "face uses vertex %d, but only %d precede it; export the file again", number, before)
		}
		p.corners = append(p.corners, number)
	}
	if len(words) < 3 {
		return diag.New("obj_syntax", "face has %d of at least 3 vertices; the file may be cut short, so export it again", len(words))
	}
	p.addFace()
	return nil
}

// addFace adds the face whose vertex numbers are in p.corners, as a fan.
func (p *parser) addFace() {
	if len(p.corners) > 3 {
		p.polygons = append(p.polygons, fan{uint32(len(p.triangles)), uint32(len(p.corners) - 2)})
	}
	first, previous := p.index(p.corners[0]), p.index(p.corners[1])
	for _, number := range p.corners[2:] {
		next := p.index(number)
		p.addTriangle(first, previous, next)
		previous = next
	}
}

func (p *parser) index(number int) uint32 {
	if number > 0 {
		p.needed = max(p.needed, number)
		return uint32(number - 1)
	}
	local := len(p.vertices) + number
	p.neededBefore, p.hasRelative = max(p.neededBefore, -local), true
	return uint32(local) + relativeZero
}

func (p *parser) addTriangle(a, b, c uint32) {
	p.triangles = append(p.triangles, [3]uint32{})
	t := &p.triangles[len(p.triangles)-1]
	t[0], t[1], t[2] = a, b, c
}
