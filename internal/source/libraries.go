package source

import (
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/realpath"
	"navwatch/internal/format/mesh"
	"navwatch/manifest"
)

// UsesWithoutLibraries returns the listing's uses, but for libraries: files that a glob found, and whose objects another
// file of that glob places, as a .blend links a kit and a Godot scene instances another. Files that place each other's
// objects all stay. There is a warning for each library with an object that no file places, since that may be a part of
// the level. originsOf gives a file's origins, by its index, as far as they are known.
func (l *Listing) UsesWithoutLibraries(originsOf func(file int) []mesh.Origin) (uses []Use, warnings []diag.Diagnostic) {
	g := l.linkFiles(originsOf)
	libraries := g.libraries()
	if len(libraries) == 0 {
		return l.Uses, nil
	}
	uses = slices.DeleteFunc(slices.Clone(l.Uses), func(use Use) bool { _, is := libraries[use]; return is })
	placed := g.placedBy(uses)
	for _, use := range l.Uses {
		level, isLibrary := libraries[use]
		if !isLibrary || placed.files[use.File] {
			continue
		}
		if name, found := placed.firstMissing(use.File, originsOf(use.File)); found {
			warning := diag.New("library_skipped", "the glob skips this file as a library of %s, so this object may be left out; "+
				"give the file its own [[source]] if it is part of the level, or else narrow the glob", l.Files[level.File].Name)
			warning.Object = name
			warnings = append(warnings, *warning.In(l.Files[use.File].Name, 0))
		}
	}
	return uses, warnings
}

// linkGraph says which uses place objects of which other uses of the same glob.
type linkGraph struct {
	// linking has the keys of links, in the listing's order.
	linking []Use
	links   map[Use][]link
}

type link struct {
	to Use
	mesh.Origin
}

func (l *Listing) linkFiles(originsOf func(file int) []mesh.Origin) linkGraph {
	g := linkGraph{links: map[Use][]link{}}
	realPaths := map[string]string{} // many files link the same few
	byRealPath := map[*manifest.Source]map[string]Use{}
	for _, use := range l.Uses {
		file := &l.Files[use.File]
		for _, origin := range originsOf(use.File) {
			if origin.File == "" || !foundByGlob(use.Source, file.Name) {
				continue
			}
			if byRealPath[use.Source] == nil {
				byRealPath[use.Source] = l.usesByRealPath(use.Source)
			}
			path := Need{file.Path, Input{Name: origin.File}}.Path()
			if realPaths[path] == "" {
				realPaths[path] = realpath.OrAsIs(path)
			}
			if to, matched := byRealPath[use.Source][realPaths[path]]; matched {
				g.links[use] = append(g.links[use], link{to, origin})
			}
		}
		if g.links[use] != nil {
			g.linking = append(g.linking, use)
		}
	}
	return g
}

func (l *Listing) usesByRealPath(source *manifest.Source) map[string]Use {
	uses := map[string]Use{}
	for _, use := range l.Uses {
		if use.Source == source {
			uses[realpath.OrAsIs(l.Files[use.File].Path)] = use
		}
	}
	return uses
}

// libraries leads from each library to the first use that links it, directly or not, and that it does not link in turn.
func (g linkGraph) libraries() map[Use]Use {
	reached := map[Use]map[Use]bool{}
	for _, use := range g.linking {
		reached[use] = map[Use]bool{}
		g.follow(use, reached[use])
	}
	libraries := map[Use]Use{}
	for _, use := range slices.Backward(g.linking) {
		for other := range reached[use] {
			if !reached[other][use] {
				libraries[other] = use
			}
		}
	}
	return libraries
}

func (g linkGraph) follow(from Use, reached map[Use]bool) {
	for _, link := range g.links[from] {
		if !reached[link.to] {
			reached[link.to] = true
			g.follow(link.to, reached)
		}
	}
}

// placedObjects holds the files that are placed whole, and the objects of others, by index into the listing's files.
type placedObjects struct {
	files   map[int]bool
	objects map[objectInFile]bool
}

type objectInFile struct {
	file int
	name string
}

func (g linkGraph) placedBy(uses []Use) placedObjects {
	placed := placedObjects{map[int]bool{}, map[objectInFile]bool{}}
	for _, use := range uses {
		placed.files[use.File] = true
		for _, link := range g.links[use] {
			placed.files[link.to.File] = placed.files[link.to.File] || link.Whole
			for _, name := range link.Objects {
				placed.objects[objectInFile{link.to.File, name}] = true
			}
		}
	}
	return placed
}

// firstMissing finds one of a file's own objects that is not placed.
func (p placedObjects) firstMissing(file int, origins []mesh.Origin) (name string, found bool) {
	for _, origin := range origins {
		for _, name := range origin.Objects {
			if origin.File == "" && !p.objects[objectInFile{file, name}] {
				return name, true
			}
		}
	}
	return "", false
}
