package manifest

import (
	"math"

	"navwatch/internal/base/geom"
)

// Brush is one [[brush]]: a solid that is added to the level, or else cut out of it.
type Brush struct {
	Line     int
	Shape    geom.Shape
	Subtract bool
}

// Volume is one [[volume]], which paints an area on the ground inside it.
type Volume struct {
	Line  int
	Shape geom.Shape
	Area  string
}

func readBrushes(root *table, up Axis) []Brush {
	return readEach(root, "brush", func(t *table) Brush {
		t.require("op", `"subtract"`)
		return Brush{t.place(""), readShape(t, up, "sphere", "box", "cylinder"), choice(t, "op", "add", "add", "subtract") == "subtract"}
	})
}

func readVolumes(root *table, up Axis, areas *areaList) []Volume {
	return readEach(root, "volume", func(t *table) Volume {
		t.require("area", `"water"`)
		return Volume{t.place(""), readShape(t, up, "sphere", "box", "cylinder", "prism"), areas.use(t)}
	})
}

// shapeKeys gives the keys that each shape needs, with an example. Only yaw is optional.
var shapeKeys = map[string]map[string]string{
	"sphere":   {"center": "[0, 0, 0]", "radius": "3"},
	"box":      {"center": "[0, 0, 0]", "size": "[6, 2, 6]", "yaw": ""},
	"cylinder": {"center": "[0, 0, 0]", "radius": "3", "height": "2"},
	"prism":    {"points": "[[0, 0, 0], [4, 0, 0], [0, 0, 4]]", "height": "2"},
}

// readShape returns a shape of one of some kinds, in the internal frame.
func readShape(t *table, up Axis, kinds ...string) geom.Shape {
	t.require("shape", `"box"`)
	kind := choice(t, "shape", "", kinds...)
	center, size := up.Frame().In(t.vector("center", uniform(0))), geom.Vec(t.vector("size", uniform(0)))
	yaw, radius, height := t.number("yaw", 0, anyNumber), t.number("radius", 0, positive), t.number("height", 0, positive)
	points := readPoints(t, up)
	for _, key := range []string{"center", "size", "yaw", "radius", "height", "points"} {
		if example, takes := shapeKeys[kind][key]; example != "" {
			t.require(key, example)
		} else if !takes && kind != "" && t.has(key) {
			t.reject(key, "a %s has no %s; remove it, or choose another shape", kind, key)
		}
	}
	if t.has("size") && min(size[0], size[1], size[2]) <= 0 {
		t.reject("size", "size is the box's whole extent along x, y and z; make each more than 0")
	}
	switch kind {
	case "sphere":
		return geom.Shape{Form: geom.Sphere, Center: center, Half: uniform(radius)}
	case "cylinder":
		return geom.Shape{Form: geom.Cylinder, Center: center, Half: geom.Vec{radius, height / 2, radius}}
	case "box":
		box := up.Frame().BoxIn(geom.Box{Min: size.Scale(-0.5), Max: size.Scale(0.5)})
		return geom.Shape{Form: geom.Cuboid, Center: center, Half: box.Max, Yaw: yaw}
	}
	return prism(points, height)
}

// prism starts at the lowest of its points, and reaches a height above the highest.
func prism(points []geom.Vec, height float64) geom.Shape {
	box := geom.BoxOf(points)
	box.Max[1] += height
	shape := geom.Shape{Form: geom.Prism, Center: box.Min.Add(box.Max).Scale(0.5), Half: box.Max.Sub(box.Min).Scale(0.5)}
	for _, p := range points {
		corner := p.Sub(shape.Center)
		shape.Corners = append(shape.Corners, geom.Vec{corner[0], 0, corner[2]})
	}
	return shape
}

// readPoints refuses points that are in a line seen from above, as when they were written for the other up axis.
func readPoints(t *table, up Axis) (points []geom.Vec) {
	value, given := t.get("points")
	list, _ := value.([]any)
	if given && len(list) < 3 {
		t.wrongType("points", value, "three points or more, as in "+shapeKeys["prism"]["points"])
		return nil
	}
	wide := false
	for i, item := range list {
		p := up.Frame().In(t.asVector("points", item))
		if math.IsNaN(p[0]) {
			return nil
		}
		points = append(points, p)
		wide = wide || i >= 2 && points[i-1].Sub(points[0]).XZ().Cross(p.Sub(points[0]).XZ()) != 0
	}
	if given && !wide {
		t.reject("", "the prism's points lie in a line seen from above; go round its outline, with %s as the height", up)
	}
	return points
}
