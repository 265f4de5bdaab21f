package scene

import (
	"cmp"
	"slices"
	"strconv"

	"navwatch/internal/base/geom"
	"navwatch/manifest"
)

// Link is an off-mesh link as it was placed, before its ends are found on the navmesh.
type Link struct {
	From, To geom.Vec
	// FromMarker and ToMarker, unless they are empty, name the markers whose positions a build takes for From and To.
	FromMarker, ToMarker string
	TwoWay               bool
	// Name need not be unique, and may be empty. So may Kind, which users then see as "link".
	Name, Kind string
	// Cost is the whole cost of taking the link, if HasCost is set. It is finite and not negative.
	Cost    float64
	HasCost bool
	// Agents names the agents that may take the link. If it is empty, all may.
	Agents []string
	Origin
}

// IsFor reports whether an agent may take the link.
func (l *Link) IsFor(agent string) bool {
	return len(l.Agents) == 0 || slices.Contains(l.Agents, agent)
}

// Label names the link in a message, as in: the ladder "North".
func (l *Link) Label() string {
	label := "the " + cmp.Or(l.Kind, "link")
	if l.Name != "" {
		label += " " + strconv.Quote(l.Name)
	}
	return label
}

func linkOf(l manifest.Link, frame geom.Frame, origin Origin) Link {
	return Link{
		From: frame.In(l.From.Point), To: frame.In(l.To.Point), FromMarker: l.From.Marker, ToMarker: l.To.Marker, TwoWay: l.TwoWay,
		Name: l.Name, Kind: l.Kind, Cost: l.Cost, HasCost: l.HasCost, Agents: l.Agents, Origin: origin,
	}
}
