package tile

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
)

// Directory is what a reader of one agent's navmesh must know of the whole world, whichever tiles it holds: what a
// request may close, and where a way may come from. No tile depends on it.
type Directory struct {
	// Doors are ordered by name. There may be several of one name.
	Doors []Door
	// Links has each name of the level's placed links once, in order, whether or not this agent has them.
	Links  []NamedLink
	Inlets Inlets
}

// Door is an object that blocks nothing until it is closed. Its parts together cover it.
type Door struct {
	Name string
	// Key hashes all that the parts are made from.
	Key   uint64
	Parts []Prism
}

// Box returns the least box around a door.
func (d *Door) Box() geom.GridBox {
	box := geom.Nowhere
	for _, part := range d.Parts {
		for _, p := range part.Corners {
			box = box.With(geom.Point{X: p.X, Y: part.Bottom, Z: p.Z}).With(geom.Point{X: p.X, Y: part.Top, Z: p.Z})
		}
	}
	return box
}

// NamedLink holds the tiles in which the links of one name start and end.
type NamedLink struct {
	Name  string
	Tiles []geom.Coord
}

// Prism is an upright convex solid, in grid units from the origin.
type Prism struct {
	// Corners are seen from above, and their heights are zero. There is at least one.
	Corners     []geom.Point
	Bottom, Top int32
}

// Inlets tell which tiles may hold a one-way link into a tile, since only the tile that it starts in lists it.
type Inlets struct {
	// Reach is the most tiles, along either axis, that a generated link may cross.
	Reach int32
	// Placed holds the tiles in which each other one-way link starts and ends.
	Placed [][2]geom.Coord
}

// EncodeShape appends a door's name and parts to a record.
func (d *Door) EncodeShape(w *wire.Writer) {
	w.Text(d.Name)
	wire.WriteList(w, d.Parts, func(part Prism) {
		wire.WriteEach(w.Int, part.Bottom, part.Top)
		wire.WriteList(w, part.Corners, func(p geom.Point) { wire.WriteEach(w.Int, p.X, p.Z) })
	})
}

// Encode returns the directory's bytes.
func (d *Directory) Encode() []byte {
	var w wire.Writer
	wire.WriteList(&w, d.Doors, func(door Door) {
		door.EncodeShape(&w)
		w.Hash(door.Key)
	})
	wire.WriteList(&w, d.Links, func(link NamedLink) {
		w.Text(link.Name)
		wire.WriteList(&w, link.Tiles, w.Coord)
	})
	w.Index(d.Inlets.Reach)
	wire.WriteList(&w, d.Inlets.Placed, func(ends [2]geom.Coord) { wire.WriteEach(w.Coord, ends[0], ends[1]) })
	return w
}

// DecodeDirectory reads what [Directory.Encode] wrote. Whatever the bytes, every prism has a corner and is in the world.
func DecodeDirectory(data []byte) (*Directory, error) {
	r := wire.NewReader(data)
	coordinate := func() int32 {
		v := r.Int()
		r.Require(-geom.MaxCoordinate <= v && v <= geom.MaxCoordinate)
		return v
	}
	prism := func() Prism {
		p := Prism{Bottom: coordinate(), Top: coordinate()}
		p.Corners = wire.ReadList(r, func() geom.Point { return geom.Point{X: coordinate(), Z: coordinate()} })
		r.Require(len(p.Corners) > 0)
		return p
	}
	d := &Directory{Doors: wire.ReadList(r, func() Door { return Door{Name: r.Text(), Parts: wire.ReadList(r, prism), Key: r.Hash()} })}
	d.Links = wire.ReadList(r, func() NamedLink { return NamedLink{r.Text(), wire.ReadList(r, r.Coord)} })
	d.Inlets.Reach = r.Index(math.MaxInt8)
	d.Inlets.Placed = wire.ReadList(r, func() [2]geom.Coord { return [2]geom.Coord{r.Coord(), r.Coord()} })
	return d, r.Close()
}
