package manifest

// Marker is one [[marker]]: a position that must be on the navmesh.
type Marker struct {
	Line     int
	Name     string
	Position [3]float64
}

func readMarkers(root *table) []Marker {
	return readEach(root, "marker", func(t *table) Marker {
		t.require("name", `"spawn"`)
		t.require("position", "[1, 0, 1]")
		return Marker{t.place(""), t.text("name", ""), t.vector("position", uniform(0))}
	})
}

func readPatterns(t *table, key string) []string { return t.texts(key, `["spawn*"]`) }
