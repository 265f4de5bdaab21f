package source

import (
	"slices"

	"navwatch/internal/base/realpath"
	"navwatch/manifest"
)

// UsesWithoutLibraries returns the listing's uses, but for each file that a glob found and that another file of the same
// source links, as a .blend links a library and a Godot scene instances another: the level shows what it wants of that file already. Files that link each
// other both stay. inputsOf gives the inputs of a file, by its index, as far as they are known.
func (l *Listing) UsesWithoutLibraries(inputsOf func(file int) []Input) []Use {
	type place struct {
		source *manifest.Source
		path   string
	}
	realPath := map[string]string{}
	resolve := func(path string) string {
		if realPath[path] == "" {
			realPath[path] = realpath.OrAsIs(path)
		}
		return realPath[path]
	}
	linkedBy := map[place][]string{}
	for _, use := range l.Uses {
		file := &l.Files[use.File]
		if !file.canLink() || !foundByGlob(use.Source, file.Name) {
			continue
		}
		inputs := inputsOf(use.File)
		if file.conversion != nil { // the program and the inputs that the manifest declares come first
			inputs = inputs[min(len(inputs), 1+len(file.conversion.declared)):]
		}
		for _, input := range inputs {
			library := place{use.Source, resolve(Need{file.Path, input}.Path())}
			linkedBy[library] = append(linkedBy[library], resolve(file.Path))
		}
	}
	if len(linkedBy) == 0 {
		return l.Uses
	}
	return slices.DeleteFunc(slices.Clone(l.Uses), func(use Use) bool {
		path := resolve(l.Files[use.File].Path)
		return slices.ContainsFunc(linkedBy[place{use.Source, path}], func(level string) bool {
			return !slices.Contains(linkedBy[place{use.Source, level}], path)
		})
	})
}

func (f *File) canLink() bool { return f.conversion != nil || f.scene != nil }
