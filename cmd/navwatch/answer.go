package main

import (
	"fmt"
	"strings"

	"navwatch/internal/base/english"
	"navwatch/internal/serve/api"
	"navwatch/navmesh"
)

// describeAnswer puts an answer into words.
func describeAnswer(request api.Request, answer api.Answer) string {
	remedy := "; move it, or look further with --extents"
	if len(request.Avoid) > 0 {
		remedy = "; move it, look further with --extents, or avoid less"
	} else if len(request.Closed)+len(request.Obstacles) > 0 {
		remedy = "; move it, look further with --extents, or close and block less"
	}
	switch {
	case answer.Status == navmesh.NoStart:
		return "no navmesh near the start " + formatPoint(request.From) + remedy
	case answer.Status == navmesh.NoEnd && request.Goals != nil:
		return "no navmesh near any goal" + remedy
	case answer.Status == navmesh.NoEnd:
		return "no navmesh near the goal " + formatPoint(request.To) + remedy
	case request.Op == api.OpPath:
		return describePath(answer)
	case request.Op == api.OpConnected && answer.Yes():
		return "connected"
	case request.Op == api.OpConnected:
		return "not connected: no path leads from the start to the goal"
	case answer.Blocked != nil:
		return "blocked: the path cannot come to " + formatPoint(request.Points[*answer.Blocked])
	case request.Op == api.OpValid:
		return "valid"
	case answer.Island != "":
		return "island " + answer.Island + " at " + formatPoint(*answer.Point)
	case request.Island != "" && answer.Point == nil:
		return "no navmesh of the island " + request.Island + " near the point " + formatPoint(request.At) + remedy
	case request.Op == api.OpRaycast:
		return describeRay(answer)
	case request.Op == api.OpTiles:
		return describeTiles(answer.Tiles)
	case answer.Tile != nil:
		return describeTile(answer.Tile)
	case len(answer.Floors) > 0:
		var lines []string
		for _, floor := range answer.Floors {
			lines = append(lines, formatPoint(floor.Point)+" on "+floor.Area)
		}
		return strings.Join(lines, "\n")
	case answer.Point != nil:
		return formatPoint(*answer.Point) + " on " + answer.Area
	case request.Op == api.OpNearest || request.Op == api.OpIsland:
		return "no navmesh near the point " + formatPoint(request.At) + remedy
	case request.Op == api.OpGround:
		return "no navmesh above or below " + formatPoint(request.At)
	case request.Op == api.OpTile:
		return "no tile at " + formatPoint(request.At) + ": the level has no geometry there"
	case request.Near != nil:
		return "no navmesh within " + formatNumber(*request.Radius) + " of " + formatPoint(*request.Near)
	case len(request.Avoid) > 0:
		return "the navmesh has no ground that is not avoided"
	case len(request.Closed)+len(request.Obstacles) > 0:
		return "the navmesh has no ground that is not blocked"
	}
	return "the navmesh is empty"
}

func describePath(answer api.Answer) string {
	text := fmt.Sprintf("%s path, length %s", answer.Status, formatNumber(*answer.Length))
	if *answer.Cost != *answer.Length {
		text += ", cost " + formatNumber(*answer.Cost)
	}
	if answer.GoalIndex != nil {
		text += ", for the goal " + formatPoint(answer.Goal.Point)
	}
	if answer.Limit != "" {
		text += "; the search stopped at --" + strings.ReplaceAll(string(answer.Limit), "_", "-")
	} else if answer.Status == navmesh.Partial {
		text += "; the goal cannot be reached, so it ends as near as it can"
	}
	lines := []string{text}
	for _, p := range answer.Points {
		lines = append(lines, formatPoint(p))
	}
	for _, link := range answer.Links {
		lines[1+link.Index+1] += " by " + link.Kind
		if link.Name != "" {
			lines[1+link.Index+1] += fmt.Sprintf(" %q", link.Name)
		}
	}
	return strings.Join(lines, "\n  ")
}

func describeRay(answer api.Answer) string {
	switch {
	case answer.Status == navmesh.Clear:
		return "clear to " + formatPoint(*answer.Point)
	case answer.Normal == [3]float64{}:
		return "hit: the way ends at " + formatPoint(*answer.Point) + ", on another floor than the goal"
	}
	return fmt.Sprintf("hit at %s, after %.4g%% of the way", formatPoint(*answer.Point), 100**answer.T)
}

func formatTile(t [2]int) string { return fmt.Sprintf("%d,%d", t[0], t[1]) }

func describeTiles(tiles []api.TileInfo) string {
	lines := []string{english.Count(len(tiles), "tile")}
	for _, t := range tiles {
		lines = append(lines, fmt.Sprintf("%-9s %13s  %s to %s", formatTile(t.Tile), english.Count(t.Polygons, "polygon"), formatPoint(t.Bounds[0]), formatPoint(t.Bounds[1])))
	}
	return strings.Join(lines, "\n  ")
}

func describeTile(t *api.Tile) string {
	bounds, neighbors := "none", []string{"none"}
	if t.Bounds != nil {
		bounds = formatPoint(t.Bounds[0]) + " to " + formatPoint(t.Bounds[1])
	}
	for i, n := range t.Neighbours {
		neighbors = append(neighbors[:i], formatTile(n))
	}
	return fmt.Sprintf(`tile %s
  key         %s
  sources     %s
  polygons    %d
  bounds      %s
  neighbours  %s
  built in    %.2f ms`, formatTile(t.Tile), t.Key, strings.Join(t.Sources, ", "), t.Polygons, bounds, strings.Join(neighbors, " "), 1000*t.Seconds)
}
