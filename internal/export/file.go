package export

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// InputGuard returns a function that refuses a path that is, under any name, one of some stores or an input of the
// project. The manifest may be nil.
func InputGuard(m *manifest.Manifest, stores ...string) func(path string) error {
	isSource := source.IsSourceFunc(m)
	return func(path string) error {
		info, err := os.Stat(path)
		if err != nil {
			return nil
		}
		is := func(input string) bool {
			other, err := os.Stat(input)
			return err == nil && os.SameFile(info, other)
		}
		var role string
		switch {
		case slices.ContainsFunc(stores, is) || m != nil && is(m.Store):
			role = "the store"
		case m != nil && is(m.Place()):
			role = "the manifest"
		case m != nil && isSource(path):
			role = fmt.Sprintf("a source of the level (a source names %q, or its glob matches it and navwatch did not write it)", info.Name())
		default:
			return nil
		}
		return diag.New("output_is_input", "this is %s, and the export would overwrite it; choose another file", role).In(path, 0)
	}
}

// guardScene refuses to replace a Godot scene that navwatch did not write, since it is most likely a part of the game.
// The whole file is searched: Godot's editor drops the comment at its start, and keeps only the root's metadata.
func guardScene(path string) error {
	if isMarked(path) {
		return nil
	}
	if text, err := os.ReadFile(path); err != nil || len(text) == 0 || bytes.Contains(text, []byte(source.ExportMark)) {
		return nil //nolint:nilerr // writing reports a path that cannot be used
	}
	return diag.New("output_is_input", "this is a scene that navwatch did not write, and the export would overwrite it; "+
		"choose another file, or delete this one").In(path, 0)
}

// unwritable explains an error of the file system, and returns any other as it is. The path "" is the error's own.
func unwritable(path string, err error) error {
	cause, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	return diag.CannotWrite("file", cmp.Or(path, cause.Path), cause)
}

// countingWriter counts what is written, and stops writing when its context ends.
type countingWriter struct {
	ctx   context.Context
	to    io.Writer
	bytes *int64
}

func (c *countingWriter) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	*c.bytes += int64(len(data))
	return c.to.Write(data)
}
