package godot

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/export/godot/convex"
	"navwatch/internal/export/weld"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// The nodes under the scene's root, which hold all others.
const (
	areasNode = "Areas"
	doorsNode = "Doors"
	linksNode = "Links"
)

// groupPrefix starts the name of the group that a game disables to close a door or a named link.
const groupPrefix = "navwatch_"

// WriteScene writes a scene with a region for each area and door, and a node for each link. Its parameters are those
// of [WriteResource].
func WriteScene(pool *parallel.Pool, to io.Writer, world *tile.World, origin geom.Vec, cache *convex.Cache) ([]diag.Diagnostic, error) {
	doors := cut.NewDoors(world)
	options := optionsFor(world)
	options.Areas, options.Doors = true, doors.Shapes
	regions, err := convex.Regions(pool, world, options, cache)
	if err != nil {
		return nil, err
	}
	f, err := newFile(to, "gd_scene", world, origin, regions)
	if err != nil {
		return nil, err
	}
	for id, region := range regions {
		f.printf("\n[sub_resource type=\"NavigationMesh\" id=\"NavigationMesh_%d\"]\n", id)
		f.navigationMesh(region.Polygons)
	}
	f.printf("\n[node name=\"Navmesh\" type=\"Node3D\"]\nmetadata/generator = %s\n", quoted(source.ExportMark))
	for _, name := range []string{areasNode, doorsNode, linksNode} {
		f.printf("\n[node name=%s type=\"Node3D\" parent=\".\"]\n", quoted(name))
	}
	s := scene{f, doors, map[[2]string]int{}}
	for id, region := range regions {
		s.region(id, region)
	}
	for link := range weld.Links(world) {
		s.link(&link)
	}
	return f.finish()
}

// scene writes the nodes that make the navmesh.
type scene struct {
	*file
	doors *cut.Doors
	// uses counts how often each name has been asked for or given under each parent.
	uses map[[2]string]int
}

func (s scene) region(id int, region convex.Region) {
	area, doors := weld.AreaOf(s.world, region.Area), s.doorNames(region.Doors)
	if len(doors) == 0 {
		s.node(areasNode, area.Name, "NavigationRegion3D", nil)
	} else {
		s.node(doorsNode, strings.Join(doors, "+"), "NavigationRegion3D", doors)
	}
	// Regions share their vertices, so joining edges that are merely close could only open a way through a wall.
	s.printf("navigation_mesh = SubResource(\"NavigationMesh_%d\")\nuse_edge_connections = false\ntravel_cost = %s\nmetadata/area = %s\n",
		id, number(area.Cost), quoted(area.Name))
}

func (s scene) link(link *tile.OffMeshLink) {
	grid := s.world.Grid
	from, to := grid.Global(link.From.Tile, link.From.At), grid.Global(link.To.Tile, link.To.At)
	// Godot would move an end in a disabled region to the nearest ground, so such a link closes with the door too.
	doors := slices.Concat(s.doors.Across(from, from), s.doors.Across(to, to))
	if link.Kind != tile.Manual {
		doors = append(doors, s.doors.Across(from, to)...)
	}
	closedBy := s.doorNames(doors)
	if link.Name != "" {
		closedBy = append(closedBy, link.Name)
	}
	s.node(linksNode, cmp.Or(link.Name, link.KindName()), "NavigationLink3D", closedBy)
	s.printf("bidirectional = %t\nstart_position = Vector3(%s)\nend_position = Vector3(%s)\ntravel_cost = %s\nmetadata/kind = %s\n",
		link.TwoWay, s.position(from), s.position(to), number(s.travelCost(link, from, to)), quoted(link.KindName()))
	if link.Name != "" {
		s.printf("metadata/name = %s\n", quoted(link.Name))
	}
	if link.HasCost {
		s.printf("metadata/cost = %s\n", strconv.FormatFloat(link.Cost, 'e', -1, 64)) // the exponent makes it a float
	}
}

// travelCost spreads a link's own cost over its length. Its enter_cost does not serve, since Godot 4.6 charges that to
// whichever polygon the search takes next.
func (s scene) travelCost(link *tile.OffMeshLink, from, to geom.Point) float64 {
	if link.HasCost {
		return link.Cost / (max(1, to.Vec().Sub(from.Vec()).Length()) * s.world.Grid.Unit())
	}
	cheapest := weld.AreaOf(s.world, 0).Cost
	for _, area := range s.world.Areas {
		cheapest = min(cheapest, area.Cost)
	}
	return cheapest
}

func (s scene) doorNames(labels []int32) (names []string) {
	for _, label := range labels {
		names = append(names, s.doors.Names[label])
	}
	return names
}

// node starts a node, in the groups of the doors and links that close it.
func (s scene) node(parent, name, class string, closedBy []string) {
	s.printf("\n[node name=%s type=%q parent=%q", quoted(s.uniqueName(parent, name)), class, parent)
	var groups []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(closedBy))) {
		groups = append(groups, quoted(groupPrefix+name))
	}
	if len(groups) > 0 {
		s.printf(" groups=[%s]", strings.Join(groups, ", "))
	}
	s.printf("]\n")
}

// uniqueName replaces the characters that Godot forbids in a node's name, and numbers a name that a sibling has.
func (s scene) uniqueName(parent, name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`.:@/"%`, r) {
			return '_'
		}
		return r
	}, cmp.Or(name, "_"))
	key := [2]string{parent, name}
	if s.uses[key]++; s.uses[key] > 1 {
		return s.uniqueName(parent, fmt.Sprintf("%s_%d", name, s.uses[key]))
	}
	return name
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\x00", "\uFFFD")

// quoted returns a string as Godot reads it, which lacks some of Go's escapes.
func quoted(text string) string {
	return `"` + escapes.Replace(strings.ToValidUTF8(text, "\uFFFD")) + `"`
}
