package api

import "navwatch/navmesh"

// TileInfo is an item in a list of tiles.
type TileInfo struct {
	Tile     [2]int `json:"tile"`
	Key      string `json:"key"`
	Version  string `json:"version"`
	Polygons int    `json:"polygons"`
	// Bounds is nil if there are no polygons.
	Bounds *[2][3]float64 `json:"bounds"`
}

// Tile is the answer to [OpTile].
type Tile struct {
	TileInfo
	Sources    []string `json:"sources"`
	Neighbours [][2]int `json:"neighbours"`
	Seconds    float64  `json:"seconds"`
}

func (r rounding) tileInfo(t navmesh.TileInfo) TileInfo {
	info := TileInfo{Tile: t.Tile, Key: t.Key, Version: t.Version, Polygons: t.Polygons}
	if t.Polygons > 0 {
		info.Bounds = &[2][3]float64{r.point(t.Bounds[0]), r.point(t.Bounds[1])}
	}
	return info
}

func (r rounding) tile(t navmesh.Tile) *Tile {
	return &Tile{r.tileInfo(t.TileInfo), append([]string{}, t.Sources...), append([][2]int{}, t.Neighbours...), t.BuildTime.Seconds()}
}

// Geometry is a tile's navmesh. It has nothing that can change while the version stays.
type Geometry struct {
	Tile     [2]int       `json:"tile"`
	Version  string       `json:"version"`
	Vertices [][3]float64 `json:"vertices"`
	Polygons []Polygon    `json:"polygons"`
	Links    []Link       `json:"links"`
}

// Link is a [navmesh.Link].
type Link struct {
	From   [3]float64 `json:"from"`
	To     [3]float64 `json:"to"`
	Kind   string     `json:"kind"`
	TwoWay bool       `json:"two_way"`
	Name   string     `json:"name,omitempty"`
	Cost   *float64   `json:"cost,omitempty"`
}

// Polygon is a [navmesh.Face].
type Polygon struct {
	Corners   []int    `json:"corners"`
	Walls     []bool   `json:"walls"`
	Triangles [][3]int `json:"triangles"`
	Area      string   `json:"area"`
	Island    string   `json:"island"`
}

// GeometryOf returns the geometry of one of a mesh's tiles.
func GeometryOf(mesh *navmesh.Mesh, t navmesh.Tile) Geometry {
	round := roundingFor(mesh.Resolution())
	g := Geometry{t.Tile, t.Version, round.points(t.Vertices), make([]Polygon, len(t.Faces)), make([]Link, len(t.Links))}
	for i, link := range t.Links {
		g.Links[i] = Link{round.point(link.From), round.point(link.To), link.Kind, link.TwoWay, link.Name, nil}
		if link.HasCost {
			g.Links[i].Cost = new(link.Cost)
		}
	}
	for i, face := range t.Faces {
		g.Polygons[i] = Polygon(face)
	}
	return g
}
