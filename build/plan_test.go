package build

import (
	"slices"
	"testing"

	"navwatch/internal/base/geom"
)

func TestHeavyTilesComeFirstAndTheRestByPlace(t *testing.T) {
	var tasks []task
	for i := range int32(1000) {
		tasks = append(tasks, task{0, dirtyTile{coord: geom.Coord{I: 999 - i}, triangles: 100 + int64(i%7)}})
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
