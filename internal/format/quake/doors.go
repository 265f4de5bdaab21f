package quake

import (
	"cmp"
	"fmt"
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/unionfind"
	"navwatch/internal/format/boxtree"
	"navwatch/internal/format/mesh"
)

// nameDoors gives one name to the leaves that move together: their targetname or team, or else their class and place.
func (l *level) nameDoors() {
	var doors []*entity
	for i := range l.entities {
		if e := &l.entities[i]; e.isDoor() && len(e.shapes) > 0 {
			doors = append(doors, e)
		}
	}
	sets := l.joinTouching(doors)
	names, boxes := make([]string, len(doors)), make([]geom.Box, len(doors))
	for i, e := range doors {
		root := sets.Root(int32(i))
		if int(root) == i {
			boxes[root] = e.box
		}
		names[root] = cmp.Or(names[root], e.properties["targetname"], e.properties["team"])
		boxes[root] = boxes[root].Union(e.box)
	}
	for i, e := range doors {
		root := sets.Root(int32(i))
		e.node = e.renamed(cmp.Or(e.properties["targetname"], names[root], e.placeName(middleOf(boxes[root]))))
	}
}

// joinTouching joins the doors that touch, as the games before Quake 2 do.
func (l *level) joinTouching(doors []*entity) (sets unionfind.Sets) {
	const dontLink = 4 // a spawnflag
	sets.Reset(len(doors))
	var linking []boxtree.Item[int32]
	for i, e := range doors {
		if l.game < quake2 && e.class() != "func_door_secret" && !e.hasSpawnflag(dontLink) && !e.omitted {
			linking = append(linking, boxtree.Item[int32]{Box: e.box, Value: int32(i)})
		}
	}
	tree := boxtree.New(linking)
	for _, door := range linking {
		tree.Each(door.Box, func(other int32) { sets.Join(door.Value, other) })
	}
	return sets
}

// placeName names an entity by its class and a position, as in "func_door@64_-32_40". Unlike a line or a count, that
// stays the same when the rest of the map is edited.
func (e *entity) placeName(at geom.Vec) string {
	return fmt.Sprintf("%s@%.0f_%.0f_%.0f", e.node.Class, math.Round(at[0])+0, math.Round(at[1])+0, math.Round(at[2])+0)
}

// renamed returns the entity's node with another name. The first becomes a parent's, so that rules match both.
func (e *entity) renamed(name string) mesh.Node {
	node := e.node
	if name != node.Name {
		node.Name, node.Parent = name, &mesh.Node{Name: node.Name, Parent: node.Parent}
	}
	return node
}
