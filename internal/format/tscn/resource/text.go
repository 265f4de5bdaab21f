package resource

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/scan"
)

// section is a heading in brackets, and the assignments after it.
type section struct {
	name                   string
	attributes, properties Properties
	line                   int
}

func (s *section) text(attribute string) string {
	switch value := s.attributes[attribute].(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return fmt.Sprint(value)
	}
}

func newParser(file *scan.File) (*parser, error) {
	text, err := file.Text()
	if errors.Is(err, scan.ErrBinary) {
		return nil, diag.New("godot_syntax", "this is neither the text nor the binary form of a Godot file; save it again in Godot")
	}
	return &parser{text: string(text), line: 1, defined: map[reference]any{}}, err
}

// ParseSettings reads a file such as project.godot or an .import file, by section.
func ParseSettings(file *scan.File) (map[string]Properties, error) {
	p, err := newParser(file)
	if err != nil {
		return nil, err
	}
	sections := map[string]Properties{"": p.assignments()}
	const firstOfGodot4 = 5
	if version, given := sections[""]["config_version"].(float64); given && version < firstOfGodot4 {
		return nil, tooOld()
	}
	for p.peek() != end {
		s := p.section()
		sections[s.name] = s.properties
	}
	return sections, p.err
}

func parseText(file *scan.File) (*File, error) {
	p, err := newParser(file)
	if err != nil {
		return nil, err
	}
	head := p.section()
	if head.name != "gd_scene" && head.name != "gd_resource" {
		return nil, diag.New("godot_syntax", "the file does not start with [gd_scene] or [gd_resource]; save it again in Godot").In("", head.line)
	}
	const oldest, newest = 3, 4
	if format, given := head.attributes["format"].(float64); given && format < oldest {
		return nil, tooOld()
	} else if format > newest {
		return nil, tooNew(int(format))
	}
	f := &File{UID: ParseUID(head.text("uid"))}
	for p.peek() != end && file.Pool.Err() == nil {
		switch s := p.section(); s.name {
		case "ext_resource":
			external := &External{s.text("path"), ParseUID(s.text("uid"))}
			p.defined[reference{"ExtResource", s.text("id")}], f.Externals = external, append(f.Externals, external)
		case "sub_resource":
			p.defined[reference{"SubResource", s.text("id")}] = &Resource{s.text("type"), s.properties}
		case "resource":
			f.Main = &Resource{head.text("type"), s.properties}
		case "node":
			f.Nodes = append(f.Nodes, s.node())
		case "connection", "editable":
		default:
			p.line = s.line
			p.fail("a scene has no section [%.40s]", s.name)
		}
	}
	if f.Main == nil && f.Nodes == nil {
		p.fail("the file ends before its first [node] or [resource]")
	}
	return f, errors.Join(p.err, file.Pool.Err())
}

func (s *section) node() Node {
	n := Node{
		Name: s.text("name"), Class: s.text("type"), Parent: strings.TrimPrefix(s.text("parent"), "./"),
		Instance: s.attributes["instance"], Index: -1, Groups: texts(s.attributes["groups"]), Properties: s.properties, Line: s.line,
	}
	n.ID, _ = s.attributes["unique_id"].(float64)
	n.ParentIDs, _ = s.attributes["parent_id_path"].([]float64)
	if index := s.text("index"); index != "" {
		n.Index, _ = strconv.Atoi(index) // Godot too takes anything else for 0
	}
	if s.text("instance_placeholder") != "" {
		n.Class = placeholderClass
	}
	return n
}

func texts(value any) (all []string) {
	list, _ := value.([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

func (p *parser) section() section {
	p.expect('[')
	s := section{line: p.line, name: p.word(), attributes: Properties{}}
	for p.err == nil && !p.take(']') {
		key := p.word()
		p.expect('=')
		s.attributes[key] = p.value(0)
	}
	s.properties = p.assignments()
	return s
}

func (p *parser) assignments() (all Properties) {
	for c := p.peek(); c != end && c != '['; c = p.peek() {
		var key string
		if c == '"' {
			key = p.quoted()
		} else {
			length := strings.IndexAny(p.text, "=\n")
			if length < 0 || p.text[length] != '=' || length == 0 {
				p.unexpected("a line such as name = value")
				break
			}
			key, p.text = strings.TrimSpace(p.text[:length]), p.text[length:]
		}
		p.expect('=')
		if all == nil {
			all = Properties{}
		}
		all[key] = p.value(0)
	}
	return all
}
