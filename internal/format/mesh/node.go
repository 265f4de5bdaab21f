package mesh

import (
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
)

// Node is what a file says of one of its objects: an instance, an empty, a link, or a group above them.
type Node struct {
	// Name is empty if the file gives none, and need not be unique.
	Name string
	// Path leads to it from the root, in formats where that tells apart the objects of one name. Whatever is named after
	// the object is then named after its path.
	Path string
	// Class is its entity's class, in formats that have them.
	Class string
	// Parent is the nearest group or object above it, or nil. Its children share it.
	Parent *Node
	// ID, if above 0, is equal for all nodes that stand for one object: the brushes of an entity, or an instance and
	// the Parent of its children.
	ID int
	// Line is where it stands in a text file, or 0.
	Line int
	// Properties are its own, without those of its parents. Of two with one key, the later counts.
	Properties []Property
	// Hidden is set if the editor does not show it. Children do not inherit that: the reader sets it on each.
	Hidden bool
	// Groups are the names of the sets that it or a parent has been put in, as in Godot.
	Groups []string
	// Layers has a bit for each collision layer that it is on. It is 0 for anything but a collider.
	Layers uint32
	// Intangible marks a trigger, which can take part only as a volume.
	Intangible bool
	// AbsentFrom holds the game modes in which the game removes it. The reader sets that on each child too.
	AbsentFrom GameModes
}

// GameModes is a set of the ways to play a level.
type GameModes uint8

// The game modes. The three skills are those of a single player.
const (
	Easy GameModes = 1 << iota
	Normal
	Hard
	Deathmatch
	AllGameModes = Easy | Normal | Hard | Deathmatch
)

// Property is a setting that a designer has put on an object. Readers pass on those whose key [IsProperty], as
// written, and package scene checks them.
type Property struct {
	// Value is text: a number in decimal, "true" or "false", or a list with commas between its items.
	Key, Value string
}

// PropertyKeys are the keys that navwatch knows.
var PropertyKeys = []string{
	"nav_role", "nav_area", "nav_solid", "nav_max_slope", "nav_two_sided",
	"nav_marker", "nav_link", "nav_two_way", "nav_cost", "nav_agents",
}

var withoutPunctuation = strings.NewReplacer("_", "", "-", "", ".", "", " ", "").Replace

// IsProperty reports whether a key is meant for navwatch, even if it is mistyped: it has the prefix, or is a known key
// with other punctuation, such as "nav-link" or "navMarker".
func IsProperty(key string) bool {
	key = strings.ToLower(strings.TrimSpace(key))
	return strings.HasPrefix(key, "nav_") || strings.HasPrefix(key, "nav") &&
		slices.ContainsFunc(PropertyKeys, func(known string) bool { return withoutPunctuation(known) == withoutPunctuation(key) })
}

// Empty is a named position without geometry: a point entity, or an empty node. A source's marker patterns match its
// class, or its name if it has no class. A link finds it by its name.
type Empty struct {
	Node
	At geom.Vec
	// Err says what is wrong with its position. It matters only if the empty is asked for.
	Err error
}

// Fault is an object that could not be read. That is an error unless the object would take no part.
type Fault struct {
	Node
	Problem diag.Diagnostic
}

// Link is an off-mesh link that a format's own conventions make, such as a lift. Its node's properties override its
// settings, and a rule that ignores its node removes it.
type Link struct {
	Node
	// Kind is a word such as "lift", or empty for a plain link.
	Kind     string
	From, To geom.Vec
	TwoWay   bool
	// Cost is the whole cost of taking it, as a length in the file's units, if HasCost is set.
	Cost    float64
	HasCost bool
}
