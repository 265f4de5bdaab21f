package tscn

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn/resource"
)

// SettingsFile marks the folder of a project.
const SettingsFile = "project.godot"

const scheme, importSuffix = "res://", ".import"

// Project gives a reader the files of a Godot project, by paths with forward slashes that start from its folder. It
// serves one goroutine.
type Project struct {
	// Scene is the path of the scene that is read.
	Scene string
	// Read returns a file's bytes, and notes that the scene depends on it. For a missing file the code is "source_missing".
	Read func(path string) ([]byte, error)
	// Convert is Read for a model that a converter turns into a GLB in some frame. It returns nil if there is no converter.
	Convert func(path string) ([]byte, geom.Frame, error)
	// IsExport reports whether a build writes the file, which need not exist yet.
	IsExport func(path string) bool
	// ExportMark stands near the start of any other file that navwatch has written.
	ExportMark string
	// Folder is searched for files that have moved.
	Folder fs.FS
}

// within says in which of the project's files an error lies.
func within(name string, err error) error {
	problem, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || problem.Code == "source_changed" {
		return err
	}
	place := scheme + name
	if problem.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, problem.Line)
	}
	return diag.New(problem.Code, "%s: %s", place, problem.Message)
}

// version is a file with certain bytes.
type version struct {
	name string
	hash uint64
}

// parse returns what a parser makes of a file's bytes.
func parse[T any](r *reader, name string, data []byte, parser func(*scan.File) (T, error)) (T, error) {
	const bytesPerByte = 4
	r.memo.Bytes += bytesPerByte * int64(len(data))
	return memoized(r, version{name, xxhash.Sum64(data)}, func() (T, error) {
		r.memo.Parsed++
		return parser(scan.InMemory(r.pool, data))
	})
}

func (r *reader) read(name string) ([]byte, error) {
	type key string
	return once(r, key(name), func() ([]byte, error) { return r.project.Read(name) })
}

func isMissing(err error) bool { return errors.Is(err, diag.Kind("source_missing")) }

// isNative reports whether Godot reads a file as it is, without importing it.
func isNative(name string) bool {
	return slices.Contains([]string{".tscn", ".scn", ".tres", ".res", ".mesh", ".meshlib", ".shape", ".multimesh"}, extensionOf(name))
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

// native returns a scene or a resource.
func (r *reader) native(name string) (*resource.File, error) {
	type key string
	return once(r, key(name), func() (*resource.File, error) {
		data, err := r.read(name)
		if err != nil {
			return nil, err
		}
		file, err := r.parseNative(name, data)
		return file, within(name, err)
	})
}

func (r *reader) parseNative(name string, data []byte) (*resource.File, error) {
	return parse(r, name, data, func(file *scan.File) (*resource.File, error) {
		parsed, err := resource.Parse(file)
		if err != nil {
			return nil, err
		}
		for _, external := range parsed.Externals {
			rest, fromRoot := strings.CutPrefix(external.Path, scheme)
			switch id := resource.ParseUID(external.Path); {
			case id != 0:
				external.UID, external.Path = id, ""
			case fromRoot:
				external.Path = path.Clean(rest)
			case rest != "":
				external.Path = path.Join(path.Dir(name), rest)
			}
		}
		return parsed, nil
	})
}

// settings returns the sections of a file such as an .import file, or none if it is missing.
func (r *reader) settings(name string) (map[string]resource.Properties, error) {
	type key string
	return once(r, key(name), func() (map[string]resource.Properties, error) {
		data, err := r.read(name)
		if isMissing(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		sections, err := parse(r, name, data, resource.ParseSettings)
		return sections, within(name, err)
	})
}

// locate returns the path of the file that a reference means. As in Godot, a UID that some file has wins over the path.
func (r *reader) locate(external *resource.External) (string, error) {
	return once(r, external, func() (string, error) {
		if name := external.Path; name != "" && (external.UID == 0 || r.project.IsExport(name) || r.uidAt(name) == external.UID) {
			return name, nil
		}
		name := r.pathsByUID()[external.UID]
		if name == "" {
			name, r.memo.LacksUID = external.Path, true
		}
		if name == "" {
			return "", diag.New("source_missing", "no file of the project has the uid that it refers to; restore that file")
		}
		return name, nil
	})
}

func (r *reader) uidAt(name string) resource.UID {
	if !isNative(name) {
		name += importSuffix
	}
	data, _ := r.read(name) // whoever loads the file meets and reports any error
	return resource.UIDOf(scan.InMemory(r.pool, data))
}

// pathsByUID searches the folders that Godot does. Its own index is no use, since that is rarely in version control.
func (r *reader) pathsByUID() map[resource.UID]string {
	type key struct{}
	paths, _ := once(r, key{}, func() (map[resource.UID]string, error) {
		paths := map[resource.UID]string{}
		return paths, fs.WalkDir(r.project.Folder, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == ".":
			case entry.IsDir() && (entry.Name()[0] == '.' || r.exists(name+"/.gdignore") || r.exists(name+"/"+SettingsFile)):
				return fs.SkipDir
			case entry.Type().IsRegular() && (isNative(name) || strings.HasSuffix(name, importSuffix)):
				target := strings.TrimSuffix(name, importSuffix)
				if id := r.peekUID(name); paths[id] == "" && r.exists(target) {
					paths[id] = target
				}
			}
			return r.pool.Err()
		})
	})
	delete(paths, 0)
	return paths
}

func (r *reader) exists(name string) bool {
	_, err := fs.Stat(r.project.Folder, name)
	return err == nil
}

// peekUID returns a file's UID without making the scene depend on that file.
func (r *reader) peekUID(name string) resource.UID {
	file, err := r.project.Folder.Open(name)
	if err != nil {
		return 0
	}
	defer file.Close()
	info, err := file.Stat()
	data, ok := file.(io.ReaderAt)
	if err != nil || !ok {
		return 0
	}
	return resource.UIDOf(&scan.File{Pool: r.pool, Data: data, Size: info.Size()})
}

// isExport reports whether navwatch writes a file, or has written it. One that a build writes is never opened, so that
// writing it starts no other build.
func (r *reader) isExport(name string) bool {
	const headBytes = 256
	if r.project.IsExport(name) {
		return true
	}
	if !isNative(name) && extensionOf(name) != ".glb" && extensionOf(name) != ".obj" {
		return false
	}
	data, _ := r.read(name) // whoever loads the file meets and reports any error
	return bytes.Contains(data[:min(len(data), headBytes)], []byte(r.project.ExportMark))
}

// isResavedExport recognizes an export by its root's metadata, since Godot drops the mark at the start when it saves one.
func (r *reader) isResavedExport(file *resource.File) bool {
	return len(file.Nodes) > 0 && file.Nodes[0].Properties[metadataPrefix+"generator"] == r.project.ExportMark
}

// load returns the resource that a value is or refers to, or nil for null and for an export.
func (r *reader) load(value any) (*resource.Resource, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case *resource.Resource:
		return value, nil
	case *resource.External:
		name, err := r.locate(value)
		if err != nil || r.isExport(name) {
			return nil, err
		}
		if !isNative(name) {
			return r.importedMesh(name)
		}
		file, err := r.native(name)
		if err != nil {
			return nil, err
		} else if file.Main == nil {
			return nil, invalid("%s is a scene, where a resource should be", scheme+name)
		}
		return file.Main, nil
	}
	return nil, invalid("it has a plain value where a resource should be")
}
