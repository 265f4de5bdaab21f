package manifest

import "math"

// Shape is the space of a brush or a volume. Only the fields of its kind are set.
type Shape struct {
	Kind ShapeKind
	// Center is that of a sphere, a box or a cylinder.
	Center [3]float64
	// Size and Yaw are a box's whole extent, and its turn about the up axis.
	Size [3]float64
	Yaw  float64
	// Radius is a sphere's or a cylinder's.
	Radius float64
	// Height is a cylinder's whole height, or how far a prism reaches above its highest point.
	Height float64
	// Points are the corners of a prism, which starts at the lowest of them.
	Points [][3]float64
}

// ShapeKind names a shape.
type ShapeKind string

// The shapes. A prism is only for volumes.
const (
	Sphere   ShapeKind = "sphere"
	Box      ShapeKind = "box"
	Cylinder ShapeKind = "cylinder"
	Prism    ShapeKind = "prism"
)

// Brush is one [[brush]]: a solid that is added to the level, or else cut out of it.
type Brush struct {
	Line int
	Shape
	Subtract bool
}

// Volume is one [[volume]], which paints an area on the ground inside it.
type Volume struct {
	Line int
	Shape
	Area string
}

func readBrushes(root *table) []Brush {
	return readEach(root, "brush", func(t *table) Brush {
		t.require("op", `"subtract"`)
		return Brush{t.place(""), readShape(t, Sphere, Box, Cylinder), choice(t, "op", "add", "add", "subtract") == "subtract"}
	})
}

func readVolumes(root *table, areas *areaList) []Volume {
	return readEach(root, "volume", func(t *table) Volume {
		t.require("area", `"water"`)
		return Volume{t.place(""), readShape(t, Sphere, Box, Cylinder, Prism), areas.use(t)}
	})
}

// shapeKeys gives the keys that each shape needs, with an example. Only yaw is optional.
var shapeKeys = map[ShapeKind]map[string]string{
	Sphere:   {"center": "[0, 0, 0]", "radius": "3"},
	Box:      {"center": "[0, 0, 0]", "size": "[6, 2, 6]", "yaw": ""},
	Cylinder: {"center": "[0, 0, 0]", "radius": "3", "height": "2"},
	Prism:    {"points": "[[0, 0, 0], [4, 0, 0], [0, 0, 4]]", "height": "2"},
}

func readShape(t *table, kinds ...ShapeKind) Shape {
	t.require("shape", `"box"`)
	s := Shape{
		Kind: choice(t, "shape", "", kinds...), Center: t.vector("center", uniform(0)), Size: t.vector("size", uniform(0)),
		Yaw: t.number("yaw", 0, anyNumber), Radius: t.number("radius", 0, positive), Height: t.number("height", 0, positive),
		Points: readPoints(t),
	}
	for _, key := range []string{"center", "size", "yaw", "radius", "height", "points"} {
		if example, takes := shapeKeys[s.Kind][key]; example != "" {
			t.require(key, example)
		} else if !takes && s.Kind != "" && t.has(key) {
			t.reject(key, "a %s has no %s; remove it, or choose another shape", s.Kind, key)
		}
	}
	if t.has("size") && min(s.Size[0], s.Size[1], s.Size[2]) <= 0 {
		t.reject("size", "size is the box's whole extent along x, y and z; make each more than 0")
	}
	return s
}

func readPoints(t *table) (points [][3]float64) {
	value, given := t.get("points")
	list, _ := value.([]any)
	if given && len(list) < 3 {
		t.wrongType("points", value, "three points or more, as in "+shapeKeys[Prism]["points"])
		return nil
	}
	for _, item := range list {
		p := t.asVector("points", item)
		points = append(points, p)
		if math.IsNaN(p[0]) {
			return nil
		}
	}
	return points
}

// checkPrisms refuses one whose points are in a line seen from above, as when they were written for the other up axis.
func checkPrisms(doc *document, m *Manifest) {
	across := 2
	if m.Up == UpZ {
		across = 1
	}
	for _, v := range m.Volumes {
		wide := len(v.Points) == 0
		for i := 2; i < len(v.Points); i++ {
			a, b, c := v.Points[0], v.Points[i-1], v.Points[i]
			wide = wide || float64((b[0]-a[0])*(c[across]-a[across])) != float64((c[0]-a[0])*(b[across]-a[across]))
		}
		if !wide {
			doc.fail(v.Line, codeBadValue, "the prism's points lie in a line seen from above; go round its outline, with %s as the height", m.Up)
		}
	}
}
