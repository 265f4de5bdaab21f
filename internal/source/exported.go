package source

import (
	"bytes"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"sync"

	"navwatch/internal/base/filestamp"
	"navwatch/manifest"
)

// ExportMark stands near the start of each file that navwatch exports in a format that it also reads. A glob passes
// over such a file, or a navmesh would become a floor of the next build.
const ExportMark = "Exported by navwatch"

func hasExportMark(file io.ReaderAt) bool {
	var head [256]byte
	n, _ := file.ReadAt(head[:], 0) // the format's reader meets and reports any error
	return bytes.Contains(head[:n], []byte(ExportMark))
}

func isExport(file string) bool {
	opened, err := filestamp.Open(file)
	if err != nil {
		return false
	}
	defer opened.Close()
	return hasExportMark(opened)
}

// WouldOverwrite reports whether a file exists that navwatch did not export.
func WouldOverwrite(file string) bool {
	_, err := os.Lstat(file)
	return err == nil && !isExport(file)
}

// unreadableExport matches the exports that navwatch cannot read, and the indexes of those with a file for each tile.
var unreadableExport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\.(navmesh|tres|db|navmesh\.params|(navmesh|tres|obj|glb)\.json)$`)
})

// LooksLikeGlob reports whether a source's path may be a glob.
func LooksLikeGlob(source *manifest.Source) bool { return hasWildcard(source.Path) }

// foundByGlob reports whether a source, which lists a file of this name, did not ask for it outright.
func foundByGlob(source *manifest.Source, name string) bool {
	return LooksLikeGlob(source) && path.Clean(source.Path) != name
}

// SkippedBy reports whether the file is an export that a source's glob matches.
func (c *Content) SkippedBy(source *manifest.Source) bool {
	return c.exported && foundByGlob(source, c.Name)
}

// IsSourceFunc returns a function that reports whether a file, under any name, is part of the level, or would be if it
// were not among the manifest's exports. Writing to it would then destroy someone's work. The sources are listed once,
// when first needed.
func IsSourceFunc(m *manifest.Manifest) func(file string) bool {
	type use struct {
		path   string
		byGlob bool
	}
	bySize := sync.OnceValue(func() map[int64][]use {
		withoutExports := *m
		withoutExports.Exports = nil
		l, uses := newLister(&withoutExports), map[int64][]use{}
		for i := range m.Sources {
			files, _ := l.source(&m.Sources[i]) // a source that names no file has none to lose
			for _, listed := range files {
				uses[listed.Stamp.Size] = append(uses[listed.Stamp.Size], use{listed.Path, foundByGlob(&m.Sources[i], listed.Name)})
			}
		}
		return uses
	})
	needs := sync.OnceValue(func() []string { return sceneNeeds(m) })
	return func(file string) bool {
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() {
			return false
		}
		exported := isExport(file)
		if !exported && slices.ContainsFunc(needs(), func(need string) bool { return isSameFile(info, need) }) {
			return !IsGodotScene(file) || hasGeometry(file) // Godot drops the mark when it saves an export
		}
		return slices.ContainsFunc(bySize()[info.Size()], func(u use) bool {
			return (!exported || !u.byGlob) && isSameFile(info, u.path)
		})
	}
}

func isSameFile(info os.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}
