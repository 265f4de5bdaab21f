package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/wire"
	"navwatch/navmesh"
)

// mostObstacles bounds the work that one request can ask for.
const mostObstacles = 4096

// decodeObstacles returns what the field must be, if it is not.
func decodeObstacles(text json.RawMessage) (obstacles []navmesh.Obstacle, expected string) {
	var items []json.RawMessage
	if json.Unmarshal(text, &items) != nil || len(items) > mostObstacles {
		return nil, fmt.Sprintf("a list of at most %d shapes; write it as [%s]", mostObstacles, obstacleExample)
	}
	obstacles = make([]navmesh.Obstacle, len(items))
	for i, item := range items {
		if problem := DecodeObstacle(item, &obstacles[i]); problem != "" {
			return nil, fmt.Sprintf("a list of shapes, but number %d %s", i+1, problem)
		}
	}
	return obstacles, ""
}

const obstacleExample = `{"shape":"box","center":[0,1,0],"size":[1,2,1]}`

// DecodeObstacle reads one obstacle's fields, and returns what is wrong with their form. Package navmesh checks their values.
func DecodeObstacle(text []byte, o *navmesh.Obstacle) (problem string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) != nil || json.Unmarshal(fields["shape"], &o.Shape) != nil {
		return `is no object with a "shape"; write it as ` + obstacleExample
	}
	if fields["center"] == nil && (o.Shape == "box" || o.Shape == "cylinder") {
		return `has no "center"; add it as [x,y,z]`
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		numbers := map[string]*float64{"yaw": &o.Yaw, "radius": &o.Radius, "height": &o.Height}
		points := map[string]*[3]float64{"center": &o.Center, "size": &o.Size}
		switch value := fields[name]; {
		case name == "shape":
		case numbers[name] != nil:
			if json.Unmarshal(value, numbers[name]) != nil {
				return fmt.Sprintf("has a %q that is no number; write it without quotes", name)
			}
		case points[name] != nil:
			if !decodePoint(value, points[name]) {
				return fmt.Sprintf("has a %q that is not three numbers; write it as [x,y,z]", name)
			}
		case name == "points":
			if !decodeOutline(value, &o.Points) {
				return `has "points" that are not three numbers each; write them as [[x,y,z],...]`
			}
		default:
			return fmt.Sprintf(`has the unknown field %.40q; use "center", "size", "yaw", "radius", "height" or "points"`, name)
		}
	}
	return ""
}

func decodeOutline(text json.RawMessage, points *[][3]float64) bool {
	var items []json.RawMessage
	ok := json.Unmarshal(text, &items) == nil
	*points = make([][3]float64, len(items))
	for i, item := range items {
		ok = ok && decodePoint(item, &(*points)[i])
	}
	return ok
}

// recentViews keeps the views with doors and obstacles that requests have used last. A match sends the same ones with
// every request, and then none is cut again.
type recentViews struct {
	mutex sync.Mutex
	// views has the latest first.
	views []recentView
}

type recentView struct {
	stored, view *navmesh.Mesh
	key          uint64
}

const mostRecentViews = 32

// with is [navmesh.Mesh.With]. It starts from a view with the same doors and obstacles, or else from the latest. The
// key only chooses the start, so two that are equal by chance do no harm.
func (r *recentViews) with(mesh *navmesh.Mesh, f navmesh.Filter) (*navmesh.Mesh, error) {
	if r == nil || len(f.Closed)+len(f.Obstacles) == 0 {
		return mesh.With(f)
	}
	var w wire.Writer
	wire.WriteList(&w, f.Closed, w.Text)
	wire.WriteList(&w, f.Obstacles, func(o navmesh.Obstacle) {
		w.Vec(o.Center)
		wire.WriteList(&w, o.Points, func(p [3]float64) { w.Vec(p) })
	})
	key := xxhash.Sum64(w)
	same := func(v recentView) bool { return v.stored == mesh && v.key == key }

	r.mutex.Lock()
	start, i := mesh, slices.IndexFunc(r.views, same)
	if i < 0 {
		i = slices.IndexFunc(r.views, func(v recentView) bool { return v.stored == mesh })
	}
	if i >= 0 {
		start = r.views[i].view
	}
	r.mutex.Unlock()
	view, err := start.With(f)
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.views = slices.DeleteFunc(r.views, same)
	r.views = slices.Insert(r.views[:min(len(r.views), mostRecentViews-1)], 0, recentView{mesh, view, key})
	return view, nil
}
