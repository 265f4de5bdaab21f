package diff

import (
	"fmt"
	"math"
	"slices"

	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/check"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
)

// LinkChange is a placed link that differs. Generated links are not listed, since they follow the ground.
type LinkChange struct {
	// Change is "removed", "added", or "changed" for a link that has kept its ends. That is then described as it is now.
	Change string     `json:"change"`
	Name   string     `json:"name,omitempty"`
	Kind   string     `json:"kind"`
	From   [3]float64 `json:"from"`
	To     [3]float64 `json:"to"`
}

// placedLink is a link with its ends in the level's units.
type placedLink struct {
	tile.OffMeshLink
	from, to geom.Vec
	// paired is set once the other navmesh is known to have the link.
	paired bool
}

func placedLinksOf(world *tile.World) (links []*placedLink) {
	for link := range weld.Links(world) {
		if link.Kind == tile.Manual {
			links = append(links, &placedLink{OffMeshLink: link, from: weld.Position(world.Grid, link.From), to: weld.Position(world.Grid, link.To)})
		}
	}
	return links
}

// compareLinks lists the placed links that differ.
func (a *Agent) compareLinks(before, after *tile.World) {
	old, current := placedLinksOf(before), placedLinksOf(after)
	add := func(change string, link *placedLink) {
		a.Links = append(a.Links, LinkChange{change, link.Name, link.KindName(), a.world.Frame.Out(link.from), a.world.Frame.Out(link.to)})
	}
	a.pairLinks(old, current, func(was, is *placedLink) bool {
		return was.TwoWay == is.TwoWay && was.LinkProperties == is.LinkProperties
	})
	changed := a.pairLinks(old, current, func(_, _ *placedLink) bool { return true })
	for _, link := range old {
		if !link.paired {
			add("removed", link)
		}
	}
	for _, link := range current {
		if !link.paired {
			add("added", link)
		}
	}
	for _, link := range changed {
		add("changed", link)
	}
}

// pairLinks pairs links that are alike and have the same ends, to within the tolerance. It returns the current ones among them.
func (a *Agent) pairLinks(old, current []*placedLink, alike func(was, is *placedLink) bool) (paired []*placedLink) {
	// The middle of a link does not depend on its direction.
	cellOf := func(link *placedLink) geom.XZ {
		middle := link.from.Add(link.to).XZ().Scale(0.5 / a.Tolerance)
		return geom.XZ{X: math.Floor(middle.X), Z: math.Floor(middle.Z)}
	}
	cells := map[geom.XZ][]*placedLink{}
	for _, link := range old {
		cells[cellOf(link)] = append(cells[cellOf(link)], link)
	}
	for _, is := range current {
		runs := func(from, to geom.Vec) bool {
			return max(from.Sub(is.from).Length(), to.Sub(is.to).Length()) <= a.Tolerance
		}
		for k := 0; k < 9 && !is.paired; k++ {
			cell := cells[cellOf(is).Add(geom.XZ{X: float64(k%3 - 1), Z: float64(k/3 - 1)})]
			if i := slices.IndexFunc(cell, func(was *placedLink) bool {
				return !was.paired && alike(was, is) && (runs(was.from, was.to) || (was.TwoWay || is.TwoWay) && runs(was.to, was.from))
			}); i >= 0 {
				cell[i].paired, is.paired, paired = true, true, append(paired, is)
			}
		}
	}
	return paired
}

// mostLinksListed keeps the links from burying the regions.
const mostLinksListed = 20

func (a *Agent) linkLines() (lines []string) {
	for _, link := range a.Links[:min(len(a.Links), mostLinksListed)] {
		name := link.Kind
		if link.Name != "" {
			name += fmt.Sprintf(" %q", link.Name)
		}
		lines = append(lines, fmt.Sprintf("      %-9s  %s from %s to %s", link.Change, name, check.ShowPoint(link.From), check.ShowPoint(link.To)))
	}
	if rest := len(a.Links) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("      and %s, which --json lists", english.Count(rest, "more link")))
	}
	return lines
}
