// Package query turns JSON requests into JSON answers, so that every way of asking gives the same ones.
//
// [Decode] checks a [Request], a [Service] answers it from a store's navmeshes, and [Service.Batch] does both for
// each line of a stream. A Service is safe for concurrent use.
package query

import (
	"encoding/json"
	"math"

	"navwatch/navmesh"
)

// Answer is the reply to a request. One of Nearest, Path and Error is set.
type Answer struct {
	ID         json.RawMessage `json:"id,omitempty"`
	Generation uint64          `json:"generation"`
	*Nearest
	*Path
	Error string `json:"error,omitempty"`
}

// Nearest is the answer to [OpNearest].
type Nearest struct {
	Found bool        `json:"found"`
	Point *[3]float64 `json:"point,omitempty"`
	Area  string      `json:"area,omitempty"`
}

// Path is the answer to [OpPath].
type Path struct {
	Status navmesh.Status `json:"status"`
	Length float64        `json:"length"`
	Points [][3]float64   `json:"points"`
}

// Yes reports whether the answer is what was asked for: a point, or a complete path.
func (a *Answer) Yes() bool {
	return a.Nearest != nil && a.Found || a.Path != nil && a.Status == navmesh.Complete
}

// Answer carries out a request that is known to be well formed.
func (s *Service) Answer(r Request) Answer {
	mesh, err := s.Mesh(r.Agent)
	if err != nil {
		return s.Refuse(r, err)
	}
	extents := mesh.DefaultExtents()
	if r.Extents != nil {
		extents = *r.Extents
	}
	answer, round := Answer{ID: r.ID, Generation: mesh.Generation()}, roundingFor(mesh.Resolution())
	switch r.Op {
	case OpNearest:
		answer.Nearest = &Nearest{}
		if location, found := mesh.Nearest(r.At, extents); found {
			answer.Nearest = &Nearest{Found: true, Point: new(round.point(location.Point)), Area: location.Area}
		}
	case OpPath:
		path := mesh.Path(r.From, r.To, extents)
		answer.Path = &Path{Status: path.Status, Length: round.number(path.Length), Points: make([][3]float64, len(path.Points))}
		for i, p := range path.Points {
			answer.Points[i] = round.point(p)
		}
	}
	return answer
}

// Refuse returns the answer to a request that cannot be carried out, such as one that [Decode] rejects.
func (s *Service) Refuse(r Request, err error) Answer {
	return Answer{ID: r.ID, Generation: s.Generation(), Error: err.Error()}
}

// rounding is the power of ten by which a number is multiplied before it is rounded.
type rounding float64

// roundingFor keeps the digits down to a tenth of the mesh's resolution or less, and at least all whole ones.
func roundingFor(resolution float64) rounding {
	return rounding(math.Pow10(max(0, int(math.Ceil(math.Log10(10/resolution))))))
}

func (r rounding) number(x float64) float64 {
	if x = math.Round(x*float64(r)) / float64(r); x == 0 {
		return 0 // never -0
	}
	return x
}

func (r rounding) point(p [3]float64) [3]float64 {
	return [3]float64{r.number(p[0]), r.number(p[1]), r.number(p[2])}
}
