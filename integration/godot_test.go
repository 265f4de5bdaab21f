//go:build integration

package integration

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
)

// askGodot is the start of a script. It prints a godotPath for each call of ask.
const askGodot = `extends Node3D

func settle():
	for i in 30:
		await get_tree().physics_frame

func ask(from: Vector3, to: Vector3):
	var query := NavigationPathQueryParameters3D.new()
	query.map = get_world_3d().navigation_map
	query.start_position = from
	query.target_position = to
	var result := NavigationPathQueryResult3D.new()
	NavigationServer3D.query_path(query, result)
	var nodes := []
	for id in result.path_owner_ids:
		nodes.append(instance_from_id(id).name)
	var end := result.path[-1]
	print("> ", JSON.stringify({"end": [end.x, end.y, end.z], "nodes": nodes}))
`

type godotPath struct {
	End geom.Vec
	// Nodes names the region or link of each point.
	Nodes []string
}

// vaultManifest has a floor of 30 by 10 m. A wall across it has a door in its middle, and a costly link at z = 1.
const vaultManifest = `
source = [{path = "level.obj", rule = [{object = "Gate", role = "door"}]}]
area = [{name = "water", cost = 20}]
volume = [{area = "water", shape = "box", center = [22, 0, 5], size = [4, 2, 3]}]
link = [{name = 'vent "é.1\', from = [13, 0, 1], to = [16, 0, 1], cost = 30, two_way = false}]
export = [{path = "navmesh.tscn"}]
brush = [
  {op = "add", shape = "box", center = [14.5, 1.5, 2], size = [1, 3, 4]},
  {op = "add", shape = "box", center = [14.5, 1.5, 8], size = [1, 3, 4]},
]`

const vaultLevel = "o Floor\nv 0 0 0\nv 0 0 10\nv 30 0 10\nv 30 0 0\nf 1 2 3 4\no Gate\nv 14.5 0 4\nv 14.5 0 6\nv 14.5 2.5 6\nv 14.5 2.5 4\nf 5 6 7 8\n"

// playVault puts the export under user://, since the web build cannot write to res://.
const playVault = askGodot + `
func publish(version: String):
	FileAccess.open("user://navmesh.tscn", FileAccess.WRITE).store_string(FileAccess.get_file_as_string(version))

func _ready():
	publish("res://old.txt")
	var holder: Node3D = load("res://reload.gd").new()
	holder.add_child(load("user://navmesh.tscn").instantiate())
	add_child(holder)
	await settle()
	ask(Vector3(18, 0, 5), Vector3(27, 0, 5))
	ask(Vector3(5, 0, 1), Vector3(25, 0, 1))
	get_tree().set_group("navwatch_Gate", "enabled", false)
	await settle()
	ask(Vector3(5, 0, 1), Vector3(25, 0, 1))
	ask(Vector3(25, 0, 5), Vector3(5, 0, 5))
	get_tree().set_group("navwatch_vent \"é.1\\", "enabled", false)
	await settle()
	ask(Vector3(5, 0, 5), Vector3(25, 0, 5))
	publish("res://new.txt")
	await holder.reloaded
	await settle()
	ask(Vector3(5, 0, 1), Vector3(38, 0, 1))
	DirAccess.remove_absolute("user://navmesh.tscn")
	get_tree().quit()
`

func TestGodotUsesTheScenesAreasLinksAndDoorsAndReloadsIt(t *testing.T) {
	g := &game{t: t, dir: t.TempDir()}
	manifest := g.write("manifest.toml", vaultManifest)
	files := map[string]string{"reload.gd": onlyBlock(t, "guide/engines.md", "gdscript")}
	for name, level := range map[string]string{"old.txt": vaultLevel, "new.txt": strings.ReplaceAll(vaultLevel, "v 30", "v 40")} {
		g.write("level.obj", level)
		run(t, "", navwatch, "build", "-m", manifest)
		files[name] = string(ok(os.ReadFile(filepath.Join(g.dir, "navmesh.tscn"))))
	}
	const vent = `vent _é_1\`
	wants := []struct {
		story         string
		endX          float64
		uses, avoided string
	}{
		{"goes round a costly area", 27, "ground", "water"},
		{"takes the door rather than a costly link", 25, "Gate", vent},
		{"follows the link if the door is closed", 25, vent, "Gate"},
		{"does not follow a one-way link back", 15, "ground", vent},
		{"stops at the closed door", 14, "ground", "Gate"},
		{"reaches ground that a later build has added", 38, "Gate", vent},
	}
	paths := decode[godotPath](t, runGodot(t, playVault, files))
	if len(paths) != len(wants) {
		t.Fatalf("%d paths, want %d", len(paths), len(wants))
	}
	for i, want := range wants {
		if p := paths[i]; math.Abs(p.End[0]-want.endX) > 0.2 || !slices.Contains(p.Nodes, want.uses) || slices.Contains(p.Nodes, want.avoided) {
			t.Errorf("want a path that %s, got %+v", want.story, p)
		}
	}
}

// playResources asks for the paths between some spots on the whole resource, and then on those of the tiles.
const playResources = askGodot + `
func _ready():
	var spots = JSON.parse_string(FileAccess.get_file_as_string("res://spots.json")).map(func(p): return Vector3(p[0], p[1], p[2]))
	for folder in ["res://whole/", "res://tiles/"]:
		for file in DirAccess.get_files_at(folder):
			var region := NavigationRegion3D.new()
			region.navigation_mesh = load(folder + file)
			add_child(region)
		await settle()
		for i in range(1, spots.size()):
			ask(spots[i], spots[i - 1])
		for region in get_children():
			region.free()
	get_tree().quit()
`

func TestGodotFindsNavwatchsWaysOnTheResources(t *testing.T) {
	g, files := newGame(t), map[string]string{}
	for _, name := range []string{"whole/level.tres", "tiles/{i}_{j}.tres"} {
		run(t, "", navwatch, "export", "-m", filepath.Join(g.dir, "manifest.toml"), "-o", filepath.Join(g.dir, name))
	}
	for _, path := range ok(filepath.Glob(filepath.Join(g.dir, "*", "*.tres"))) {
		files[filepath.ToSlash(ok(filepath.Rel(g.dir, path)))] = string(ok(os.ReadFile(path)))
	}
	var positions []geom.Vec
	for _, spot := range g.spots {
		positions = append(positions, spot.at)
	}
	files["spots.json"] = string(ok(json.Marshal(positions)))
	paths, pairs, outcomes := decode[godotPath](t, runGodot(t, playResources, files)), len(g.spots)-1, map[bool]int{}
	if len(paths) != 2*pairs {
		t.Fatalf("%d paths, want %d", len(paths), 2*pairs)
	}
	for i, path := range paths {
		from, to := g.spots[i%pairs+1], g.spots[i%pairs]
		arrived := path.End.Sub(to.at).Length() < 0.45 // the polygons are within a step of the ground
		if outcomes[arrived]++; arrived != (from.component == to.component) {
			t.Errorf("path %d, from %v to %v, ends at %v", i, from, to, path.End)
		}
	}
	if min(outcomes[true], outcomes[false]) < 20 {
		t.Errorf("too few paths of one kind: %v", outcomes)
	}
}
