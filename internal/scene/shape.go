package scene

import (
	"navwatch/internal/base/geom"
	"navwatch/manifest"
)

// shapeOf converts a shape to the internal frame.
func shapeOf(s manifest.Shape, frame geom.Frame) geom.Shape {
	shape := geom.Shape{Center: frame.In(s.Center)}
	switch s.Kind {
	case manifest.Sphere:
		shape.Form, shape.Half = geom.Sphere, geom.Vec{s.Radius, s.Radius, s.Radius}
	case manifest.Cylinder:
		shape.Form, shape.Half = geom.Cylinder, geom.Vec{s.Radius, s.Height / 2, s.Radius}
	case manifest.Box:
		half := geom.Vec(s.Size).Scale(0.5)
		shape.Form, shape.Half, shape.Yaw = geom.Cuboid, frame.BoxIn(geom.Box{Min: half.Scale(-1), Max: half}).Max, s.Yaw
	case manifest.Prism:
		box := geom.EmptyBox()
		for _, p := range s.Points {
			box = box.With(frame.In(p))
		}
		box.Max[1] += s.Height
		shape.Form, shape.Center, shape.Half = geom.Prism, box.Min.Add(box.Max).Scale(0.5), box.Max.Sub(box.Min).Scale(0.5)
		for _, p := range s.Points {
			corner := frame.In(p).Sub(shape.Center)
			shape.Corners = append(shape.Corners, geom.Vec{corner[0], 0, corner[2]})
		}
	}
	return shape
}
