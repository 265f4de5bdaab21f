package manifest

import (
	"path"
	"slices"
	"strings"

	"navwatch/internal/base/geom"
)

// Area is a kind of ground.
type Area struct {
	Name string
	// Cost is the cost of walking one unit of length in the area.
	Cost float64
}

// The areas that every manifest has.
const (
	AreaGround  = "ground"  // of all ground that is given no other
	AreaBlocked = "blocked" // removes the ground, and is not among a manifest's Areas
)

// areaWater is the area of the ground under a Quake map's water.
const areaWater = "water"

var costs = interval{1e-3, 1e6, "a number from 0.001 to 1000000"}

// areaList numbers areas as they are declared or first used.
type areaList struct {
	all      []Area
	declared []string
}

func readAreas(root *table) *areaList {
	l, lines := &areaList{all: []Area{{AreaGround, 1}}}, map[string]int{}
	readEach(root, "area", func(t *table) (none struct{}) {
		t.require("name", `"water"`)
		switch area := (Area{t.text("name", ""), t.number("cost", 1, costs)}); {
		case area.Name == "":
		case lines[area.Name] != 0:
			t.reject("name", "the area on line %d is also named %q; remove one of them", lines[area.Name], area.Name)
		case area.Name == AreaBlocked:
			t.reject("name", "%q removes the ground, and has no cost; remove this [[area]], or choose another name", AreaBlocked)
		case area.Name == AreaGround:
			l.all[0], lines[area.Name] = area, t.place("name")
		default:
			l.add(t, "name", area)
			l.declared, lines[area.Name] = append(l.declared, area.Name), t.place("name")
		}
		return none
	})
	return l
}

func (l *areaList) add(t *table, key string, area Area) {
	l.all = append(l.all, area)
	if len(l.all) == geom.MaxAreas+1 {
		t.reject(key, "this is one area more than the %d that a navmesh can have besides ground; merge some", geom.MaxAreas-1)
	}
}

// use reads the name of an area. One that is not declared has a cost of 1.
func (l *areaList) use(t *table) string {
	name := t.text("area", "")
	if name == "" || name == AreaBlocked || slices.ContainsFunc(l.all, func(a Area) bool { return a.Name == name }) {
		return name
	}
	if meant, _ := nearest(name, append([]string{AreaGround, AreaBlocked}, l.declared...)); meant != "" {
		t.doc.warn(t.place("area"), codeUndeclaredArea, "the area %q is not declared, so it is plain ground "+
			"by another name; write %q if you meant that, or add an [[area]] for it", name, meant)
	}
	l.add(t, "area", Area{name, 1})
	return name
}

// addConventional adds the areas that the sources' conventions may give. They come last, and so renumber no other.
func (l *areaList) addConventional(sources []Source) {
	mayBeMap := func(s Source) bool {
		extension := strings.ToLower(path.Ext(s.Path))
		return !s.NoConventions && (extension == "" || strings.Contains(extension, "map") || strings.ContainsAny(extension, "*?["))
	}
	isWater := func(a Area) bool { return a.Name == areaWater }
	if slices.ContainsFunc(sources, mayBeMap) && !slices.ContainsFunc(l.all, isWater) && len(l.all) < geom.MaxAreas {
		l.all = append(l.all, Area{areaWater, 1})
	}
}
