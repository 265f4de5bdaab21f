package tile

import (
	"cmp"
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
)

// OffMeshLink leads from one point of the mesh to another without ground between them.
type OffMeshLink struct {
	Kind LinkKind
	// TwoWay is set if the tile at its end has the same link in reverse. Back marks one of the two.
	TwoWay, Back bool
	From, To     LinkEnd
	LinkProperties
}

// LinkProperties are what a designer may give a placed link.
type LinkProperties struct {
	// Name need not be unique. CustomKind, if it is set, is the kind that users see.
	Name, CustomKind string
	// Cost is the whole cost of taking the link, in the level's units, if HasCost is set.
	Cost    float64
	HasCost bool
}

// KindName returns the name by which users know the link's kind.
func (l *OffMeshLink) KindName() string { return cmp.Or(l.CustomKind, l.Kind.String()) }

// LinkKind says where a link comes from.
type LinkKind uint8

// The kinds.
const (
	Manual LinkKind = iota // placed in the manifest or in the level
	Drop
	Jump
	Climb
	Vault // over something too thin to stand on
	// LinkKinds counts the kinds.
	LinkKinds = iota
)

// String returns the name by which users know the kind.
func (k LinkKind) String() string {
	return [LinkKinds]string{"link", "drop", "jump", "climb", "vault"}[k]
}

// LinkEnd is a grid point of a polygon, inside it in XZ or on its boundary, and relative to its tile.
type LinkEnd struct {
	Tile    geom.Coord
	Polygon int32
	At      geom.Point
}

// Shortcuts returns the tile's links that have a cost of their own, which may be below their length. A search must know
// all of a world's, since a way that leads from the goal may then be the cheapest. Only their costs and their places
// in XZ are kept.
func (s *Stitch) Shortcuts() (shortcuts []OffMeshLink) {
	flat := func(end LinkEnd) LinkEnd { return LinkEnd{Tile: end.Tile, At: geom.Point{X: end.At.X, Z: end.At.Z}} }
	for i := range s.Links {
		if link := &s.Links[i]; link.HasCost {
			cost := LinkProperties{Cost: link.Cost, HasCost: true}
			shortcuts = append(shortcuts, OffMeshLink{From: flat(link.From), To: flat(link.To), LinkProperties: cost})
		}
	}
	return shortcuts
}

// withProperties is the kind that is stored for a placed link whose properties follow its ends.
const withProperties LinkKind = LinkKinds

// WriteLinks appends a list of off-mesh links to a record.
func WriteLinks(w *wire.Writer, links []OffMeshLink) {
	wire.WriteList(w, links, func(link OffMeshLink) {
		if link.LinkProperties != (LinkProperties{}) {
			link.Kind = withProperties
		}
		w.Index(int32(link.Kind))
		w.Bool(link.TwoWay)
		w.Bool(link.Back)
		for _, end := range [2]LinkEnd{link.From, link.To} {
			w.Coord(end.Tile)
			w.Index(end.Polygon)
			encodePoint(w, end.At)
		}
		if link.Kind == withProperties {
			link.Encode(w)
		}
	})
}

// Encode appends the properties to a record.
func (p LinkProperties) Encode(w *wire.Writer) {
	w.Text(p.Name)
	w.Text(p.CustomKind)
	w.Bool(p.HasCost)
	if p.HasCost {
		w.Float(p.Cost)
	}
}

// ReadLinks reads what [WriteLinks] wrote. It does not check the polygons' numbers.
func ReadLinks(r *wire.Reader) []OffMeshLink {
	end := func() LinkEnd {
		return LinkEnd{r.Coord(), r.Index(math.MaxInt32), decodePoint(r)}
	}
	return wire.ReadList(r, func() OffMeshLink {
		link := OffMeshLink{Kind: LinkKind(r.Index(int(withProperties) + 1)), TwoWay: r.Bool(), Back: r.Bool(), From: end(), To: end()}
		if link.Kind == withProperties {
			link.Kind, link.LinkProperties = Manual, decodeLinkProperties(r)
		}
		return link
	})
}

func decodeLinkProperties(r *wire.Reader) LinkProperties {
	p := LinkProperties{Name: r.Text(), CustomKind: r.Text(), HasCost: r.Bool()}
	if p.HasCost {
		p.Cost = r.Float()
	}
	r.Require(p.Cost >= 0)
	return p
}
