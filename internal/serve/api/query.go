// Package api turns JSON requests into JSON answers, so that every way of asking gives the same answers.
//
// [Decode] checks a [Request]. [Once] answers one request from as few tiles as it needs. A [Service] keeps a store's navmeshes
// in memory for many requests, and [Service.Batch] answers each line of a stream.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"

	"navwatch/navmesh"
	"navwatch/store"
)

// Answer is the reply to a request. It has the fields of its operation, or else Error.
type Answer struct {
	ID         json.RawMessage `json:"id,omitempty"`
	Generation uint64          `json:"generation"`
	Found      *bool           `json:"found,omitempty"`
	Status     navmesh.Status  `json:"status,omitempty"`
	Limit      navmesh.Limit   `json:"limit,omitempty"`
	Connected  *bool           `json:"connected,omitempty"`
	Valid      *bool           `json:"valid,omitempty"`
	Blocked    *int            `json:"blocked,omitempty"`
	T          *float64        `json:"t,omitempty"`
	Point      *[3]float64     `json:"point,omitempty"`
	Normal     [3]float64      `json:"normal,omitzero"`
	Area       string          `json:"area,omitempty"`
	Island     string          `json:"island,omitempty"`
	Seed       *uint64         `json:"seed,omitempty"`
	Length     *float64        `json:"length,omitempty"`
	Cost       *float64        `json:"cost,omitempty"`
	Points     [][3]float64    `json:"points,omitzero"`
	Links      []PathLink      `json:"links,omitzero"`
	Start      *Snap           `json:"start,omitempty"`
	Goal       *Snap           `json:"goal,omitempty"`
	GoalIndex  *int            `json:"goal_index,omitempty"`
	Floors     []Floor         `json:"floors,omitzero"`
	Tiles      []TileInfo      `json:"tiles,omitzero"`
	*Tile
	Error string `json:"error,omitempty"`
}

// Snap is a [navmesh.Snap].
type Snap struct {
	Point    [3]float64 `json:"point"`
	Distance float64    `json:"distance"`
	// Far is set if the point moved by more than the agent's radius, which is more than standing against a wall explains.
	Far bool `json:"-"`
}

// PathLink is a [navmesh.PathLink].
type PathLink struct {
	Index int    `json:"index"`
	Kind  string `json:"kind"`
	Name  string `json:"name,omitempty"`
}

// Floor is ground straight above or below a point.
type Floor struct {
	Height float64    `json:"height"`
	Point  [3]float64 `json:"point"`
	Area   string     `json:"area"`
}

// Yes reports whether the answer is what was asked for. A list of tiles is, even if it is empty.
func (a *Answer) Yes() bool {
	set := func(flag *bool) bool { return flag != nil && *flag }
	return set(a.Found) || set(a.Connected) || set(a.Valid) || a.Status == navmesh.Complete || a.Status == navmesh.Clear || a.Tiles != nil
}

// Once answers a well-formed request from a store, and reads only what that needs.
func Once(ctx context.Context, s *store.Store, r Request) (Answer, error) {
	stream, err := navmesh.NewStream(s, r.Agent)
	if err != nil {
		return Answer{}, err
	}
	r.chooseSeed()
	var refusal error
	answer, err := navmesh.Query(stream, func(mesh *navmesh.Mesh) (a Answer) {
		a, refusal = r.answer(ctx, mesh)
		return a
	})
	return answer, cmp.Or(err, refusal)
}

// chooseSeed picks a seed that any reader of JSON can repeat exactly.
func (r *Request) chooseSeed() {
	if r.Op == OpRandom && r.Seed == nil {
		r.Seed = new(rand.Uint64N(1 << 53))
	}
}

// answer fails if the request's filter does not suit the mesh, or the context ends during a search.
func (r *Request) answer(ctx context.Context, mesh *navmesh.Mesh) (_ Answer, err error) {
	if len(r.Costs)+len(r.Avoid)+len(r.Closed)+len(r.Obstacles) > 0 {
		if mesh, err = r.views.with(mesh, r.Filter); err != nil {
			return Answer{}, err
		}
	}
	extents := mesh.DefaultExtents()
	if r.Extents != nil {
		extents = *r.Extents
	}
	a := draft{Answer{ID: r.ID, Generation: mesh.Generation()}, roundingFor(mesh.Resolution()), mesh.AgentRadius() + 2*mesh.Resolution()}
	switch r.Op {
	case OpNearest:
		if r.Island == "" {
			a.setLocation(mesh.Nearest(r.At, extents))
		} else {
			a.setLocation(mesh.NearestOnIsland(r.Island, r.At, extents))
		}
	case OpIsland:
		a.setLocation(mesh.Nearest(r.At, extents))
		a.Island, _ = mesh.Island(r.At, extents)
	case OpConnected:
		a.setConnected(mesh, r.From, r.To, extents)
	case OpValid:
		index, blocked := mesh.FirstBlocked(r.Points)
		if a.Valid = new(!blocked); blocked {
			a.Blocked = &index
		}
	case OpGround:
		a.setFloors(mesh.Ground(r.At), mesh.UpAxis())
	case OpPath:
		path, err := mesh.FindPath(ctx, r.pathRequest())
		if err != nil {
			return Answer{}, err
		}
		if a.setPath(path); r.Goals != nil && a.Goal != nil {
			a.GoalIndex = &path.GoalIndex
		}
	case OpRaycast:
		a.setRay(mesh.Raycast(r.From, r.To, extents))
	case OpRandom:
		a.Seed = r.Seed
		if r.Near == nil {
			a.setLocation(mesh.Random(*r.Seed))
		} else {
			a.setLocation(mesh.RandomNear(*r.Near, *r.Radius, *r.Seed))
		}
	case OpTiles:
		if r.Near == nil {
			a.setTiles(mesh.Tiles())
		} else {
			a.setTiles(mesh.TilesNear(*r.Near, *r.Radius))
		}
	case OpTile:
		t, found := mesh.Tile(mesh.TileAt(r.At))
		a.Found = &found
		if found {
			a.Tile = a.round.tile(t)
		}
	}
	return a.Answer, nil
}

func (r *Request) pathRequest() navmesh.PathRequest {
	goals := r.Goals
	if goals == nil {
		goals = [][3]float64{r.To}
	}
	return navmesh.PathRequest{From: r.From, Goals: goals, Extents: r.Extents, FollowGround: r.FollowGround, MaxWork: r.MaxWork, MaxLength: r.MaxLength}
}

// draft is an answer being filled in.
type draft struct {
	Answer
	round rounding
	// radius is the agent's, with room for the rounding of the mesh's vertices.
	radius float64
}

func (a *draft) snap(s navmesh.Snap) *Snap {
	return &Snap{a.round.point(s.Point), a.round.number(s.Distance), s.Distance > a.radius}
}

func (a *draft) setLocation(l navmesh.Location, found bool) {
	a.Found = &found
	if found {
		a.Point, a.Area = new(a.round.point(l.Point)), l.Area
	}
}

func (a *draft) setFloors(floors []navmesh.Location, up int) {
	a.Found, a.Floors = new(len(floors) > 0), make([]Floor, len(floors))
	for i, l := range floors {
		a.Floors[i] = Floor{a.round.number(l.Point[up]), a.round.point(l.Point), l.Area}
	}
}

// setConnected has a status only if an end is off the navmesh.
func (a *draft) setConnected(mesh *navmesh.Mesh, from, to, extents [3]float64) {
	if a.Connected = new(mesh.Connected(from, to, extents)); *a.Connected {
		return
	}
	if _, found := mesh.Nearest(from, extents); !found {
		a.Status = navmesh.NoStart
	} else if _, found := mesh.Nearest(to, extents); !found {
		a.Status = navmesh.NoEnd
	}
}

func (a *draft) setPath(path navmesh.Path) {
	a.Limit = path.Limit
	a.Status, a.Length, a.Points = path.Status, new(a.round.number(path.Length)), a.round.points(path.Points)
	a.Cost, a.Links = new(a.round.cost(path.Cost, path.Length)), make([]PathLink, len(path.Links))
	for i, link := range path.Links {
		a.Links[i] = PathLink(link)
	}
	if path.Status != navmesh.NoStart {
		a.Start = a.snap(path.Start)
	}
	if len(path.Points) > 0 {
		a.Goal = a.snap(path.Goal)
	}
}

func (a *draft) setRay(ray navmesh.Ray) {
	a.Status = ray.Status
	if ray.Status != navmesh.NoStart {
		a.Start = a.snap(ray.Start)
		a.T, a.Point, a.Normal = new(shares.number(ray.T)), new(a.round.point(ray.Point)), shares.point(ray.Normal)
	}
}

func (a *draft) setTiles(tiles []navmesh.TileInfo) {
	a.Tiles = make([]TileInfo, len(tiles))
	for i, t := range tiles {
		a.Tiles[i] = a.round.tileInfo(t)
	}
}
