package initproject

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// The extensions that say something of a level's frame or units.
var (
	meshes     = source.Extensions(func(_ manifest.Axis, heightmap bool) bool { return !heightmap })
	heightmaps = source.Extensions(func(_ manifest.Axis, heightmap bool) bool { return heightmap })
	zUpEditors = source.Extensions(func(up manifest.Axis, _ bool) bool { return up == manifest.UpZ })
	frameless  = source.Extensions(func(up manifest.Axis, heightmap bool) bool { return up == "" && !heightmap })
)

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// finding is what was learnt of one source.
type finding struct {
	path string
	// extensions holds the extension of each of its files.
	extensions []string
	// objects are as a Y-up manifest places them, a heightmap in the unit cube. There are none if it cannot be read.
	objects []scene.Object
	// markup says what markup and conventions it has, and areas are those that its properties name.
	markup string
	areas  []string
	godot  *godotLevel
}

func (f finding) has(extensions ...string) bool {
	return slices.ContainsFunc(f.extensions, func(e string) bool { return slices.Contains(extensions, e) })
}

func (f finding) only(extensions []string) bool {
	return len(f.extensions) > 0 && !slices.ContainsFunc(f.extensions, func(e string) bool { return !slices.Contains(extensions, e) })
}

// proposal is what the template is filled in from. Each reason is a sentence, or empty where nothing was assumed.
type proposal struct {
	Up       manifest.Axis
	UpReason string
	Agent    agent
	Sources  []proposedSource
	// Areas are those that the levels name.
	Areas []string
	// Design replaces the examples of volumes, brushes, links and checks.
	Design string
	// Export is the path of a file that each build writes, or empty.
	Export, ExportReason string
}

type agent struct {
	Height, Radius, Step float64
	// Slope is set if the level gives the agent in full.
	Slope  *float64
	Reason string
}

type proposedSource struct {
	Path string
	// Up is set if it is not the manifest's, and Size for a heightmap.
	Up   manifest.Axis
	Size *geom.Vec
	// Layers are the collision layers that count, or nil for all.
	Layers []int
	// Found says what markup and conventions it has.
	Found  string
	Reason string
}

var person = agent{Height: 1.8, Radius: 0.4, Step: 0.4}

// Scale is the agent's size beside the default one.
func (a agent) Scale() float64 { return a.Height / person.Height }

func personOfHeight(height float64, reason string, args ...any) agent {
	scale := height / person.Height
	return agent{Height: height, Radius: round(person.Radius*scale, 2), Step: round(person.Step*scale, 2), Reason: fmt.Sprintf(reason, args...)}
}

// round keeps some significant digits.
func round(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it was a number
	return rounded
}

// number is how a length is written, in the manifest and in reasons.
func number(value float64) string { return strconv.FormatFloat(round(value, 7), 'f', -1, 64) }

func propose(findings []finding) proposal {
	var all finding
	var loose []scene.Object
	for _, f := range findings {
		all.extensions = append(all.extensions, f.extensions...)
		if !f.only(heightmaps) {
			all.objects = append(all.objects, f.objects...)
		}
		for _, o := range f.objects {
			if slices.Contains(frameless, extension(o.File)) {
				loose = append(loose, o)
			}
		}
	}
	// They are judged together, since a wall or a door by itself would mislead.
	looseUp, looseReason := manifest.UpY, "it is the usual axis, and the large flat faces do not suggest z"
	if measure(loose).looksZUp() {
		looseUp, looseReason = manifest.UpZ, "the large flat faces, taken for floors, point along z"
	}

	p := proposal{Up: manifest.UpY, Agent: proposeAgent(all, looseUp.Frame())}
	switch {
	case all.has(zUpEditors...):
		p.Up, p.UpReason = manifest.UpZ, "Z is up, as in the editors that save .blend and .map files."
	case len(loose) > 0:
		p.Up, p.UpReason = looseUp, fmt.Sprintf("%s is up: %s.", strings.ToUpper(string(looseUp)), looseReason)
	case all.has(".glb", ".gltf"):
		p.UpReason = "Y is up, as in all glTF files."
	default:
		p.UpReason = "Y is up, since nothing says otherwise."
	}
	for _, f := range findings {
		s := proposedSource{Path: f.path, Found: f.markup}
		p.Areas = append(p.Areas, f.areas...)
		switch {
		case f.only(heightmaps):
			s.Size, s.Reason = proposeSize(f, p)
		case f.only(frameless) && len(f.objects) > 0 && looseUp != p.Up:
			s.Up, s.Reason = looseUp, fmt.Sprintf("This source has %s up: %s.", looseUp, looseReason)
		}
		p.Sources = append(p.Sources, s)
	}
	p.adaptToGodot(findings)
	slices.Sort(p.Areas)
	p.Areas = slices.Compact(p.Areas)
	p.Areas = p.Areas[:min(len(p.Areas), geom.MaxAreas-1)] // a build warns of the rest
	return p
}

// proposeAgent tells units apart by size and detail together: 2,000 units are a town in metres if it is low or has
// small triangles, and a house in centimetres if not.
func proposeAgent(all finding, frame geom.Frame) agent {
	if all.has(".map") {
		return agent{Height: 56, Radius: 16, Step: 18, Reason: "The agent is Quake's player, 56 units tall, since a .map file is in Quake units."}
	}
	s := measure(all.objects)
	if s.triangles == 0 {
		return personOfHeight(person.Height, "Lengths are in metres, since nothing gives a scale.")
	}
	size := frame.In(s.box.Max.Sub(s.box.Min))
	width := max(size[0], size[2], -size[2])
	evidence := fmt.Sprintf("the level is %s units across and %s tall, and a typical short edge is %s",
		number(round(width, 3)), number(round(size[1], 3)), number(round(s.detail, 2)))
	// Bare terrain has large triangles in any unit.
	terrain := s.triangles > 1000 && frame.In(s.net)[1] > 0.9*(s.flat[0]+s.flat[1]+s.flat[2])
	switch {
	case width >= 50_000 && s.detail >= 200:
		return personOfHeight(1800, "Lengths are in millimetres: %s.", evidence)
	case width >= 400 && (s.detail >= 40 || s.detail >= 2 && size[1] >= 200 && !terrain):
		return personOfHeight(180, "Lengths are in centimetres: %s.", evidence)
	case width < 8:
		const leastHeight = 1e-4 // its voxels are still well above what a manifest allows
		return personOfHeight(round(max(width/7.5, leastHeight), 2),
			"The agent is scaled down to suit a small model: %s.", evidence)
	}
	return personOfHeight(person.Height, "Lengths are in metres: %s.", evidence)
}

func proposeSize(f finding, p proposal) (*geom.Vec, string) {
	r := measureRelief(f.objects)
	reason := fmt.Sprintf("A heightmap has no scale: size puts its %d by %d samples a metre apart, at a height that leaves most slopes walkable.",
		r.columns+1, r.rows+1)
	if r.columns == 0 {
		r, reason = relief{1024, 1024, 120}, "A heightmap has no scale, and this one could not be measured: size is only an example."
	}
	meter := round(p.Agent.Scale(), 2)
	size := geom.Vec{float64(r.columns) * meter, round(r.height*meter, 2), float64(r.rows) * meter}
	if p.Up == manifest.UpZ {
		size[1], size[2] = size[2], size[1]
	}
	return &size, reason
}

// assumptions lists the reasons.
func (p proposal) assumptions() []string {
	all := []string{p.UpReason, p.Agent.Reason}
	for _, s := range p.Sources {
		if s.Reason != "" {
			all = append(all, s.Path+": "+s.Reason)
		}
		if s.Found != "" {
			all = append(all, s.Path+": "+s.Found)
		}
	}
	if len(p.Areas) > 0 {
		all = append(all, "The areas that the level names cost 1, as plain ground does: "+english.Quoted(p.Areas)+".")
	}
	return slices.DeleteFunc(append(all, p.ExportReason), func(reason string) bool { return reason == "" })
}
