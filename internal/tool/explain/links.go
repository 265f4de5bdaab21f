package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/check"
	"navwatch/internal/pathfind"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/navmesh"
)

// mostLinksNamed keeps a message to one or two lines.
const mostLinksNamed = 5

// placedLinks returns the level's links, for all agents.
func (q *request) placedLinks() []scene.Link {
	markup := q.level.Markup()
	links, _ := check.NewList(q.manifest, markup.Markers).PlaceLinks(markup.Links, q.frame) // a build gives the warnings
	return links
}

// linksTaken returns the end of a sentence that names a path's links, and says where the placed ones were written.
func (q *request) linksTaken(path navmesh.Path) string {
	if len(path.Links) == 0 {
		return ""
	}
	var names []string
	links := q.placedLinks()
	for _, step := range path.Links[:min(len(path.Links), mostLinksNamed)] {
		name := "a " + step.Kind
		if link := q.linkOf(links, step, path); link != nil {
			name = showLink(link)
		}
		names = append(names, name)
	}
	if rest := len(path.Links) - len(names); rest > 0 {
		names = append(names, "and "+english.Count(rest, "more link"))
	}
	return " that takes " + strings.Join(names, ", ")
}

// linkOf returns the placed link that a path takes, or nil for a generated one. Names need not be unique, so the ends decide.
func (q *request) linkOf(links []scene.Link, step navmesh.PathLink, path navmesh.Path) (nearest *scene.Link) {
	from, to, least := q.frame.In(path.Points[step.Index]), q.frame.In(path.Points[step.Index+1]), math.Inf(1)
	for i := range links {
		link := &links[i]
		off := min(link.From.Sub(from).Length()+link.To.Sub(to).Length(), link.From.Sub(to).Length()+link.To.Sub(from).Length())
		if off < least && link.Name == step.Name && cmp.Or(link.Kind, "link") == step.Kind && link.IsFor(q.agent.Name) {
			nearest, least = link, off
		}
	}
	return nearest
}

// linkOfOthers returns a remark on a link that would join two points, if the agent might take it.
func (q *request) linkOfOthers(world *tile.World, from, to [3]float64) string {
	links := slices.DeleteFunc(slices.Clone(q.placedLinks()), func(link scene.Link) bool { return link.IsFor(q.agent.Name) })
	if len(links) == 0 {
		return ""
	}
	mesh, reach := pathfind.New(world), geom.Vec{q.agent.Height, q.agent.Height, q.agent.Height}
	componentsAt := func(ends ...geom.Vec) (components []tile.Component) {
		for _, at := range ends {
			if nearest, found := mesh.Nearest(at, reach); found {
				components = append(components, mesh.Component(nearest))
			}
		}
		return components
	}
	wanted := componentsAt(q.frame.In(from), q.frame.In(to))
	for _, link := range links {
		if slices.Equal(wanted, componentsAt(link.From, link.To)) || link.TwoWay && slices.Equal(wanted, componentsAt(link.To, link.From)) {
			return fmt.Sprintf("; %s joins them only for %s", showLink(&link), english.Quoted(link.Agents))
		}
	}
	return ""
}

func showLink(link *scene.Link) string {
	if link.Line > 0 {
		return fmt.Sprintf("%s at %s:%d", link.Label(), link.FileName(), link.Line)
	}
	return link.Label() + " in " + link.FileName()
}
