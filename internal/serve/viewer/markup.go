package viewer

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/check"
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
	for i := range markup.Brushes {
		volumes = append(volumes, Volume{"", edgesOf(&markup.Brushes[i].Shape)})
	}
	return volumes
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
