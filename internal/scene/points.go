package scene

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/spelling"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// UnmatchedMarkers returns the source's patterns that match none of some markers.
func UnmatchedMarkers(entry *manifest.Source, markers []Marker) []string {
	patterns, matched := newPatternList(entry.Markers), map[string]bool{}
	for _, marker := range markers {
		ownName := marker.Name[strings.LastIndexByte(marker.Name, '/')+1:] // it may be named after its path
		for _, i := range append(patterns.matching(marker.Name), patterns.matching(ownName)...) {
			matched[entry.Markers[i]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(entry.Markers), func(text string) bool { return matched[text] })
}

// pointPlacer places the markers and links of one file. Those outside the bounds stay, to be reported as off the navmesh.
type pointPlacer struct {
	*ruleSet
	content *source.Content
	toWorld mesh.Transform
	markup  *Markup
}

// linkStart is an object whose properties make a link.
type linkStart struct {
	*point
	properties
}

func (p *pointPlacer) place() error {
	decided, conventional := map[identity]bool{}, map[identity]bool{}
	for i := range p.content.Links {
		conventional[identityOf(&p.content.Links[i].Node)] = true
	}
	points := pointsOf(&p.content.Document, func(n *mesh.Node) bool {
		own := p.properties.read(n)
		return own.isMarker != nil || own.farEnd != "" || own.describesLink()
	})
	starts := make([]linkStart, 0, len(points))
	for i := range points {
		at := &points[i]
		own := p.properties.read(at.Node)
		// Only a rule removes them. A nav_role concerns the object's mesh, such as a ladder's rungs.
		if p.ruled(at.Node, "").role == manifest.RoleIgnore {
			continue
		}
		if own.farEnd == "" && own.describesLink() && !conventional[identityOf(at.Node)] {
			p.warnings.add(at.Node, "bad_property", "nav_two_way, nav_cost and nav_agents describe a link, and have no effect "+
				"without one; add nav_link, or for ground set the cost of its [[area]]")
		}
		if own.farEnd != "" {
			starts = append(starts, linkStart{at, own})
		}
		if own.isMarker != nil {
			decided[identityOf(at.Node)] = true
		}
		if own.isMarker != nil && *own.isMarker {
			if err := p.addMarker(cmp.Or(own.marker, nameOf(at.Node)), at); err != nil {
				return err
			}
		}
	}
	p.warnOfEmptyShapes()
	if err := p.addMatchingMarkers(decided); err != nil {
		return err
	}
	if err := p.addPropertyLinks(starts); err != nil {
		return err
	}
	return p.addConventionLinks(starts)
}

// ignores reports whether a node is ignored by a rule, or else by its source or its properties.
func (p *pointPlacer) ignores(n *mesh.Node) bool {
	if role := p.ruled(n, "").role; role != "" {
		return role == manifest.RoleIgnore
	}
	return p.source.Role == manifest.RoleIgnore || p.properties.settingsOf(n).role == manifest.RoleIgnore
}

// warnOfEmptyShapes warns of an empty that is meant as a volume or a door. An editor may draw it as a box, but it has no size.
func (p *pointPlacer) warnOfEmptyShapes() {
	withMeshes := sync.OnceValue(func() map[identity]bool {
		found := map[identity]bool{}
		for i := range p.content.Instances {
			for n := &p.content.Instances[i].Node; n != nil && !found[identityOf(n)]; n = n.Parent {
				found[identityOf(n)] = true
			}
		}
		return found
	})
	for i := range p.content.Empties {
		n := &p.content.Empties[i].Node
		role := p.properties.read(n).settings.role
		if (role == manifest.RoleVolume || role == manifest.RoleDoor) && !n.Hidden && !withMeshes()[identityOf(n)] {
			p.warnings.add(n, "bad_property", "nav_role is %q, but neither the object nor any child of it has a mesh, so it has no effect; "+
				"put the properties on a mesh, such as a cube", role)
		}
	}
}

// pointsOf returns the empties and instances that are wanted, with each object once.
func pointsOf(d *mesh.Document, wanted func(*mesh.Node) bool) (points []point) {
	seen := map[identity]bool{}
	for i := range d.Empties {
		if e := &d.Empties[i]; wanted(&e.Node) {
			points, seen[identityOf(&e.Node)] = append(points, point{&e.Node, e.At, e.Err}), true
		}
	}
	type boxed struct {
		point int
		box   geom.Box
	}
	boxes := map[identity]boxed{}
	for i := range d.Instances {
		instance := &d.Instances[i]
		id := identityOf(&instance.Node)
		if !wanted(&instance.Node) {
			continue
		}
		if !seen[id] {
			if instance.NoOrigin {
				boxes[id] = boxed{len(points), geom.EmptyBox()}
			}
			points, seen[id] = append(points, point{Node: &instance.Node, at: instance.Transform.Offset}), true
		}
		if b, ok := boxes[id]; ok {
			b.box = b.box.Union(instance.Transform.Box(instance.Mesh.Vertices))
			boxes[id], points[b.point].at = b, b.box.Min.Lerp(b.box.Max, 0.5)
		}
	}
	return points
}

// inWorld returns a point's position in the internal frame.
func (p *pointPlacer) inWorld(at *point) (geom.Vec, error) {
	if shared, ok := errors.AsType[*diag.Diagnostic](at.err); ok {
		return geom.Vec{}, new(*shared).In(p.content.Name, shared.Line)
	}
	placed := p.toWorld.Apply(at.at)
	if !scan.IsFinite(placed[:]...) {
		return placed, diag.New("too_far", "the coordinates of %q overflow when it is placed; move it, or "+
			"correct the source's scale", nameOf(at.Node)).In(p.content.Name, at.Line)
	}
	return placed, nil
}

func (p *pointPlacer) addMarker(name string, at *point) error {
	placed, err := p.inWorld(at)
	p.markup.Markers = append(p.markup.Markers, Marker{Name: name, At: placed, Origin: Origin{File: p.content.Name, Line: at.Line}})
	return err
}

// addMatchingMarkers adds the empties that the source's patterns ask for, unless their own nav_marker has decided.
func (p *pointPlacer) addMatchingMarkers(decided map[identity]bool) error {
	patterns := newPatternList(p.source.Markers)
	for i := range p.content.Empties {
		e := &p.content.Empties[i]
		name := cmp.Or(e.Class, e.Name)
		if e.Path != "" { // its class is only its type
			name = e.Name
		}
		if len(patterns.matching(name)) == 0 || decided[identityOf(&e.Node)] || e.Hidden && !p.source.Hidden {
			continue
		}
		if err := p.addMarker(cmp.Or(e.Path, name), &point{&e.Node, e.At, e.Err}); err != nil {
			return err
		}
	}
	return nil
}

func (p *pointPlacer) addPropertyLinks(starts []linkStart) error {
	if len(starts) == 0 {
		return nil
	}
	names, missing := make(map[string]bool, len(starts)), map[string]bool{}
	for i := range starts {
		names[starts[i].farEnd] = true
	}
	ends := newRelatives(pointsOf(&p.content.Document, func(n *mesh.Node) bool {
		original, _ := splitCopyNumber(n.Name)
		return names[original] || original != n.Name && names[n.Name]
	}))
	p.markup.Links = slices.Grow(p.markup.Links, len(starts))
	for i := range starts {
		start := &starts[i]
		end := ends.nearest(start.point, start.farEnd)
		if end == nil {
			if !missing[start.farEnd] {
				p.warnings.add(start.Node, "bad_property", "nav_link names %.60q, but the file has no other object of that name, "+
					"so there is no link; %s", start.farEnd, p.farEndRemedy(start.farEnd))
			}
			missing[start.farEnd] = true
			continue
		}
		if err := p.addLink(Link{TwoWay: true}, start.point, end, &start.properties); err != nil {
			return err
		}
	}
	return nil
}

func (p *pointPlacer) farEndRemedy(name string) string {
	const mostSuggestions = 20 // each costs a pass over all names
	if len(p.warnings.warnings) < mostSuggestions {
		names := map[string]bool{}
		for _, other := range pointsOf(&p.content.Document, func(n *mesh.Node) bool { return n.Name != name }) {
			names[other.Name] = true
		}
		if meant, _ := spelling.Nearest(name, slices.Sorted(maps.Keys(names))); meant != "" {
			return fmt.Sprintf("did you mean %q?", meant)
		}
	}
	return "put an empty of that name at the link's far end"
}

// addConventionLinks adds the links that the reader has made, except on objects whose properties make their own.
func (p *pointPlacer) addConventionLinks(starts []linkStart) error {
	if p.source.NoConventions || len(p.content.Links) == 0 {
		return nil
	}
	replaced := map[identity]bool{}
	for i := range starts {
		replaced[identityOf(starts[i].Node)] = true
	}
	// The cost is a length, so it grows with the source.
	scale := (math.Abs(p.source.Scale[0]) + math.Abs(p.source.Scale[1]) + math.Abs(p.source.Scale[2])) / 3
	for i := range p.content.Links {
		l := &p.content.Links[i]
		if p.ignores(&l.Node) || replaced[identityOf(&l.Node)] || l.Hidden && !p.source.Hidden {
			continue
		}
		link := Link{Kind: l.Kind, TwoWay: l.TwoWay, Cost: l.Cost * scale, HasCost: l.HasCost}
		if err := p.addLink(link, &point{Node: &l.Node, at: l.From}, &point{Node: &l.Node, at: l.To}, new(p.properties.read(&l.Node))); err != nil {
			return err
		}
	}
	return nil
}

// addLink adds a link that is named after its start, and whose settings the start's properties override.
func (p *pointPlacer) addLink(link Link, from, to *point, own *properties) error {
	var fromErr, toErr error
	link.From, fromErr = p.inWorld(from)
	link.To, toErr = p.inWorld(to)
	link.Name, link.Agents = nameOf(from.Node), own.agents
	link.Origin = Origin{File: p.content.Name, Line: from.Line, Object: link.Name}
	if own.cost != nil {
		link.Cost, link.HasCost = *own.cost, true
	}
	if own.twoWay != nil {
		link.TwoWay = *own.twoWay
	}
	p.markup.Links = append(p.markup.Links, link)
	return cmp.Or(fromErr, toErr)
}
