package build

import (
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/manifest"
	"navwatch/tiling/tracker"
)

func TestHeavyTilesComeFirstAndTheRestByPlace(t *testing.T) {
	var tasks []task
	for i := range int32(1000) {
		tasks = append(tasks, task{coord: geom.Coord{I: 999 - i}, triangles: 100 + int64(i%7)})
	}
	tasks[300].triangles, tasks[600].triangles = 5000, 9000
	orderTasks(tasks, 2)
	byPlace := slices.IsSortedFunc(tasks[2:], func(a, b task) int { return a.coord.Compare(b.coord) })
	if tasks[0].triangles != 9000 || tasks[1].triangles != 5000 || !byPlace {
		t.Errorf("the order starts %v", tasks[:5])
	}
	few := tasks[2:9]
	orderTasks(few, 2)
	if !slices.IsSortedFunc(few, func(a, b task) int { return int(b.triangles - a.triangles) }) {
		t.Errorf("a short build has the order %v", few)
	}
}

func TestStatusComparesEverySettingOfAnAgent(t *testing.T) {
	m := newProject(t, slab(5), "").manifest
	l := newLevel(tracker.New(bake.Traits), m)
	for field := range reflect.TypeFor[manifest.Agent]().Fields() {
		if field.Name == "Name" || field.Name == "Line" {
			continue
		}
		changed := m.Agents[0]
		switch value := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index); {
		case value.CanFloat():
			value.SetFloat(value.Float() + 1)
		case value.CanInt():
			value.SetInt(value.Int() + 1)
		default:
			value.SetString("other")
		}
		if slices.Equal(l.settings(changed), l.settings(m.Agents[0])) {
			t.Errorf("status would not name a change of %s", field.Name)
		}
	}
}
