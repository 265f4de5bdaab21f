package tscn

import (
	"cmp"
	"strings"

	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/resource"
)

// moves follows the nodes that were renamed or moved in their own scene after another scene that names them was saved.
// Since version 4.6, Godot finds those by their IDs.
type moves struct {
	// paths holds where the file's entries are now, by the path that it gives them, and ofEntries the same by ID.
	paths     map[string]string
	ofEntries map[float64]string
	// under holds for an instance's path those of the nodes under it, by ID.
	under map[string]map[float64]string
}

// followed returns an entry with the parent and name that it has now.
func (b *builder) followed(entry resource.Node) *resource.Node {
	written := entry.Path()
	entry.Parent = cmp.Or(b.paths[entry.Parent], entry.Parent)
	if len(entry.ParentIDs) > 0 && entry.Parent != "" && b.openAt(entry.Parent).lost {
		path := "."
		for _, id := range entry.ParentIDs {
			if path != "" {
				path = b.pathByID(path, id)
			}
		}
		entry.Parent = cmp.Or(path, entry.Parent)
	}
	isOverride := entry.Instance == nil && entry.Class == "" && entry.Parent != ""
	if isOverride && entry.ID != 0 && b.child(entry.Parent, entry.Name).lost {
		instance := entry.Parent
		for instance != "." && !b.openAt(instance).isInstance {
			instance, _ = splitPath(instance)
		}
		if path := b.pathByID(instance, entry.ID); path != "" {
			entry.Parent, entry.Name = splitPath(path)
		}
	}
	if entry.Path() != written {
		b.paths[written] = entry.Path()
	}
	if entry.ID != 0 && !isOverride && entry.Parent != "" {
		b.ofEntries[entry.ID] = entry.Path()
	}
	return &entry
}

func splitPath(path string) (parent, name string) {
	if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
		return path[:slash], path[slash+1:]
	}
	return ".", path
}

// pathByID returns the path of the nearest node with an ID under an instance or the root, or "".
func (b *builder) pathByID(instance string, id float64) string {
	if path := b.ofEntries[id]; instance == "." && path != "" {
		return path
	}
	if b.under[instance] == nil {
		type step struct {
			*node
			path string
		}
		paths := map[float64]string{}
		for queue := []step{{b.openAt(instance), instance}}; len(queue) > 0 && b.fatal == nil; queue = queue[1:] {
			for _, child := range queue[0].children {
				path := resource.ChildPath(queue[0].path, child.name)
				paths[child.id], queue = cmp.Or(paths[child.id], path), append(queue, step{child, path})
			}
			if b.copies += int64(len(queue[0].children)); b.copies > mesh.MaxInstances {
				b.fail(tooManyNodes())
			}
		}
		delete(paths, 0)
		b.under[instance] = paths
	}
	return b.under[instance][id]
}
