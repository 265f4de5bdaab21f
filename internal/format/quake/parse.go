package quake

import (
	"cmp"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
)

const (
	// maxFaces is well above what map compilers take. A brush costs the square of its faces.
	maxFaces = 1024
	// maxFlags is the most numbers that a dialect puts after a face: Daikatana's three flags and a colour.
	maxFlags = 6
)

// unreadDialects names the keywords of formats that share the extension.
var unreadDialects = map[string]string{
	"Version": "Doom 3", "brushDef2": "Doom 3", "brushDef3": "Doom 3", "patchDef3": "Doom 3",
	"iwmap": "Call of Duty", "mesh": "Call of Duty", "curve": "Call of Duty", "patchTerrainDef3": "Call of Duty",
	"terrainDef": "Medal of Honor", "versioninfo": "Source",
}

type parser struct {
	scanner
	pool *parallel.Pool
	// textures holds one copy of each name, so that no mesh keeps the whole text alive.
	textures map[string]string
	// triangles is an upper bound.
	triangles, shapes int64
}

func parse(pool *parallel.Pool, text string) ([]entity, error) {
	text = strings.TrimSuffix(strings.TrimSuffix(text, "\x00"), "\x1a") // how C and DOS end a text
	p := parser{scanner: scanner{rest: text, line: 1}, pool: pool, textures: map[string]string{}}
	var entities []entity
	for p.err == nil && (p.peek() != 0 || p.rest != "" || entities == nil) {
		if word := p.word(); word != "{" {
			p.refuse(word, `an entity's "{"`)
		}
		entities = append(entities, p.entity(len(entities)+1))
	}
	return entities, p.err
}

func (p *parser) refuse(word, wanted string) {
	if game, known := unreadDialects[word]; known {
		p.fail("map_dialect", "%q belongs to the map format of %s, which cannot be read; export the level from its editor as OBJ", word, game)
	}
	p.unexpected(word, wanted)
}

func (p *parser) entity(id int) entity {
	e := entity{id: id, line: p.line, properties: map[string]string{}}
	for p.before('}') {
		if p.peek() == '{' {
			e.shapes = append(e.shapes, p.shape())
			continue
		}
		key := p.quoted(`a property, a brush or "}"`)
		e.properties[key] = p.quoted("a value in quotes")
		if mesh.IsProperty(key) {
			e.markup = append(e.markup, mesh.Property{Key: key, Value: e.properties[key]})
		}
	}
	p.expect("}")
	return e
}

func (p *parser) shape() shape {
	s := shape{line: p.line}
	p.expect("{")
	if next := p.peek(); next == '(' || next == '}' {
		s.faces = p.faces(false)
	} else {
		s.quake3Syntax = true
		switch word := p.word(); word {
		case "brushDef":
			p.expect("{")
			s.faces = p.faces(true)
		case "patchDef2":
			p.expect("{")
			s.faces = []face{{texture: p.textureName()}}
			s.controls = p.controls()
		default:
			p.refuse(word, "a face")
		}
		p.expect("}")
	}
	p.expect("}")
	p.shapes++
	p.err = cmp.Or(p.err, mesh.CheckCounts(p.triangles, p.shapes), p.pool.Err())
	return s
}

func (p *parser) faces(hasMatrix bool) []face {
	faces := make([]face, 0, 6)
	for p.before('}') {
		if len(faces) == maxFaces {
			p.fail("too_large", "the brush has more than %d faces; split it into several", maxFaces)
		}
		faces = append(faces, p.face(hasMatrix))
		p.triangles += 4 // a convex solid with n faces has at most 4n-12
	}
	return faces
}

// face tells Standard from Valve 220 line by line, as compilers do. In a brushDef a matrix aligns the texture.
func (p *parser) face(hasMatrix bool) (f face) {
	for i := range f.points {
		f.points[i] = p.point(0)
	}
	if hasMatrix {
		p.expect("(")
		p.skipVector("(", 3, ")")
		p.skipVector("(", 3, ")")
		p.expect(")")
	}
	f.texture = p.textureName()
	switch {
	case hasMatrix:
	case p.peek() == '[':
		p.skipVector("[", 4, "]")
		p.skipVector("[", 4, "]")
		p.skipNumbers(3)
	default:
		p.skipNumbers(5)
	}
	var flags [maxFlags]int64
	n := 0
	for ; n < maxFlags && p.before('}') && p.before('('); n++ {
		flags[n] = int64(p.number())
	}
	f.isHexen2 = n == 1 // the number means nothing
	if n >= 3 {
		f.contents, f.surface, f.hasFlags = uint32(flags[0]), uint32(flags[1]), true
	}
	return f
}

func (p *parser) point(spareNumbers int) geom.Vec {
	p.expect("(")
	point := geom.Vec{p.number(), p.number(), p.number()}
	p.skipNumbers(spareNumbers)
	p.expect(")")
	return point
}

func (p *parser) skipVector(opening string, count int, closing string) {
	p.expect(opening)
	p.skipNumbers(count)
	p.expect(closing)
}

func (p *parser) textureName() string {
	word := p.texture()
	name, known := p.textures[word]
	if !known {
		name = strings.Clone(word)
		p.textures[name] = name
	}
	return name
}

// controls reads a patch's size and its grid of points.
func (p *parser) controls() (grid [][]geom.Vec) {
	size := p.point(2)
	rows, columns := size[0], size[1]
	fits := true
	p.expect("(")
	for p.before(')') {
		var row []geom.Vec
		p.expect("(")
		for p.before(')') {
			row = append(row, p.point(2))
		}
		p.expect(")")
		grid, fits = append(grid, row), fits && float64(len(row)) == columns && len(row) >= 3 && len(row)%2 == 1
		p.triangles += int64(len(row)) * patchSteps * patchSteps / 2
	}
	p.expect(")")
	if !fits || float64(len(grid)) != rows || len(grid) < 3 || len(grid)%2 == 0 {
		p.fail("map_patch", "the patch should have %g by %g points, each an odd number from 3 up; delete it or draw it again", rows, columns)
	}
	return grid
}
