package build

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
)

// draftSize is small, since every step of a sequence is also built clean.
const draftSize = 12

// draft is one version of a project's files. An edit may replace its maps' and lists' items, but not change them.
type draft struct {
	// scenes are by path. Those in props/ are taken by a glob, and there is always one.
	scenes map[string]testscene.Scene
	// markup is a file whose objects have properties. Its first is a volume.
	markup testscene.Scene
	// settings are the manifest's keys outside lists, dotted if they are in a table.
	settings map[string]string
	// lists holds the manifest's [[name]] entries.
	lists map[string][]map[string]string
}

func newDraft(rng *rand.Rand) *draft {
	prop := func() testscene.Object { return testscene.Prop(rng, draftSize) }
	return &draft{
		scenes: map[string]testscene.Scene{
			"ground.obj":  {testscene.Hills(rng, draftSize)},
			"kit.obj":     {testscene.Box("Plinth", geom.Vec{-1, -1, -1}, geom.Vec{1, 1.5, 2})},
			"props/a.obj": {prop(), prop(), prop()},
			"props/b.obj": {prop(), prop()},
		},
		markup: testscene.Scene{
			anyPond(rng),
			{Name: "Ladder", At: anySpot(rng), Properties: map[string]any{"nav_link": "Top"}},
			{Name: "Top", At: anySpot(rng), Properties: map[string]any{"nav_marker": true}},
		},
		settings: map[string]string{"build.voxel_size": "0.2", "build.tile_size": "4.8"},
		lists: map[string][]map[string]string{
			"source": {{"path": "'ground.obj'"}, {"path": "'props/*.obj'"}, {"path": "'kit.obj'"}, {"path": "'markup.glb'"}},
			"agent":  {{"name": "'human'"}},
			"area":   {{"name": "'water'"}, {"name": "'road'"}},
			"marker": {{"name": "'spawn'", "position": places[0]}},
		},
	}
}

func (d *draft) clone() *draft {
	next := &draft{maps.Clone(d.scenes), slices.Clone(d.markup), maps.Clone(d.settings), maps.Clone(d.lists)}
	for name, list := range next.lists {
		next.lists[name] = slices.Clone(list)
	}
	return next
}

// files returns the content of each file by its path.
func (d *draft) files() map[string]string {
	var toml strings.Builder
	writeKeys := func(keys map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			fmt.Fprintln(&toml, key, "=", keys[key])
		}
	}
	writeKeys(d.settings)
	for _, name := range slices.Sorted(maps.Keys(d.lists)) {
		for _, entry := range d.lists[name] {
			fmt.Fprintf(&toml, "[[%s]]\n", name)
			writeKeys(entry)
		}
	}
	files := map[string]string{"manifest.toml": toml.String(), "markup.glb": string(d.markup.GLB())}
	for path, scene := range d.scenes {
		files[path] = "# exported\n" + string(scene.OBJ())
	}
	return files
}

// draftEdit is a kind of edit. Some draws of it may change nothing.
type draftEdit struct {
	name  string
	apply func(d *draft, rng *rand.Rand)
	// idle marks one that must make no tile dirty.
	idle bool
}

// draftEdits are what [TestEditSequences] draws from, besides undo. A new list of the manifest needs only addEntry,
// setKey, removeEntry and shuffleEntries with its name.
var draftEdits = []draftEdit{
	{name: "move an object", apply: onObject(func(s testscene.Scene, i int, rng *rand.Rand) testscene.Scene {
		s[i] = s[i].Moved(geom.Vec{8*rng.Float64() - 4, rng.Float64() - 0.5, 8*rng.Float64() - 4})
		return s
	})},
	{name: "delete an object", apply: onObject(func(s testscene.Scene, i int, _ *rand.Rand) testscene.Scene {
		return slices.Delete(s, i, i+1)
	})},
	{name: "duplicate an object", apply: onObject(func(s testscene.Scene, i int, _ *rand.Rand) testscene.Scene {
		return append(s, testscene.Object{Name: s[i].Name + "Copy", Triangles: s[i].Triangles})
	})},
	{name: "turn an object inside out", apply: onObject(func(s testscene.Scene, i int, _ *rand.Rand) testscene.Scene {
		s[i].Triangles = slices.Clone(s[i].Triangles)
		for k := range s[i].Triangles {
			slices.Reverse(s[i].Triangles[k][:])
		}
		return s
	})},
	{name: "rename an object", idle: true, apply: onObject(func(s testscene.Scene, i int, rng *rand.Rand) testscene.Scene {
		s[i].Name = fmt.Sprint("Renamed", rng.Uint32())
		return s
	})},
	{name: "add an object at the top", apply: func(d *draft, rng *rand.Rand) {
		path := d.anyFile(rng, "")
		d.scenes[path] = slices.Concat(testscene.Scene{testscene.Prop(rng, 2*draftSize)}, d.scenes[path])
	}},
	{name: "move an object to another file", idle: true, apply: func(d *draft, rng *rand.Rand) {
		if from, to := d.anyFile(rng, "props/"), d.anyFile(rng, "props/"); from != to && len(d.scenes[from]) > 0 {
			d.scenes[from], d.scenes[to] = d.scenes[from][1:], slices.Concat(d.scenes[to], d.scenes[from][:1])
		}
	}},
	{name: "reorder a file", idle: true, apply: func(d *draft, rng *rand.Rand) {
		path := d.anyFile(rng, "")
		d.scenes[path] = d.scenes[path].Shuffled(rng)
	}},
	{name: "add a file", apply: func(d *draft, rng *rand.Rand) {
		d.scenes[newPropsFile(rng)] = testscene.Scene{testscene.Prop(rng, 2*draftSize)}
	}},
	{name: "delete a file", apply: func(d *draft, rng *rand.Rand) {
		if path, other := d.anyFile(rng, "props/"), d.anyFile(rng, "props/"); path != other {
			delete(d.scenes, path)
		}
	}},
	{name: "rename a file", idle: true, apply: func(d *draft, rng *rand.Rand) {
		path := d.anyFile(rng, "props/")
		d.scenes[newPropsFile(rng)] = d.scenes[path]
		delete(d.scenes, path)
	}},
	{name: "swap two files", idle: true, apply: func(d *draft, rng *rand.Rand) {
		a, b := d.anyFile(rng, "props/"), d.anyFile(rng, "props/")
		d.scenes[a], d.scenes[b] = d.scenes[b], d.scenes[a]
	}},
	{name: "change a setting", apply: func(d *draft, rng *rand.Rand) {
		d.settings = withAnyKey(d.settings, rng, keyChoices{
			"up":                       {"'y'", "'y'", "'z'"},
			"cache_size":               {"0", "'4kB'", "'1MB'"},
			"build.method":             {"'voxels'", "'bsp'"},
			"build.voxel_size":         {"0.2", "0.3", "0.4"},
			"build.voxel_height":       {"0.1", "0.05"},
			"build.tile_size":          {"4.8", "7.2"},
			"build.optimise_threshold": {"0.1", "0.3"},
			"build.min_island_area":    {"0", "3", "20"},
			"build.bounds":             {"{min = [-4, -9, -5], max = [3, 9, 6]}", "{min = [-50, -50, -50], max = [50, 50, 50]}"},
		})
	}},
	{name: "place a file again", apply: addEntry("source", 7, func(rng *rand.Rand) map[string]string {
		return map[string]string{"path": "'kit.obj'", "position": fmt.Sprintf("[%d, 0, 0]", 8*rng.IntN(2))}
	})},
	{name: "change a source", apply: setKey("source", keyChoices{
		"position":  {"[0, 0, 0]", "[8, 0, 0]", "[-3, 0.5, 2]"},
		"rotation":  {"[0, 0, 0]", "[0, 30, 0]", "[180, 0, 0]"},
		"scale":     {"1", "[-1, 1, 1]"},
		"role":      {"'ground'", "'obstacle'", "'volume'", "'ignore'"},
		"solid":     {"'auto'", "'off'", "'hull'", "'terrain'"},
		"area":      {"'ground'", "'road'", "'blocked'"},
		"max_slope": {"10", "60"},
		"two_sided": {"true", "false"},
	})},
	{name: "remove a source", apply: removeEntry("source", 4)},
	{name: "reorder the sources", idle: true, apply: shuffleEntries("source")},
	{name: "add an agent", apply: addEntry("agent", 3, func(rng *rand.Rand) map[string]string {
		return map[string]string{"name": fmt.Sprintf("'agent%d'", rng.Uint32()), "radius": oneOf(rng, []string{"0.4", "0.6"})}
	})},
	{name: "change an agent", apply: setKey("agent", keyChoices{
		"height": {"1.8", "1.2"}, "radius": {"0", "0.4", "0.6"}, "max_step": {"0.2", "0.4"}, "max_slope": {"20", "45"},
		"max_drop": {"0", "2"}, "max_jump": {"0", "1.5"}, "max_climb": {"0", "1.2"},
	})},
	{name: "remove an agent", apply: removeEntry("agent", 1)},
	{name: "reorder the agents", idle: true, apply: shuffleEntries("agent")},
	{name: "add a brush", apply: addEntry("brush", 3, func(rng *rand.Rand) map[string]string {
		return withAnyKey(anyShape(rng), rng, keyChoices{"op": {"'add'", "'subtract'"}})
	})},
	{name: "change a brush", apply: setKey("brush", keyChoices{"op": {"'add'", "'subtract'"}, "center": places})},
	{name: "remove a brush", apply: removeEntry("brush", 0)},
	{name: "reorder the brushes", apply: shuffleEntries("brush")},
	{name: "add a volume", apply: addEntry("volume", 3, func(rng *rand.Rand) map[string]string {
		return withAnyKey(anyShape(rng), rng, keyChoices{"area": areas})
	})},
	{name: "change a volume", apply: setKey("volume", keyChoices{"area": areas, "center": places})},
	{name: "remove a volume", apply: removeEntry("volume", 0)},
	{name: "reorder the volumes", apply: shuffleEntries("volume")},
	{name: "add a pond", apply: func(d *draft, rng *rand.Rand) { d.markup = append(d.markup, anyPond(rng)) }},
	{name: "move a pond", apply: func(d *draft, rng *rand.Rand) { d.markup[0] = d.markup[0].Moved(anySpot(rng).Scale(0.5)) }},
	{name: "replace a pond", apply: func(d *draft, rng *rand.Rand) { d.markup[0] = anyPond(rng) }},
	{name: "remove a pond", apply: func(d *draft, _ *rand.Rand) { d.markup = d.markup[:max(3, len(d.markup)-1)] }},
	{name: "rename a pond", idle: true, apply: func(d *draft, rng *rand.Rand) { d.markup[0].Name = fmt.Sprint("Pond", rng.Uint32()) }},
	{name: "change a pond's role", apply: func(d *draft, rng *rand.Rand) {
		d.markup[0].Properties = map[string]any{"nav_role": oneOf(rng, []string{"ground", "door", "volme"}), "nav_area": "road"}
	}},
	{name: "move a ladder's end", idle: true, apply: func(d *draft, rng *rand.Rand) { d.markup[1+rng.IntN(2)].At = anySpot(rng) }},
	{name: "change a ladder", idle: true, apply: func(d *draft, rng *rand.Rand) {
		d.markup[1].Properties = map[string]any{
			"nav_link": oneOf(rng, []string{"Top", "Top", "Tip"}), "nav_two_way": rng.IntN(2), "nav_cost": rng.IntN(9), "nav_agents": "human",
		}
	}},
	{name: "reorder the areas", apply: shuffleEntries("area")},
	{name: "change a cost", idle: true, apply: setKey("area", keyChoices{"cost": {"0.5", "4"}})},
	{name: "add a link", idle: true, apply: addEntry("link", 3, func(rng *rand.Rand) map[string]string {
		return map[string]string{"from": oneOf(rng, places[:2]), "to": oneOf(rng, places[2:])}
	})},
	{name: "change a link", idle: true, apply: setKey("link", keyChoices{
		"two_way": {"true", "false"}, "to": places[2:], "name": {"'a'", "'b'"}, "kind": {"'lift'"}, "cost": {"0", "3"},
	})},
	{name: "remove a link", idle: true, apply: removeEntry("link", 0)},
	{name: "move a marker", idle: true, apply: setKey("marker", keyChoices{"position": places})},
	{name: "change what is kept", idle: true, apply: func(d *draft, rng *rand.Rand) {
		d.settings = withAnyKey(d.settings, rng, keyChoices{"build.keep": {"'all'", "'reachable'"}})
	}},
}

// The last place is off the ground, where an added brush makes tiles of its own.
var (
	places = []string{"[-4, 0.5, -4]", "[4.8, 0.5, 3]", "[0, 1.5, 0.5]", "[-3, 0.5, 4]", "[17, 0, 0]"}
	areas  = []string{"'water'", "'road'", "'ground'", "'blocked'"}
)

func anySpot(rng *rand.Rand) geom.Vec {
	return geom.Vec{10*rng.Float64() - 5, 0.5, 10*rng.Float64() - 5}
}

// anyPond returns a volume that is closed, or a sheet.
func anyPond(rng *rand.Rand) testscene.Object {
	pond := oneOf(rng, []testscene.Object{
		testscene.Box("Pond", geom.Vec{-2, -3, -1}, geom.Vec{2, 1, 1}), testscene.Floor(geom.Vec{-2, 1, -2}, geom.Vec{2, 1, 2}),
	}).Moved(anySpot(rng))
	pond.Name, pond.Properties = "Pond", map[string]any{"nav_role": "volume", "nav_area": oneOf(rng, []string{"water", "road", "blocked"})}
	return pond
}

func anyShape(rng *rand.Rand) map[string]string {
	return withAnyKey(oneOf(rng, []map[string]string{
		{"shape": "'sphere'", "radius": "2.5"},
		{"shape": "'box'", "size": "[5, 2, 3]", "yaw": "20"},
		{"shape": "'cylinder'", "radius": "1.5", "height": "3"},
	}), rng, keyChoices{"center": places})
}

func oneOf[T any](rng *rand.Rand, items []T) T { return items[rng.IntN(len(items))] }

func newPropsFile(rng *rand.Rand) string { return fmt.Sprintf("props/%x.obj", rng.Uint32()) }

func (d *draft) anyFile(rng *rand.Rand, prefix string) string {
	paths := slices.Sorted(maps.Keys(d.scenes))
	return oneOf(rng, slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, prefix) }))
}

// onObject gives edit a copy of one of the scenes, and the index of an object in it.
func onObject(edit func(s testscene.Scene, i int, rng *rand.Rand) testscene.Scene) func(*draft, *rand.Rand) {
	return func(d *draft, rng *rand.Rand) {
		if path := d.anyFile(rng, ""); len(d.scenes[path]) > 0 {
			d.scenes[path] = edit(slices.Clone(d.scenes[path]), rng.IntN(len(d.scenes[path])), rng)
		}
	}
}

// keyChoices holds the values that some keys may take, as TOML.
type keyChoices map[string][]string

func withAnyKey(entry map[string]string, rng *rand.Rand, choices keyChoices) map[string]string {
	entry = maps.Clone(entry)
	key := oneOf(rng, slices.Sorted(maps.Keys(choices)))
	entry[key] = oneOf(rng, choices[key])
	return entry
}

func addEntry(list string, most int, entry func(*rand.Rand) map[string]string) func(*draft, *rand.Rand) {
	return func(d *draft, rng *rand.Rand) {
		if entries := d.lists[list]; len(entries) < most {
			d.lists[list] = slices.Insert(entries, rng.IntN(len(entries)+1), entry(rng))
		}
	}
}

func setKey(list string, choices keyChoices) func(*draft, *rand.Rand) {
	return func(d *draft, rng *rand.Rand) {
		if entries := d.lists[list]; len(entries) > 0 {
			i := rng.IntN(len(entries))
			entries[i] = withAnyKey(entries[i], rng, choices)
		}
	}
}

func removeEntry(list string, least int) func(*draft, *rand.Rand) {
	return func(d *draft, rng *rand.Rand) {
		if entries := d.lists[list]; len(entries) > least {
			i := rng.IntN(len(entries))
			d.lists[list] = slices.Delete(entries, i, i+1)
		}
	}
}

func shuffleEntries(list string) func(*draft, *rand.Rand) {
	return func(d *draft, rng *rand.Rand) {
		entries := d.lists[list]
		rng.Shuffle(len(entries), func(i, k int) { entries[i], entries[k] = entries[k], entries[i] })
	}
}
