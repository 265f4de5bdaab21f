package manifest

import (
	"fmt"
	"slices"

	"navwatch/internal/base/spelling"
)

// synonyms gives our key for what Recast and game engines call a setting, which no spelling distance would find.
var synonyms = map[string]string{
	"cellsize": "voxel_size", "cs": "voxel_size", "cellheight": "voxel_height", "ch": "voxel_height",
	"agentheight": "height", "walkableheight": "height", "agentradius": "radius", "walkableradius": "radius",
	"maxclimb": "max_step", "agentmaxclimb": "max_step", "walkableclimb": "max_step", "stepheight": "max_step",
	"step": "max_step", "slope": "max_slope", "agentmaxslope": "max_slope", "walkableslopeangle": "max_slope",
	"edgemaxerror": "optimise_threshold", "maxsimplificationerror": "optimise_threshold",
	"minregionarea": "min_island_area", "file": "path", "doublesided": "two_sided",
	"centre": "center", "bidirectional": "two_way", "translation": "position", "location": "position",
}

// reportUnknownKeys reports every key that nothing has asked for.
func (d *document) reportUnknownKeys() {
	var kinds []*table // one for each heading
	for _, t := range d.tables {
		if !slices.ContainsFunc(kinds, func(kind *table) bool { return kind.heading == t.heading }) {
			kinds = append(kinds, t)
		}
	}
	for _, t := range d.tables {
		for key := range t.values {
			if !slices.Contains(t.known, key) {
				d.fail(t.place(key), codeUnknownKey, "unknown key %q %s; %s", key, t.where(), t.remedyFor(key, kinds))
			}
		}
	}
}

func (t *table) where() string {
	if t.heading == "" {
		return "at the top level"
	}
	return "in " + t.heading
}

// remedyFor names the nearest known key, preferring this table to the others.
func (t *table) remedyFor(key string, others []*table) string {
	home := t
	meant, distance := nearest(key, t.known)
	for _, other := range others {
		if word, d := nearest(key, other.known); d < distance {
			home, meant, distance = other, word, d
		}
	}
	where := home.where()
	if home.heading == "" {
		where += ", above the first heading"
	}
	switch {
	case meant == "":
		return "remove it, or use " + alternatives(t.known)
	case home == t:
		return fmt.Sprintf("did you mean %q?", meant)
	case meant == key:
		return "it belongs " + where
	}
	return fmt.Sprintf("did you mean %q, which belongs %s?", meant, where)
}

func (t *table) hasMisspelt(known string) bool {
	for key := range t.values {
		if meant, _ := nearest(key, []string{known}); meant != "" {
			return true
		}
	}
	return false
}

// nearest is [spelling.Nearest], and also knows the synonyms.
func nearest(key string, known []string) (meant string, distance int) {
	if synonym := synonyms[spelling.Fold(key)]; slices.Contains(known, synonym) {
		return synonym, 0
	}
	return spelling.Nearest(key, known)
}
