package scene

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// outline makes a document from lines such as "House/Ladder @3 nav_link=Top". A name's object is at the x that follows
// "@", and is a tetrahedron unless the line has the word "empty". The word "hidden" hides it.
func outline(lines ...string) *source.Content {
	c, nodes := &source.Content{Name: "level"}, map[string]*mesh.Node{}
	shape := yard().Instances[0].Mesh
	shape.Materials = nil
	for _, line := range lines {
		words := strings.Fields(line)
		var n *mesh.Node
		path := ""
		for name := range strings.SplitSeq(words[0], "/") {
			if path += "/" + name; nodes[path] == nil {
				nodes[path] = &mesh.Node{Name: name, Parent: n, ID: len(nodes) + 1}
			}
			n = nodes[path]
		}
		place := mesh.Identity()
		for _, word := range words[1:] {
			if key, value, ok := strings.Cut(word, "="); ok {
				n.Properties = append(n.Properties, mesh.Property{Key: key, Value: value})
			}
			_, _ = fmt.Sscanf(word, "@%g", &place.Offset[0]) // other words leave it alone
			n.Hidden = n.Hidden || word == "hidden"
		}
		if strings.Contains(line, " empty") {
			c.Empties = append(c.Empties, mesh.Empty{Node: *n, At: place.Offset})
		} else {
			c.Instances = append(c.Instances, mesh.Instance{Node: *n, Mesh: shape, Transform: place})
		}
	}
	return c
}

func placeOutline(t *testing.T, c *source.Content, entry manifest.Source) Placement {
	t.Helper()
	entry.Scale = [3]float64{1, 1, 1}
	world := WorldSettings{Areas: map[string]tile.AreaID{"ground": 0, "mud": 1, "water": 2}, Agents: []string{"human", "dog"}}
	p, err := Place(parallel.NewPool(t.Context(), 1), c, &entry, world)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// summary lists all that was placed.
func summary(p *Placement) string {
	var parts []string
	for _, o := range p.Objects {
		switch s := o.Surfaces[0]; {
		case !s.Ground:
			parts = append(parts, o.Name+":obstacle")
		case s.Area > 0:
			parts = append(parts, fmt.Sprint(o.Name, ":", s.Area))
		case o.Mesh.Shells != nil:
			parts = append(parts, o.Name+":hull")
		default:
			parts = append(parts, o.Name)
		}
	}
	for _, v := range p.MeshVolumes {
		parts = append(parts, fmt.Sprint(v.Name, ":volume", v.Area))
	}
	for _, door := range p.Doors {
		parts = append(parts, door.Name+":door")
	}
	for _, l := range p.Links {
		parts = append(parts, fmt.Sprint(l.Name, ":", l.From[0], ">", l.To[0]))
	}
	for _, m := range p.Markers {
		parts = append(parts, fmt.Sprint(m.Name, "@", m.At[0]))
	}
	for _, w := range p.Warnings {
		parts = append(parts, w.Object+"!"+w.Code)
	}
	return strings.Join(parts, " ")
}

func TestPropertiesAndConventions(t *testing.T) {
	ruled := func(object string, role manifest.Role) manifest.Source {
		return manifest.Source{Rules: []manifest.Rule{{Object: object, Role: role}}}
	}
	var plain manifest.Source
	for name, c := range map[string]struct {
		lines string
		entry manifest.Source
		want  string
	}{
		"children inherit":         {"A empty nav_area=mud|A/B/C|A/D nav_area=water|E", plain, "C:1 D:2 E"},
		"a rule beats a property":  {"A nav_role=ignore|B nav_role=ignore", ruled("A", manifest.RoleObstacle), "A:obstacle"},
		"a property, the source":   {"A nav_role=ground|B", manifest.Source{Role: manifest.RoleObstacle}, "A B:obstacle"},
		"a source of volumes":      {"A|B nav_area=mud", manifest.Source{Role: manifest.RoleVolume, Area: "water"}, "A:volume2 B:volume1"},
		"a volume needs an area":   {"A nav_role=volume", plain, "A!volume_without_area"},
		"markers":                  {"A @1 empty nav_marker=true|B @2 nav_marker=exit|B/C|D empty nav_marker=0", plain, "B C A@1 exit@2"},
		"a marker counts once":     {"A empty nav_marker=1|B empty|C empty hidden", manifest.Source{Markers: []string{"*"}}, "A@0 B@0"},
		"opting out of a pattern":  {"A empty nav_marker=false|B empty", manifest.Source{Markers: []string{"*"}}, "B@0"},
		"hidden objects":           {"A hidden|B hidden nav_role=door|C hidden empty nav_marker=1", plain, "B:door C@0"},
		"taking hidden objects":    {"A hidden", manifest.Source{Hidden: true}, "A"},
		"a child is nearest":       {"L @1 empty nav_link=T|T @2 empty|L/T @9 empty", plain, "L:1>9"},
		"a sibling, not a cousin":  {"A/L @1 empty nav_link=T|B/T @2 empty|A/S/T @3 empty|A/T @9 empty", plain, "L:1>9"},
		"copies with numbers":      {"L @1 empty nav_link=T|L.001 @8 empty nav_link=T|T @9 empty|T.001 @2 empty", plain, "L:1>9 L.001:8>2"},
		"else the closest":         {"L.007 @5 empty nav_link=T|T @1 empty|T.001 @7 empty|T.002 @9 empty", plain, "L.007:5>7"},
		"never itself":             {"P @1 empty nav_link=P|P.001 @5 empty nav_link=P", plain, "P:1>5 P.001:5>1"},
		"an ignored mesh's link":   {"L @1 nav_link=T nav_role=ignore|T @2", plain, "T L:1>2"},
		"a rule removes a link":    {"A/L empty nav_link=T|T @2", ruled("A", manifest.RoleIgnore), "T"},
		"a proxy":                  {"Tree|UCX_Tree_00 hidden|UBX_Tree_01|USP_Bush|Rock", plain, "UCX_Tree_00 UBX_Tree_01 USP_Bush Rock"},
		"a number in the name":     {"Wall|Wall_01|UCX_Wall_01", plain, "Wall UCX_Wall_01"},
		"a copy with no proxy":     {"Tree|Tree.001 @9|Tree.002 @5|UCP_Tree.001 @9", plain, "Tree Tree.002 UCP_Tree.001"},
		"a proxy's settings":       {"Tree nav_area=mud|UCX_Tree|Gate|UCX_Gate", ruled("Gate", manifest.RoleDoor), "UCX_Tree:1 Gate:door"},
		"ignoring a proxy":         {"Tree|UCX_Tree", ruled("UCX_*", manifest.RoleIgnore), "Tree"},
		"ignoring its mesh":        {"Tree|UCX_Tree", ruled("Tree", manifest.RoleIgnore), "UCX_Tree"},
		"asking for its mesh":      {"Tree|UCX_Tree", ruled("Tree", manifest.RoleGround), "Tree UCX_Tree"},
		"Godot's suffixes":         {"A-colonly.001 hidden|B-COL hidden|C_col hidden|D$convcolonly|E-convcol", plain, "A-colonly.001 B-COL D$convcolonly:hull E-convcol:hull"},
		"no import":                {"A-noimp|A-noimp/B nav_marker=1|C-noimp nav_role=obstacle|D-noimp", ruled("D*", manifest.RoleGround), "C-noimp:obstacle D-noimp B@0"},
		"the nearer of the two":    {"A empty nav_role=obstacle|A/B-noimp|C-noimp empty nav_role=door|C-noimp/D", plain, "D:door"},
		"no conventions":           {"A-noimp|Tree|UCX_Tree|B-col hidden", manifest.Source{NoConventions: true}, "A-noimp Tree UCX_Tree"},
		"an empty is no volume":    {"A empty nav_role=volume nav_area=mud|B empty nav_role=door|B/C/D", plain, "D:door A!bad_property"},
		"one warning for a prefab": {"A/X nav_rol=ignore|B/X nav_rol=ignore", plain, "X X X!unknown_property"},
	} {
		if got := summary(new(placeOutline(t, outline(strings.Split(c.lines, "|")...), c.entry))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMistypedPropertiesNameTheRightOnes(t *testing.T) {
	for property, want := range map[string]string{
		"nav_rol=ignore": `did you mean "nav_role"?`, "NAV_Area=mud": `did you mean "nav_area"?`, "nav_foo=1": "use one of nav_role, ",
		"nav-link=Landing": `did you mean "nav_link"?`, "navTwoWay=0": `did you mean "nav_two_way"?`,
		"nav_role=volme": `did you mean "volume"?`, "nav_area=watr": `did you mean "water"?`, "nav_area=lava": "add an [[area]]",
		"nav_solid=Hull": `did you mean "hull"?`, "nav_max_slope=90": "less than 90", "nav_cost=NaN": "0 or more",
		"nav_cost=3": "add nav_link", "nav_two_way=maybe": "true or false", "nav_link=Landing nav_agents=dog,humen": `did you mean "human"?`, "nav_link=Lnading": `did you mean "Landing"?`,
	} {
		got := placeOutline(t, outline("Thing "+property, "Landing empty"), manifest.Source{}).Warnings
		if len(got) != 1 || got[0].Object != "Thing" || got[0].File != "level" || !strings.Contains(got[0].Message, want) {
			t.Errorf("%s: got %v, want %q", property, got, want)
		}
	}
}

func TestALinkTakesItsObjectsSettings(t *testing.T) {
	got := placeOutline(t, outline("Vent empty nav_link=Out nav_two_way=false nav_cost=0 nav_agents=dog", "Out @4 empty"), manifest.Source{})
	want := []Link{{To: geom.Vec{4, 0, 0}, Name: "Vent", HasCost: true, Agents: []string{"dog"}, Origin: Origin{File: "level", Object: "Vent"}}}
	if diff := cmp.Diff(want, got.Links); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotationsSurviveTheirEncodingAndDamageToIt(t *testing.T) {
	want := placeOutline(t, outline("A @1 nav_role=door", "B @2 nav_role=volume nav_area=mud nav_marker=1", "C @3 nav_role=door nav_x=1",
		"L empty nav_link=A nav_cost=2 nav_agents=dog"), manifest.Source{}).Annotations
	var encoded wire.Writer
	want.Encode(&encoded)
	r := wire.NewReader(encoded)
	got := DecodeAnnotations(r, "level")
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || r.Close() != nil {
		t.Error(diff, r.Close())
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		damaged := []byte(string(encoded))
		damaged[rng.IntN(len(damaged))] = byte(rng.IntN(256))
		r := wire.NewReader(damaged)
		if a := DecodeAnnotations(r, "level"); r.Close() == nil && len(a.Doors) > 0 {
			for corners := range a.Doors[0].Triangles() {
				if box := a.Doors[0].Box; box.With(corners[0]) != box {
					t.Fatalf("%v is outside %v", corners, box)
				}
			}
		}
	}
}
