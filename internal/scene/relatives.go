package scene

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// splitCopyNumber separates the ending, such as ".001", that Blender gives to the name of a copy.
func splitCopyNumber(name string) (original, ending string) {
	const leastDigits = 3
	dot := strings.LastIndexByte(name, '.')
	if digits := name[dot+1:]; dot <= 0 || len(digits) < leastDigits || strings.Trim(digits, "0123456789") != "" {
		return name, ""
	}
	return name[:dot], name[dot:]
}

// relatives finds objects by name, starting from another object: among its descendants, then among its parent's, and
// so on. That gives each copy of a prefab its own.
type relatives struct {
	// byName holds the objects by their names without a copy number. Those of a name that several have go into families
	// when it is first asked for.
	byName   map[string][]*point
	filed    map[string]bool
	families map[family][]relative
}

// family is the objects of one name under one ancestor. Unless the name is exact, it covers copies too.
type family struct {
	ancestor identity
	name     string
	exact    bool
}

// identity is equal for the nodes of one object. The zero value is the root of the file.
type identity struct {
	id   int
	node *mesh.Node
}

func identityOf(n *mesh.Node) identity {
	if n != nil && n.ID > 0 {
		return identity{id: n.ID}
	}
	return identity{node: n}
}

type relative struct {
	*point
	// depth counts the generations from the family's ancestor.
	depth int
}

// point is an object at its position in the file's frame.
type point struct {
	*mesh.Node
	at geom.Vec
	// err says what is wrong with the position.
	err error
}

func newRelatives(points []point) *relatives {
	r := &relatives{make(map[string][]*point, len(points)), map[string]bool{}, map[family][]relative{}}
	for i := range points {
		original, _ := splitCopyNumber(points[i].Name)
		r.byName[original] = append(r.byName[original], &points[i])
	}
	return r
}

// file puts the objects of one name, and their copies, into the families of all their ancestors.
func (r *relatives) file(original string) {
	families := map[family][]relative{}
	for _, p := range r.byName[original] {
		for n, depth := p.Node, 0; ; n, depth = n.Parent, depth+1 {
			for _, f := range [2]family{{identityOf(n), p.Name, true}, {identityOf(n), original, false}} {
				families[f] = append(families[f], relative{p, depth})
			}
			if n == nil {
				break
			}
		}
	}
	for f, members := range families {
		slices.SortStableFunc(members, compareRelatives)
		r.families[f] = members
	}
	r.filed[original] = true
}

// sweep is the unit vector along which relatives are sorted. It is askew, since copies often stand in a row along an axis.
var sweep = geom.Vec{0.64, 0.48, 0.6}

func compareRelatives(a, b relative) int {
	return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.at.Dot(sweep), b.at.Dot(sweep)))
}

// nearest returns the nearest relative of a name, or nil. Among equally near ones it prefers the one that has the same
// copy number as the object, and then the closest in space.
func (r *relatives) nearest(from *point, name string) *point {
	original, numbered := splitCopyNumber(name)
	if all := r.byName[original]; len(all) == 1 && all[0].Name == name && identityOf(all[0].Node) != identityOf(from.Node) {
		return all[0]
	}
	if !r.filed[original] {
		r.file(original)
	}
	_, ending := splitCopyNumber(from.Name)
	for n := from.Node; ; n = n.Parent {
		found := closest(r.families[family{identityOf(n), name, numbered != ""}], from)
		if found.point != nil {
			if twin := closest(r.families[family{identityOf(n), name + ending, true}], from); twin.point != nil && twin.depth == found.depth {
				return twin.point
			}
			return found.point
		}
		if n == nil {
			return nil
		}
	}
}

// closest returns, of the sorted members at the least depth, the closest to an object, but never that object itself.
func closest(members []relative, from *point) (best relative) {
	isOther := func(r relative) bool { return identityOf(r.Node) != identityOf(from.Node) }
	first := slices.IndexFunc(members, isOther)
	if first < 0 {
		return best
	}
	best, least := members[first], math.Inf(1)
	middle, _ := slices.BinarySearchFunc(members, relative{from, best.depth}, compareRelatives)
	for _, side := range [2]struct{ start, step int }{{middle, 1}, {middle - 1, -1}} {
		for i := side.start; i >= 0 && i < len(members) && members[i].depth == best.depth; i += side.step {
			offset := members[i].at.Sub(from.at)
			if math.Abs(offset.Dot(sweep)) >= least {
				break
			}
			if distance := offset.Length(); distance < least && isOther(members[i]) {
				best, least = members[i], distance
			}
		}
	}
	return best
}
