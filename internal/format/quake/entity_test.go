package quake

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// block returns the brush between two corners.
func block(x0, y0, z0, x1, y1, z1 int) string {
	return fmt.Sprintf(`{
( %[1]d 0 0 ) ( %[1]d 1 0 ) ( %[1]d 0 1 ) stone 0 0 0 1 1
( %[4]d 0 0 ) ( %[4]d 0 1 ) ( %[4]d 1 0 ) stone 0 0 0 1 1
( 0 %[2]d 0 ) ( 0 %[2]d 1 ) ( 1 %[2]d 0 ) stone 0 0 0 1 1
( 0 %[5]d 0 ) ( 1 %[5]d 0 ) ( 0 %[5]d 1 ) stone 0 0 0 1 1
( 0 0 %[3]d ) ( 1 0 %[3]d ) ( 0 1 %[3]d ) stone 0 0 0 1 1
( 0 0 %[6]d ) ( 0 1 %[6]d ) ( 1 0 %[6]d ) stone 0 0 0 1 1
}
`, x0, y0, z0, x1, y1, z1)
}

func pointText(class, origin string, properties ...string) string {
	return entityText(class, "", append(properties, "origin", origin)...)
}

func mustReadDocument(t *testing.T, text string) *mesh.Document {
	t.Helper()
	d, err := Read(scan.InMemory(parallel.NewPool(context.Background(), 1), []byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

var (
	// yard is a floor at height 0, with a terrace at 128 from x = 64 on.
	yard      = world(block(-1024, -512, -16, 1024, 512, 0) + block(64, -512, 0, 1024, 512, 128))
	pad       = block(-288, -32, 0, -224, 32, 16)
	pillar    = block(0, -32, -8, 64, 32, 128)
	exit      = pointText("info_teleport_destination", "512 0 400", "targetname", "exit")
	machinery = yard + exit + entityText("func_plat", pillar) + entityText("func_door", pad) + pointText("item_health", "8 8 8") +
		entityText("trigger_teleport", pad, "target", "exit") + entityText("trigger_push", pad, "target", "exit")
)

func TestEntitiesMakeLinks(t *testing.T) {
	const teleport, fromSide = "teleport [-256 0 0] to [512 0 128] for 0", "teleport [-304 0 0] to [512 0 128] for 0"
	// The pad is in an alcove, which opens towards -x.
	yard := yard + entityText("func_wall", block(-288, 32, 0, -200, 40, 99)+block(-288, -40, 0, -200, -32, 99)+block(-208, -32, 0, -200, 32, 99))
	toExit := func(class string, properties ...string) string {
		return entityText(class, pad, append(properties, "target", "exit")...)
	}
	sideWalls := entityText("func_wall", block(-64, 32, 0, 64, 40, 256)+block(-64, -40, 0, 64, -32, 256))
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"a teleporter, whose destination is in the air": {yard + exit + toExit("trigger_teleport"), []string{fromSide}},
		"a teleporter in a pit": {
			yard + exit + toExit("trigger_teleport") + entityText("func_wall", block(-296, -32, 0, -288, 32, 99)), []string{teleport},
		},
		"a teleporter that waits for a signal": {yard + exit + toExit("trigger_teleport", "targetname", "trap"), []string{teleport}},
		"a teleporter with a start in it":      {yard + exit + toExit("trigger_teleport") + pointText("info_player_coop", "-256 0 24"), []string{teleport}},
		"a teleporter with no destination":     {yard + toExit("trigger_teleport"), nil},
		"a teleporter that is not compiled":    {yard + exit + toExit("trigger_teleport", "_omitbrushes", "1"), nil},
		"Quake 2's teleporter":                 {yard + exit + pointText("misc_teleporter", "-256 0 24", "target", "exit"), []string{teleport}},
		"Quake 3's teleporter for spectators":  {"// Game: Quake 3\n" + yard + exit + toExit("trigger_teleport", "spawnflags", "1"), nil},
		"Quake 3's relay": {
			yard + exit + entityText("trigger_multiple", pad, "target", "relay") +
				pointText("target_teleporter", "0 0 0", "targetname", "relay", "target", "exit"), []string{fromSide},
		},
		"a destination for each mode": {
			yard + pointText("info_null", "-512 0 0", "targetname", "exit", "spawnflags", "1792") + exit + exit + toExit("trigger_teleport"),
			[]string{"teleport [-304 0 0] to [-512 0 0] for 0 not in 0111", fromSide + " not in 1000"},
		},
		// The arc falls by a quarter of its height in half the time that it takes to rise.
		"a jump pad": {
			world(block(-1024, -512, -16, 1024, 512, 0)+block(64, -512, 0, 1024, 512, 192)) + toExit("trigger_push") +
				pointText("target_position", "0 0 264", "targetname", "exit"), []string{"jump_pad [-256 0 0] to [128 0 192]"},
		},
		"a jump pad that needs steering": {yard + toExit("trigger_push") + pointText("target_position", "-256 0 264", "targetname", "exit"), nil},
		"a lift as high as its travel": {yard + entityText("func_plat", pillar), []string{
			"lift [-24 0 0] to [32 0 128] and back", "lift [32 56 0] to [32 0 128] and back", "lift [32 -56 0] to [32 0 128] and back",
		}},
		"a lift with a railing, between walls": {
			yard + sideWalls + entityText("func_plat", block(0, -32, 120, 64, 32, 128)+block(0, 28, 128, 64, 32, 160), "height", "120"),
			[]string{"lift [-24 0 0] to [32 0 128] and back"},
		},
	} {
		var got []string
		for _, l := range mustReadDocument(t, c.text).Links {
			text := fmt.Sprintf("%s %.0f to %.0f", l.Kind, l.From, l.To)
			if l.TwoWay {
				text += " and back"
			}
			if l.HasCost {
				text += fmt.Sprint(" for ", l.Cost)
			}
			if l.AbsentFrom != 0 {
				text += fmt.Sprintf(" not in %04b", l.AbsentFrom)
			}
			got = append(got, text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestShapesHaveTheRolesOfTheirContents(t *testing.T) {
	for description, want := range map[string]mesh.MaterialRun{
		"worldspawn clip":         {Role: mesh.Ground},
		"worldspawn sky1":         {Role: mesh.Obstacle},
		"worldspawn *water1":      {Role: mesh.Volume, Area: mesh.AreaWater},
		"worldspawn *slime":       {Role: mesh.Volume, Area: mesh.AreaBlocked},
		"func_door sky1":          {Role: mesh.Door},
		"func_door_secret stone":  {Role: mesh.Door},
		"func_door_rotating hint": {Role: mesh.Ignored},
	} {
		if got := mustRead(t, brushText(description))[0].Mesh.Materials[0]; got.Role != want.Role || got.Area != want.Area {
			t.Errorf("%s: got %+v", description, got)
		}
	}
}

func TestSpawnflagsAreThoseOfTheGame(t *testing.T) {
	const alone = mesh.Easy | mesh.Normal | mesh.Hard
	for _, c := range []struct {
		game, description string
		want              mesh.GameModes
	}{
		{"Quake", "func_wall spawnflags=1792", alone},
		{"Quake", "func_wall spawnflags=2561", mesh.Normal | mesh.Deathmatch},
		{"Quake", "func_detail spawnflags=1792", 0},
		{"Quake 2", "func_wall spawnflags=256", mesh.Easy},
		{"Hexen 2", "func_wall spawnflags=16896", mesh.Hard},
		{"Half-Life", "func_door spawnflags=2816", mesh.Deathmatch},
		{"Quake 3", "func_static spawnflags=512 notfree=1", mesh.Deathmatch},
		{"Quake 3", "func_static notsingle=1", alone},
	} {
		if got := mustRead(t, "// Game: "+c.game+"\n"+brushText(c.description+" stone"))[0].AbsentFrom; got != c.want {
			t.Errorf("%s: %s is absent from %04b, want %04b", c.game, c.description, got, c.want)
		}
	}
}

func TestDoorsThatMoveTogetherShareAName(t *testing.T) {
	leaf := func(x int, properties ...string) string {
		return entityText("func_door", block(x, -8, 0, x+64, 8, 128), properties...)
	}
	var got []string
	for _, instance := range mustRead(t, leaf(-64)+leaf(0)+leaf(64, "spawnflags", "4")+leaf(512)+leaf(576, "targetname", "gate")+leaf(900, "team", "a")) {
		got = append(got, instance.Name+"<"+instance.Parent.Name)
	}
	want := []string{
		"func_door@0_0_64<func_door", "func_door@0_0_64<func_door", "func_door@96_0_64<func_door",
		"gate<func_door", "gate<Default Layer", "a<func_door",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestItemsAndStartsComeToRest(t *testing.T) {
	for _, c := range []struct {
		game, class, origin string
		want                geom.Vec
	}{
		{"Quake", "info_player_start", "-256 0 24", geom.Vec{-256, 0, 24}},
		{"Quake", "info_player_start", "-256 0 900", geom.Vec{-256, 0, 24}},
		{"Quake", "item_health", "-256 0 0", geom.Vec{-240, 16, 0}},
		{"Quake", "item_armor1", "-256 0 200", geom.Vec{-256, 0, 24}},
		{"Quake", "item_armor1", "-256 0 300", geom.Vec{-256, 0, 300}}, // too high to be dropped
		{"Quake", "item_armor1", "56 256 200", geom.Vec{56, 256, 152}}, // caught by the terrace's edge
		{"Quake", "item_armor1", "32 0 40", geom.Vec{32, 0, 128}},      // on the lift
		{"Quake", "item_armor1", "256 256 64", geom.Vec{256, 256, 64}}, // buried
		{"Quake", "light", "-256 0 200", geom.Vec{-256, 0, 200}},
		{"Quake 2", "item_health", "-256 0 16", geom.Vec{-256, 0, 16}},
		{"Quake 3", "item_quad", "-256 0 200", geom.Vec{-256, 0, 200}}, // suspended
	} {
		text := "// Game: " + c.game + "\n" + yard + entityText("func_plat", pillar) + pointText(c.class, c.origin, "spawnflags", "1")
		if got := mustReadDocument(t, text).Empties[0].At; got.Sub(c.want).Length() > 1e-6 {
			t.Errorf("%s: %s at %s rests at %v, want %v", c.game, c.class, c.origin, got, c.want)
		}
	}
}

func TestNodesHaveTheirPropertiesAndLines(t *testing.T) {
	d := mustReadDocument(t, entityText("func_detail", stone+stone, "nav_area", "mud", "speed", "1", groupKind, "1")+
		containerText(groupKind, "1", "Yard", "NAV_role", "obstacle")+pointText("info_null", "1 2 3", "targetname", "top", "nav_marker", "1"))
	first, second, point := d.Instances[0], d.Instances[1], d.Empties[0]
	if first.Line != 6 || second.Line != 14 || first.ID != second.ID || first.ID == d.Instances[2].ID {
		t.Errorf("the brushes are %+v and %+v", first.Node, second.Node)
	}
	got := slices.Concat(second.Properties, second.Parent.Properties, point.Properties)
	want := []mesh.Property{{Key: "nav_area", Value: "mud"}, {Key: "NAV_role", Value: "obstacle"}, {Key: "nav_marker", Value: "1"}}
	if !reflect.DeepEqual(got, want) || point.Name != "top" || point.Class != "info_null" {
		t.Errorf("got %v and %+v", got, point)
	}
}

func TestEachItemFindsItsOwnFloorAmongMany(t *testing.T) {
	const count = 500
	var brushes, items strings.Builder
	for i := range count {
		x, y := i%23*64, i/23*64
		brushes.WriteString(block(x, y, -16, x+64, y+64, i%100))
		items.WriteString(pointText("weapon_nailgun", fmt.Sprint(x+32, y+32, 200)))
	}
	for i, item := range mustReadDocument(t, world(brushes.String())+items.String()).Empties {
		if want := float64(i%100 + originHeight); math.Abs(item.At[2]-want) > 1e-6 {
			t.Fatalf("item %d is at %v, want the height %v", i, item.At, want)
		}
	}
}

func TestKeysWithOtherPunctuationArePassedOn(t *testing.T) {
	point := pointText("info_null", "1 2 3", "nav-link", "a", "navMarker", "1", "navigation", "1", " nav_x", "1")
	want := []mesh.Property{{Key: "nav-link", Value: "a"}, {Key: "navMarker", Value: "1"}, {Key: " nav_x", Value: "1"}}
	if got := mustReadDocument(t, point).Empties[0].Properties; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
