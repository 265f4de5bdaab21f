package tscn

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/solid"
)

const metadataPrefix = "metadata/"

// propertiesOf returns a node's metadata that is meant for navwatch, in the order of its keys.
func propertiesOf(n *node) (properties []mesh.Property) {
	var values map[string]any
	for _, layer := range n.layers {
		for key, value := range layer {
			if key, isMetadata := strings.CutPrefix(key, metadataPrefix); isMetadata && mesh.IsProperty(key) {
				if values == nil {
					values = map[string]any{}
				}
				values[key] = value
			}
		}
	}
	if values == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if values[key] != nil { // null removes what an inner scene has set
			properties = append(properties, mesh.Property{Key: key, Value: propertyText(key, values[key])})
		}
	}
	return properties
}

func propertyText(key string, value any) string {
	switch value := value.(type) {
	case string:
		if key == "nav_link" { // it may be a node path, and the far end is found by name
			return value[strings.LastIndexAny(value, "/%")+1:]
		}
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool, []float64:
		return fmt.Sprint(value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = propertyText(key, item)
		}
		return strings.Join(items, ",")
	}
	return "{…}"
}

// property returns the value of one of the node's own properties, or "".
func (p *placed) property(key string) string {
	for _, property := range p.described.Properties {
		if property.Key == key {
			return strings.TrimSpace(property.Value)
		}
	}
	return ""
}

// paintsArea reports whether a node is an Area3D that names an area, which makes its shapes volumes.
func (p *placed) paintsArea() bool { return p.class == "Area3D" && p.property("nav_area") != "" }

// withDefault returns a node that has a property, unless its own say otherwise.
func withDefault(n mesh.Node, key, value string) mesh.Node {
	n.Properties = slices.Concat([]mesh.Property{{Key: key, Value: value}}, n.Properties)
	return n
}

func isMarkup(class string) bool {
	return class == "Marker3D" || class == "NavigationLink3D" || class == "NavigationObstacle3D"
}

func (w *walker) addMarkup(p *placed, f *fields) {
	if !p.isSpatial() || p.lost || p.exported || isShape(p.class) && len(p.described.Properties) == 0 {
		return
	}
	empty := mesh.Empty{Node: p.described, At: p.world.Offset, Err: p.whyUnplaced()}
	switch {
	case p.moving: // such as the muzzle of a gun, which says nothing of the level
	case p.class == "Marker3D":
		empty.Node = withDefault(empty.Node, "nav_marker", "true")
	case p.class == "NavigationLink3D" && f.flag("enabled", true):
		w.addLink(p, f)
	case p.class == "NavigationObstacle3D" && f.flag("affect_navigation_mesh", false):
		w.addObstacle(p, f)
	}
	w.Empties = append(w.Empties, empty)
}

func (w *walker) addLink(p *placed, f *fields) {
	const mostCost = 1e12
	link := mesh.Link{
		Node: asCollider(p.described, 0), TwoWay: f.flag("bidirectional", true),
		From: p.world.Apply(f.vector("start_position", geom.Vec{})), To: p.world.Apply(f.vector("end_position", geom.Vec{})),
	}
	if enter, travel := f.number("enter_cost", 0), f.number("travel_cost", 1); enter != 0 || travel != 1 {
		link.Cost, link.HasCost = max(0, enter+float64(travel*link.To.Sub(link.From).Length())), true
		if !(link.Cost <= mostCost) {
			f.reject("cost", "a million million or less")
		}
	}
	f.fail(p.whyUnplaced())
	w.Links = append(w.Links, link)
}

// addObstacle adds upright solids. Agents keep their radius from them, unless the obstacle carves.
func (w *walker) addObstacle(p *placed, f *fields) {
	n, role := asCollider(p.described, 0), mesh.Obstacle
	if f.flag("carve_navigation_mesh", false) {
		n, role = withDefault(n, "nav_area", mesh.AreaBlocked), mesh.Volume
	}
	scale := scaleOf(p.world)
	if radius := float64(f.number("radius", 0) * slices.Max(scale[:])); radius > 0 {
		m, err := w.cylinder(radius, radius, 2*radius, roundSides(radius), 0)
		w.add(p, n, variant{Mesh: m, role: role}, shift(p.world.Offset), err)
	}
	outline := f.points("vertices", 3)
	for i := range outline {
		outline[i][1] = 0
	}
	// It reaches a little below its origin, since it is meant to take the floor on which it stands.
	height := f.number("height", 1)
	m, err := solid.Sweep(w.pool, outline, solid.Shifts(geom.Vec{0, -height / 16, 0}, geom.Vec{0, height, 0}), false)
	ahead := cmp.Or(solid.Unit(geom.Vec{p.world.Rows[0][2], 0, p.world.Rows[2][2]}), geom.Vec{0, 0, 1})
	upright := fromAxes(up.Cross(ahead), up, ahead, p.world.Offset)
	w.add(p, n, variant{Mesh: m, role: role}, mesh.Scaling(scale).Then(upright), err)
}
