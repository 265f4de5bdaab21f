package viewer

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/check"
	"navwatch/internal/scene"
)

// Marker is a named position.
type Marker struct {
	Name string   `json:"name"`
	At   geom.Vec `json:"at"`
}

// Volume is the wire frame of a volume, or of a brush, which has no area.
type Volume struct {
	Area  string        `json:"area"`
	Edges [][2]geom.Vec `json:"edges"`
}

func (s *Sources) markers() []Marker {
	frame, markers := s.explainer.Level().Frame(), []Marker{}
	for _, marker := range check.NewList(s.manifest, s.explainer.Level().Markup().Markers).Markers {
		markers = append(markers, Marker{marker.Name, frame.In(marker.At)})
	}
	return markers
}

func (s *Sources) volumes() []Volume {
	markup, volumes := s.explainer.Level().Markup(), []Volume{}
	for i := range markup.Volumes {
		volumes = append(volumes, Volume{markup.Volumes[i].AreaName, edgesOf(&markup.Volumes[i].Shape)})
	}
	for _, v := range markup.MeshVolumes {
		volumes = append(volumes, Volume{scene.AreaName(s.manifest, v.Area), creasesOf(v.Object)})
	}
	for i := range markup.Brushes {
		volumes = append(volumes, Volume{"", edgesOf(&markup.Brushes[i].Shape)})
	}
	return volumes
}

// creasesOf returns the edges at which a mesh ends or bends, so that a lake of many small faces is only its shore.
func creasesOf(o *scene.Object) (edges [][2]geom.Vec) {
	const flat = 0.97 // the cosine of about 14 degrees
	normals, smooth := map[[2]geom.Vec]geom.Vec{}, map[[2]geom.Vec]bool{}
	for corners := range o.Triangles() {
		normal := corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0]))
		for k, from := range corners {
			edge := [2]geom.Vec{from, corners[(k+1)%3]}
			if slices.Compare(edge[0][:], edge[1][:]) > 0 {
				edge[0], edge[1] = edge[1], edge[0]
			}
			if first, met := normals[edge]; met {
				smooth[edge] = first.Dot(normal) > flat*first.Length()*normal.Length()
			} else {
				normals[edge], edges = normal, append(edges, edge)
			}
		}
	}
	return slices.DeleteFunc(edges, func(edge [2]geom.Vec) bool { return smooth[edge] })
}

// edgesOf draws a sphere as three circles, and any other shape as its top, its bottom and posts between them.
func edgesOf(s *geom.Shape) (edges [][2]geom.Vec) {
	add := func(a, b geom.Vec) { edges = append(edges, [2]geom.Vec{a.Add(s.Center), b.Add(s.Center)}) }
	outline, cornersPerPost := s.Outline(), 1
	if s.Round() {
		outline = geom.Circle(1, 0.005) // as many corners for any size
		cornersPerPost = len(outline) / 4
		for i := range outline {
			outline[i] = outline[i].Scale(s.Half[0])
		}
	}
	up := geom.Vec{0, s.Half[1], 0}
	for i, a := range outline {
		b := outline[(i+1)%len(outline)]
		if s.Form == geom.Sphere {
			add(a, b)
			add(geom.Vec{a[0], a[2], 0}, geom.Vec{b[0], b[2], 0})
			add(geom.Vec{0, a[0], a[2]}, geom.Vec{0, b[0], b[2]})
			continue
		}
		add(a.Add(up), b.Add(up))
		add(a.Sub(up), b.Sub(up))
		if i%cornersPerPost == 0 {
			add(a.Sub(up), a.Add(up))
		}
	}
	return edges
}
