package report

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"slices"

	"navwatch/build"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/picture"
	"navwatch/internal/tile"
	"navwatch/store"
)

const (
	mostTiles   = 10
	mostSources = 8
)

// agentPart is one agent's map and slowest tiles.
type agentPart struct {
	build.AgentReport
	// Seconds sums the times of all tiles, from whichever build made each.
	Seconds float64
	Slowest []slowTile
	Map     template.URL
	Size    image.Point
	// Em is the size of text on the map, in its pixels.
	Em   int
	Pins []pin
}

type slowTile struct {
	Tile             [2]int
	Seconds, Percent float64
	Polygons         int
	Sources          []string
	MoreSources      int
	// Frame is on the map, and is empty if the tile is not.
	Frame image.Rectangle
}

// pin marks the place of a warning or of a failed check.
type pin struct {
	Kind, Label, Text string
	At                image.Point
}

func (p *Page) readAgent(ctx context.Context, agent build.AgentReport) (part agentPart, err error) {
	part.AgentReport = agent
	stored, err := store.Get(ctx, p.Build.Store, func(r *store.Reader) (*store.World, error) { return r.World(agent.Name, nil) })
	if err == nil {
		err = stored.Decode()
	}
	if err != nil {
		return part, err
	}
	world := &stored.World
	chart, err := picture.NewChart(world)
	if err != nil {
		return part, err
	}
	part.Map = pngURL(chart.PNG)
	part.Size, part.Em, part.Pins = chart.Size, chart.Size.X/80, p.pins(world, chart)
	part.takeSlowest(stored.Stored, world, chart)
	return part, nil
}

func pngURL(png []byte) template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
}

func (part *agentPart) takeSlowest(tiles []store.Stored, world *tile.World, chart *picture.Chart) {
	for _, t := range tiles {
		part.Seconds += t.Took.Seconds()
	}
	slices.SortStableFunc(tiles, func(a, b store.Stored) int { return cmp.Compare(b.Took, a.Took) })
	side := world.Grid.TileUnits()
	for _, t := range tiles[:min(len(tiles), mostTiles)] {
		corner := func(p geom.Point) image.Point { return chart.Pixel(world.Grid.Position(world.Grid.Global(t.Coord, p))) }
		named := min(len(t.Sources), mostSources)
		part.Slowest = append(part.Slowest, slowTile{
			Tile: world.Frame.TileOut(t.Coord), Seconds: t.Took.Seconds(), Percent: 100 * t.Took.Seconds() / max(part.Seconds, 1e-9),
			Polygons: t.Polygons, Sources: t.Sources[:named], MoreSources: len(t.Sources) - named,
			Frame: image.Rectangle{corner(geom.Point{}), corner(geom.Point{X: side, Z: side})}.Intersect(chart.Area),
		})
	}
}

func (p *Page) pins(world *tile.World, chart *picture.Chart) (pins []pin) {
	add := func(kind, label, text string, at *[3]float64) {
		if at == nil {
			return
		}
		if pixel := chart.Pixel(world.Frame.In(*at)); pixel.In(chart.Area) {
			pins = append(pins, pin{kind, label, text, pixel})
		}
	}
	for i, warning := range p.Warnings {
		add("warning", fmt.Sprint("W", i+1), warning.Message, warning.At)
	}
	for i, failure := range p.Checks[:p.Failed] {
		if failure.Agent == world.Agent.Name {
			add("failure", fmt.Sprint("C", i+1), failure.Message, failure.At)
		}
	}
	return pins
}
