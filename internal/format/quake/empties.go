package quake

import (
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// emptiesOf returns the entities that have an origin and no shapes, named by class.
func emptiesOf(entities []entity, homes []*home) (empties []mesh.Empty) {
	for i, e := range entities {
		class := e.properties["classname"]
		origin, placed := e.properties["origin"]
		if !placed || class == "" || len(e.shapes) > 0 || homes[i].omitted {
			continue
		}
		at, ok := parseOrigin(origin)
		empty := mesh.Empty{Name: class, At: at}
		if !ok {
			empty.Err = diag.New("map_origin", "the origin of this %q is %.60q; write three numbers, as in \"64 -32 24\"",
				class, origin).In("", e.line)
		}
		empties = append(empties, empty)
	}
	return empties
}

func parseOrigin(text string) (at geom.Vec, ok bool) {
	words := strings.Fields(text)
	if len(words) != len(at) {
		return at, false
	}
	for axis, word := range words {
		var err error
		if at[axis], err = strconv.ParseFloat(word, 64); err != nil || !scan.IsFinite(at[axis]) {
			return at, false
		}
	}
	return at, true
}
