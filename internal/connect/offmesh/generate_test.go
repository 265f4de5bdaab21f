package offmesh_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/internal/tile"
	"navwatch/store"
)

// The default agent.
const height, radius, step = 1.8, 0.4, 0.4

// link is a connection in the level's units.
type link struct {
	kind     tile.LinkKind
	twoWay   bool
	from, to geom.Vec
}

// linksOf builds a scene, and checks that each end is strictly inside its polygon.
func linksOf(t *testing.T, scene testscene.Scene, settings string) (links []link) {
	t.Helper()
	rules := ""
	if at := strings.Index(settings, "[[source.rule]]"); at >= 0 {
		settings, rules = settings[:at], settings[at:]
	}
	world, err := store.ReadWorld(teststore.New(t, settings, rules).Build(scene).Path(), "")
	if err != nil {
		t.Fatal(err)
	}
	position := func(end tile.LinkEnd) geom.Vec {
		on := world.Tiles[slices.IndexFunc(world.Tiles, func(p tile.Placed) bool { return p.Coord == end.Tile })].Tile
		p := on.Polygons[end.Polygon]
		for k := range p.Count {
			if geom.Turn(on.Vertices[p.Corners[k]], on.Vertices[p.Corners[(k+1)%p.Count]], end.At) <= 0 {
				t.Errorf("%+v is not inside its polygon", end)
			}
		}
		return world.Grid.Position(world.Grid.Global(end.Tile, end.At))
	}
	for _, placed := range world.Tiles {
		for _, c := range placed.Stitch.Links {
			if !c.Back {
				links = append(links, link{c.Kind, c.TwoWay, position(c.From), position(c.To)})
			}
		}
	}
	return links
}

func box(x0, y0, z0, x1, y1, z1 float64) testscene.Object {
	return testscene.Box("Box", geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1})
}

// turned turns a scene about the origin, where four tiles meet.
func turned(scene testscene.Scene, degrees float64) (out testscene.Scene) {
	sin, cos := geom.SinCos(degrees)
	for _, o := range scene {
		o.Triangles = slices.Clone(o.Triangles)
		for i := range o.Triangles {
			for k, v := range o.Triangles[i] {
				o.Triangles[i][k] = geom.Vec{cos*v[0] + sin*v[2], v[1], cos*v[2] - sin*v[0]}
			}
		}
		out = append(out, o)
	}
	return out
}

const limits = "[[agent]]\nmax_drop = 3\nmax_jump = 1.5\n"

// terrace has its ledge along x = 0, and beyond a gap a floor that is lower by fall.
func terrace(gap, fall float64, more ...testscene.Object) testscene.Scene {
	return append(testscene.Scene{box(-4, -9, -3, 0, 0, 3), box(gap, -9, -3, 6, -fall, 3)}, more...)
}

// window is a wall on the ledge with an opening.
func column(width, sill, lintel float64) testscene.Scene {
	return terrace(0, 2, box(-0.1, 0, -3, 0, 4, -width/2), box(-0.1, 0, width/2, 0, 4, 3), box(-0.1, lintel, -3, 0, 4, 3), box(-0.1, -1, -3, 0, sill, 3))
}

func TestScenesWithKnownLinks(t *testing.T) {
	const none, drop, jumpDown, jump = "", "drop false", "jump false", "jump true"
	const climb, climbing = "climb false", "[[agent]]\nmax_climb = 2\n"
	const cutter = "[[brush]]\nshape = 'cylinder'\nop = 'subtract'\ncenter = [0, 1.2, 0]\nradius = 0.8\nheight = 2.4\n"
	cliff := terrace(1, 2.5, testscene.Object{Triangles: [][3]geom.Vec{
		{{0, 0, -3}, {0, 0, 3}, {1, -2.5, 3}}, {{0, 0, -3}, {1, -2.5, 3}, {1, -2.5, -3}},
	}})
	for name, c := range map[string]struct {
		scene          testscene.Scene
		settings, want string
	}{
		"a step":                      {terrace(0, 0.3), limits, none},
		"just over a step":            {terrace(0, 0.6), limits, drop},
		"exactly max_drop":            {terrace(0, 3), limits, drop},
		"over max_drop":               {terrace(0, 3.05), limits, none},
		"any height":                  {terrace(0, 8), "[[agent]]\nmax_drop = 1e9\n", drop},
		"a cliff that leans":          {cliff, "[[agent]]\nmax_drop = 3\n", drop},
		"a narrow gap":                {terrace(0.3, 0), limits, jump},
		"exactly max_jump":            {terrace(1.5, 0), limits, jump},
		"over max_jump":               {terrace(1.55, 0), limits, none},
		"a gap and a step":            {terrace(1, 0.35), limits, jump},
		"a gap and a fall":            {terrace(1, 2), limits, jumpDown},
		"a gap with only max_drop":    {terrace(1, 2), "[[agent]]\nmax_drop = 3\n", none},
		"a fall with only max_jump":   {terrace(1, 2), "[[agent]]\nmax_jump = 1.5\n", none},
		"corner to corner":            {testscene.Scene{box(-3, -1, -3, 0, 0, 0), box(0.9, -1, 0.9, 4, 0, 4)}, limits, jump},
		"a rail":                      {terrace(0, 2, box(-0.03, 0.9, -3, 0, 0.93, 3)), limits, none},
		"a kerb":                      {terrace(0, 2, box(-0.1, 0, -3, 0, 0.2, 3)), limits, drop},
		"a pane in the gap":           {terrace(1.2, 0, box(0.6, -5, -5, 0.61, 5, 5)), limits, none},
		"a beam over the gap":         {terrace(1.2, 0, box(0.55, 1.7, -5, 0.65, 5, 5)), limits, none},
		"a beam high over the gap":    {terrace(1.2, 0, box(0.55, 1.9, -5, 0.65, 5, 5)), limits, jump},
		"a wall on one floor":         {terrace(0, 0, box(0, 0, -3, 0.1, 3.5, 3)), limits, none},
		"a door":                      {column(1.2, 0, 2), limits, drop},
		"a narrow window":             {column(0.7, 0, 2), limits, none},
		"a low window":                {column(2, 0, 1.7), limits, none},
		"a window with a sill":        {column(2, 0.8, 3), limits, none},
		"a door cut by a brush":       {terrace(0, 2, box(-0.1, 0, -3, 0, 4, 3)), limits + cutter, drop},
		"a brush in the way":          {terrace(0, 2), limits + "[[brush]]\nshape = 'cylinder'\nop = 'add'\ncenter = [0, 4, 0]\nradius = 9\nheight = 5\n", none},
		"a blocked volume in the way": {terrace(0, 2), limits + "[[volume]]\narea = 'blocked'\nshape = 'cylinder'\ncenter = [0, 1, 0]\nradius = 9\nheight = 1\n", none},
		"a blocked patch":             {terrace(0, 0), limits + "[[volume]]\narea = 'blocked'\nshape = 'cylinder'\ncenter = [0, 0, 0]\nradius = 0.7\nheight = 0.2\n", none},
		"a hole to walk round":        {terrace(0.3, 0, box(0, -1, -3, 0.3, 0, -0.2), box(0, -1, 0.2, 0.3, 0, 3)), limits, none},
		"a step to climb":             {terrace(0, 0.3), climbing, none},
		"a low ledge":                 {terrace(0, 0.6), climbing, climb},
		"exactly max_climb":           {terrace(0, 2), climbing, climb},
		"over max_climb":              {terrace(0, 2.05), climbing, none},
		"a drop over max_climb":       {terrace(0, 2.5), limits + "max_climb = 2\n", drop},
		"a climb over max_drop":       {terrace(0, 1.5), climbing + "max_drop = 1\n", climb},
		"a cliff to climb":            {cliff, "[[agent]]\nmax_climb = 3\n", climb},
		"a climb over a gap":          {terrace(1, 1.5), climbing + "max_jump = 1.5\n", none},
		"a climb to a rail":           {terrace(0, 2, box(-0.03, 0.9, -3, 0, 0.93, 3)), climbing, none},
		"a climb to a door":           {column(1.2, 0, 2), climbing, climb},
		"a climb to a low window":     {column(2, 0, 1.7), climbing, none},
		"a point agent":               {terrace(0, 2), limits + "radius = 0\n", drop},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, yaw := range []float64{0, 27, 135, 270} {
				links := linksOf(t, turned(c.scene, yaw), c.settings)
				if len(links) == 0 && c.want != none || len(links) > 5 { // the ledge is 6 long, in up to three tiles
					t.Errorf("yaw %g: %d links", yaw, len(links))
				}
				for _, l := range links {
					if got := fmt.Sprint(l.kind, " ", l.twoWay); got != c.want {
						t.Errorf("yaw %g: got %+v, want %q", yaw, l, c.want)
					}
				}
			}
		})
	}
}

func TestFencesAreVaulted(t *testing.T) {
	const climbing, ruleFor = "[[agent]]\nmax_climb = 1\n", "[[source.rule]]\nobject = 'Fence'\n"
	fence := func(thickness, low, high float64) testscene.Object { return box(-thickness, low, -3, 0, high, 3) }
	named := fence(0.3, 0, 0.9)
	named.Name = "Fence"
	for name, c := range map[string]struct {
		scene         testscene.Scene
		settings      string
		forward, back bool
	}{
		"a fence":              {terrace(0, 0, fence(0.05, 0, 0.9)), climbing, true, true},
		"a parapet":            {terrace(0, 0, fence(0.75, 0, 1)), climbing, true, true},
		"a rail":               {terrace(0, 0, fence(0.03, 0.9, 0.93)), climbing, true, true},
		"no max_climb":         {terrace(0, 0, fence(0.3, 0, 0.9)), limits, false, false},
		"too high":             {terrace(0, 0, fence(0.3, 0, 1.05)), climbing, false, false},
		"too high, in courses": {terrace(0, 0, fence(0.3, 0, 0.9), fence(0.3, 0.9, 1.1)), climbing, false, false},
		"wide enough to stand": {terrace(0, 0, fence(1.5, 0, 0.9)), climbing, false, false},
		"under a beam":         {terrace(0, 0, fence(0.3, 0, 0.9), fence(0.3, 2.5, 3)), climbing, false, false},
		"an obstacle":          {terrace(0, 0, named), climbing + ruleFor + "role = 'obstacle'", false, false},
		"a blocked top":        {terrace(0, 0, named), climbing + ruleFor + "area = 'blocked'", false, false},
		"over a fall":          {terrace(0, 2, fence(0.3, 0, 0.9)), climbing + "max_drop = 3\n", true, false},
		"over too far a fall":  {terrace(0, 2.2, fence(0.3, 0, 0.9)), climbing + "max_drop = 3\n", false, false},
		"before a gap":         {terrace(1, 0, fence(0.3, 0, 0.9)), climbing, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, yaw := range []float64{0, 27, 135} {
				sin, cos := geom.SinCos(yaw)
				counts := map[bool]int{}
				for _, l := range linksOf(t, turned(c.scene, yaw), c.settings) {
					if l.kind == tile.Vault {
						counts[l.to.Sub(l.from).Dot(geom.Vec{cos, 0, -sin}) > 0]++
					}
				}
				if counts[true] > 0 != c.forward || counts[false] > 0 != c.back || max(counts[true], counts[false]) > 5 {
					t.Errorf("yaw %g: %d vaults forward and %d back", yaw, counts[true], counts[false])
				}
			}
		})
	}
}

func TestAJumpAcrossATileBorderIsMadeOnce(t *testing.T) {
	scene := testscene.Scene{box(-4, -1, 2, -0.5, 0, 5), box(0.5, -1, 2, 4, 0, 5)}
	if links := linksOf(t, scene, limits); len(links) != 1 || math.Abs(links[0].from[2]-3.5) > 0.3 {
		t.Errorf("got %+v, want one in the middle", links)
	}
}

func TestALongLedgeHasALinkEveryFewPaces(t *testing.T) {
	var places []float64
	for _, l := range linksOf(t, testscene.Scene{box(1, -3, -30, 5, 0, 30), box(5, -3, -30, 9, -2, 30)}, limits) {
		places = append(places, l.from[2])
	}
	slices.Sort(places)
	if len(places) < 60/(4*2) || len(places) > 60/3 {
		t.Fatalf("links at %v", places)
	}
	for i, z := range places[1:] {
		if z-places[i] > 4*height+0.5 {
			t.Errorf("links at %v", places)
		}
	}
}

// pierces reports whether a segment passes through a triangle.
func pierces(p, q geom.Vec, t [3]geom.Vec) bool {
	side := func(a, b, c, d geom.Vec) bool { return b.Sub(a).Cross(c.Sub(a)).Dot(d.Sub(a)) > 0 }
	if side(t[0], t[1], t[2], p) == side(t[0], t[1], t[2], q) {
		return false
	}
	first := side(p, q, t[0], t[1])
	return first == side(p, q, t[1], t[2]) && first == side(p, q, t[2], t[0])
}

// touches follows points of the agent's body along a link. The lowest are above what a slope under its rim can reach.
func touches(l link, scene testscene.Scene) bool {
	if l.from[1] < l.to[1] {
		l.from, l.to = l.to, l.from
	}
	over := geom.Vec{l.to[0], l.from[1], l.to[2]}
	var near [][3]geom.Vec
	swept := geom.EmptyBox().With(l.from).With(l.to)
	swept = geom.Box{Min: swept.Min.Sub(geom.Vec{radius, 0, radius}), Max: swept.Max.Add(geom.Vec{radius, height, radius})}
	for _, o := range scene {
		for _, t := range o.Triangles {
			if geom.EmptyBox().With(t[0]).With(t[1]).With(t[2]).Meets(swept) {
				near = append(near, t)
			}
		}
	}
	for _, rim := range append(geom.Circle(1, 1), geom.Vec{}) {
		for _, up := range []float64{step + 0.9*rim.Length()*radius + 0.05, 1.2, height - 0.02} {
			body := rim.Scale(0.9 * radius).Add(geom.Vec{0, up, 0})
			for _, t := range near {
				if pierces(l.from.Add(body), over.Add(body), t) || pierces(over.Add(body), l.to.Add(body), t) {
					return true
				}
			}
		}
	}
	return false
}

// clearsAtSomeHeight reports whether a vault touches nothing, if it rises by the right amount up to a limit.
func clearsAtSomeHeight(l link, limit float64, scene testscene.Scene) bool {
	for rise := step; rise < limit+0.05; rise += 0.05 {
		top := l.from.Add(geom.Vec{0, rise, 0})
		if !touches(link{from: top, to: l.from}, scene) && !touches(link{from: top, to: l.to}, scene) {
			return true
		}
	}
	return false
}

func TestLinksInRandomLevelsAreClearAndWithinLimits(t *testing.T) {
	const settings = "[build]\ntile_size = 6.4\n" + limits + "max_climb = 1.2\n"
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(seed, 0))
			scene := testscene.Random(seed, 20)
			for range 12 {
				scene = append(scene, testscene.Prop(rng, 20))
			}
			links := linksOf(t, scene, settings)
			if len(links) == 0 {
				t.Fatal("no links")
			}
			for _, l := range links {
				if l.kind == tile.Vault {
					if !clearsAtSomeHeight(l, 1.2, scene) {
						t.Errorf("%+v cannot be made", l)
					}
					continue
				}
				farthest := 3.0
				if l.kind == tile.Climb {
					l.from, l.to, farthest = l.to, l.from, 1.2
				}
				fall := l.from[1] - l.to[1]
				if fall > farthest+0.01 || fall < -step-0.01 || l.twoWay != (fall < step+0.001) || l.twoWay && l.kind != tile.Jump || touches(l, scene) {
					t.Errorf("%+v cannot be made", l)
				}
			}
			if shuffled := linksOf(t, scene.Shuffled(rng), settings); !reflect.DeepEqual(shuffled, links) {
				t.Error("the links depend on the order of the triangles")
			}
		})
	}
}

func TestPlacedEndsSnapToTheNearestGround(t *testing.T) {
	// The mesh ends a radius and an eighth of a voxel from the ledge.
	const edge = radius + 0.025
	for _, c := range []struct{ at, want geom.Vec }{
		{geom.Vec{-2, 0.3, 1}, geom.Vec{-2, 0, 1}},
		{geom.Vec{-2, 1.7, 1}, geom.Vec{-2, 0, 1}},
		{geom.Vec{0, 0, 1}, geom.Vec{-edge, 0, 1}},
		{geom.Vec{0, -2.5, 0}, geom.Vec{edge, -3, 0}}, // on a tile's border
		{geom.Vec{7, -3, 1}, geom.Vec{6 - edge, -3, 1}},
	} {
		links := linksOf(t, terrace(0, 3), fmt.Sprintf("[[link]]\nfrom = [%g, %g, %g]\nto = [3, -3, -2]\n", c.at[0], c.at[1], c.at[2]))
		if len(links) != 1 || links[0].from.Sub(c.want).Length() > 0.05 {
			t.Errorf("%v: got %+v, want a start at %v", c.at, links, c.want)
		}
	}
	for _, off := range []string{"[-2, 1.9, 1]", "[1e9, 0, 0]"} {
		if links := linksOf(t, terrace(0, 3), "[[link]]\nto = [3, -3, -2]\nfrom = "+off); len(links) > 0 {
			t.Errorf("%s: got %+v", off, links)
		}
	}
}
