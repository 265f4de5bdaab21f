package tracker

import (
	"cmp"
	"fmt"
	"slices"

	"navwatch/internal/scene"
)

// LinkChanges returns which of the sources' links differ from when the tracker was restored or saved, sorted.
func (t *Tracker) LinkChanges() []Cause {
	return changesBetween(t.savedMarkup.Links, t.markup.Links, func(l scene.Link) (scene.Origin, string) {
		origin := l.Origin
		l.Origin = scene.Origin{}
		return origin, fmt.Sprintf("%#v", l)
	})
}

// MarkerChanges is [Tracker.LinkChanges] for markers.
func (t *Tracker) MarkerChanges() []Cause {
	return changesBetween(t.savedMarkup.Markers, t.markup.Markers, func(m scene.Marker) (scene.Origin, string) {
		m.Object = m.Name
		return m.Origin, fmt.Sprint(m.At)
	})
}

// changesBetween compares items by their origins and their text. It leaves out those of the manifest.
func changesBetween[T any](before, after []T, describe func(T) (scene.Origin, string)) (causes []Cause) {
	type item struct {
		origin scene.Origin
		text   string
	}
	surplus, lines := map[item]int{}, map[item]int{}
	for sign, items := range map[int][]T{-1: before, +1: after} {
		for _, each := range items {
			if origin, text := describe(each); !origin.InManifest {
				key := item{withoutLine(origin), text}
				surplus[key] += sign
				if sign > 0 {
					lines[key] = origin.Line
				}
			}
		}
	}
	v := verdicts{gone: map[scene.Origin]bool{}, come: map[scene.Origin]bool{}}
	lastLines := map[scene.Origin]int{}
	for each, count := range surplus {
		if count > 0 {
			lastLines[each.origin] = max(lastLines[each.origin], lines[each])
		}
		v.gone[each.origin], v.come[each.origin] = v.gone[each.origin] || count < 0, v.come[each.origin] || count > 0
	}
	for origin, gone := range v.gone {
		if v.come[origin] {
			origin.Line = lastLines[origin]
			causes = append(causes, v.on(origin, Added))
		} else if gone {
			causes = append(causes, v.on(origin, Removed))
		}
	}
	slices.SortFunc(causes, compareCauses)
	return causes
}

func compareCauses(a, b Cause) int {
	return cmp.Or(compareOrigins(a.Origin, b.Origin), cmp.Compare(a.Change, b.Change), cmp.Compare(b.Line, a.Line))
}
