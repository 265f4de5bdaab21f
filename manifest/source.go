package manifest

import (
	"math"
	"slices"
)

func readSources(root *table, areas *areaList) []Source {
	sources := readEach(root, "source", func(t *table) Source { return readSource(t, areas) })
	if list, isList := root.values["source"].([]any); isList && len(list) == 0 || !root.hasMisspelt("source") {
		root.doc.fail(root.line("source"), codeMissingKey,
			`the manifest names no level; add the line [[source]] and below it path = "level.obj"`)
	}
	return sources
}

func readSource(t *table, areas *areaList) Source {
	t.require("path", `"level.obj"`)
	source := Source{
		Path:            t.path("path"),
		Line:            t.place("path"),
		Position:        t.vector("position", uniform(0)),
		Rotation:        t.vector("rotation", uniform(0)),
		Scale:           t.factors("scale"),
		Size:            t.vector("size", uniform(0)),
		Samples:         readSamples(t),
		Up:              choice(t, "up", "", UpY, UpZ),
		Role:            readRole(t, RoleGround),
		Solid:           readSolid(t, SolidAuto),
		TwoSided:        t.flag("two_sided"),
		Area:            areas.use(t),
		MaxSlope:        readSlope(t),
		Markers:         readPatterns(t, "markers"),
		NoConventions:   !t.flag("conventions") && t.has("conventions"),
		Hidden:          t.flag("hidden"),
		CollisionLayers: readCollisionLayers(t),
		GameMode:        choice(t, "game_mode", "", GameEasy, GameNormal, GameHard, GameDeathmatch),
		Rules:           readEach(t, "source.rule", func(rule *table) Rule { return readRule(rule, areas) }),
	}
	if slices.Contains(source.Scale[:], 0) {
		t.reject("scale", "a scale of 0 flattens the source; use 1 to keep its size")
	}
	if t.has("size") && min(source.Size[0], source.Size[1], source.Size[2]) <= 0 {
		t.reject("size", "size is the heightmap's extent along x, y and z; make each more than 0, and mirror it with scale")
	}
	return source
}

func readRole(t *table, fallback Role) Role {
	return choice(t, "role", fallback, Roles...)
}

func readSolid(t *table, fallback Solid) Solid {
	return choice(t, "solid", fallback, Solids...)
}

func readSlope(t *table) *float64 {
	degrees := t.number("max_slope", 0, slope)
	if t.has("max_slope") {
		return &degrees
	}
	return nil
}

func readSamples(t *table) (samples [2]int) {
	value, given := t.get("samples")
	if !given {
		return samples
	}
	list, _ := value.([]any)
	if len(list) != len(samples) {
		t.wrongType("samples", value, "the columns and the rows, as in [1025, 513]")
		return samples
	}
	for i, item := range list {
		n, _ := asNumber(item)
		if n != math.Floor(n) || n < 2 || n > math.MaxInt32 {
			t.reject("samples", "samples holds %s; use whole numbers from 2 up", describe(item))
			return [2]int{}
		}
		samples[i] = int(n)
	}
	return samples
}

func readRule(t *table, areas *areaList) Rule {
	rule := Rule{
		Line:   t.place(""),
		Object: t.text("object", ""), Material: t.text("material", ""), Class: t.text("class", ""), Group: t.text("group", ""),
		Role: readRole(t, ""), Solid: readSolid(t, ""), Area: areas.use(t), MaxSlope: readSlope(t),
	}
	twoSided := t.flag("two_sided")
	if t.has("two_sided") {
		rule.TwoSided = &twoSided
	}
	if !slices.ContainsFunc([]string{"material", "class", "group"}, t.hasOrMisspells) {
		t.require("object", `"Foliage*"`)
	}
	if !slices.ContainsFunc([]string{"solid", "two_sided", "area", "max_slope"}, t.hasOrMisspells) {
		t.require("role", `"ignore"`)
	}
	if t.has("solid") && t.has("material") {
		t.reject("solid", "solid is decided for whole objects; match by object or class in place of material")
	}
	return rule
}
