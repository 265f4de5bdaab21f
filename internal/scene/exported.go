package scene

import (
	"bytes"
	"io"
	"os"
	"path"
	"strings"

	"navwatch/internal/stamp"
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

func looksLikeGlob(source *manifest.Source) bool { return strings.ContainsAny(source.Path, "*?[{") }

// foundByGlob reports whether a source, which lists a file of this name, did not ask for it outright.
func foundByGlob(source *manifest.Source, name string) bool {
	return looksLikeGlob(source) && path.Clean(source.Path) != name
}

// IsSource reports whether a file, under any name, is part of the level, or would be if it were not among the
// manifest's exports. Writing to it would then destroy someone's work.
func IsSource(m *manifest.Manifest, file string) bool {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	exported := false
	if opened, err := stamp.Open(file); err == nil {
		exported = hasExportMark(opened)
		_ = opened.Close() // nothing was written
	}
	withoutExports := *m
	withoutExports.Exports = nil
	l := newLister(&withoutExports)
	for i := range m.Sources {
		source := &m.Sources[i]
		files, _ := l.source(source) // a source that names no file has none to lose
		for _, listed := range files {
			if listed.Stamp.Size != info.Size() || exported && foundByGlob(source, listed.Name) {
				continue
			}
			if other, err := os.Stat(listed.Path); err == nil && os.SameFile(info, other) {
				return true
			}
		}
	}
	return false
}
