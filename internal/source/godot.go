package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/realpath"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn"
	"navwatch/manifest"
)

// sceneSettings is what a manifest says about the files that a Godot scene names.
type sceneSettings struct {
	manifest *manifest.Manifest
	outputs  *outputs
	// recipe is equal for manifests with the same exports and converters.
	recipe uint64
}

func newSceneSettings(m *manifest.Manifest) *sceneSettings {
	var w wire.Writer
	for _, export := range m.Exports {
		if formatOf(export.Path).known() { // no scene can use the others
			w.Text(File{Path: export.Path}.nameFrom(m.Dir))
		}
	}
	for _, converter := range m.Converters {
		w.Text(converter.Match)
		wire.WriteList(&w, converter.Command, w.Text)
	}
	return &sceneSettings{m, outputsOf(m), xxhash.Sum64(w)}
}

// IsGodotScene reports whether a file's name is that of a Godot scene.
func IsGodotScene(name string) bool { return formatOf(name).godot }

// GodotProjectOf returns the folder of the Godot project that holds a folder, or "".
func GodotProjectOf(folder string) string {
	folder, _ = filepath.Abs(folder) // without a working folder, nothing is found
	for {
		if _, err := os.Stat(filepath.Join(folder, tscn.SettingsFile)); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
}

func (r *reading) godotDocument() (document *mesh.Document, err error) {
	if hasExportMark(r.opened.Data) { // its links came from a build, and must not go into the next
		return &mesh.Document{}, nil
	}
	document, r.memo, err = tscn.Read(r.opened, r.godotProject(), r.memo)
	if err != nil {
		return nil, err
	}
	document.Origins = make([]mesh.Origin, len(r.inputs))
	for i, input := range r.inputs { // a scene cannot instance a part of a file
		document.Origins[i] = mesh.Origin{File: input.Name, Whole: true}
	}
	slices.SortFunc(document.Origins, func(a, b mesh.Origin) int { return cmp.Compare(a.File, b.File) })
	return document, nil
}

// godotProject returns the project around the file, or else its own folder as one. Whatever is read becomes an input.
func (r *reading) godotProject() *tscn.Project {
	own, _ := filepath.Abs(r.Path) // it has been opened
	folder := filepath.Dir(own)
	root := cmp.Or(GodotProjectOf(folder), folder)
	fileAt := func(name string) File { return File{Path: filepath.Join(root, filepath.FromSlash(name))} }
	read := func(name string) ([]byte, error) {
		data, err := r.input(Input{Name: fileAt(name).nameFrom(folder)})
		if errors.Is(err, diag.Kind("source_missing")) {
			err = diag.New("source_missing", "it needs res://%s, which does not exist; restore that file", name)
		}
		return data, err
	}
	return &tscn.Project{
		Scene: File{Path: own}.nameFrom(root), Folder: os.DirFS(root), ExportMark: ExportMark, Read: read,
		IsExport: func(name string) bool {
			target := realpath.OrAsIs(fileAt(name).Path)
			return r.scene != nil && r.scene.outputs.has(filepath.Dir(target), filepath.Base(target))
		},
		Convert: func(name string) ([]byte, geom.Frame, error) {
			data, err := read(name)
			if err != nil || r.scene == nil {
				return nil, geom.YUp, err
			}
			return r.convertModel(fileAt(name), data, folder)
		},
	}
}

// NameBeside returns the [File.Name] of an input of a Godot scene, given the scene's.
func (i Input) NameBeside(scene string) string { return path.Join(path.Dir(scene), i.Name) }

// convertModel returns the model that was read last as a GLB, or nil if it has no converter. The files that this
// takes become inputs.
func (r *reading) convertModel(model File, data []byte, folder string) ([]byte, geom.Frame, error) {
	own := r.inputs[len(r.inputs)-1]
	model.Name, model.Stamp = own.NameBeside(r.Name), own.Stamp
	if model.conversion = newLister(r.scene.manifest).conversionOf(model); model.conversion == nil {
		return nil, geom.YUp, nil
	}
	inner := &reading{File: model, opened: scan.InMemory(r.opened.Pool, data)}
	glb, err := inner.converted(own.Hash)
	// The program comes first. A scene does not depend on it, so that a current project needs none.
	for _, input := range inner.inputs[min(1, len(inner.inputs)):] {
		input.Name = File{Path: Need{model.Path, input}.Path()}.nameFrom(folder)
		if !slices.Contains(r.inputs, input) {
			r.inputs = append(r.inputs, input)
		}
	}
	return glb, model.conversion.up.Frame(), needed(model.Name, err)
}

// GodotMainScene returns the main scene of the project in a folder, by a path that starts as the folder's does.
func GodotMainScene(ctx context.Context, folder string) (string, error) {
	settings := filepath.Join(folder, tscn.SettingsFile)
	r := &reading{File: File{Path: settings}, opened: scan.InMemory(parallel.NewPool(ctx, 1), nil)}
	name, err := tscn.MainScene(r.opened.Pool, r.godotProject())
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return "", problem.In(settings, problem.Line)
	}
	return filepath.Join(folder, filepath.FromSlash(name)), err
}

// GodotBakeSettings returns the settings of a listed scene's NavigationMesh, or nil if it has none.
func GodotBakeSettings(ctx context.Context, file File) (settings *tscn.BakeSettings, err error) {
	err = withFile(parallel.NewPool(ctx, 1), file, func(opened *scan.File) (err error) {
		r := &reading{File: file, opened: opened}
		settings, err = tscn.FindBakeSettings(opened, r.godotProject())
		return err
	})
	return settings, err
}

// sceneNeeds returns the paths of the files that a manifest's Godot scenes would need if it had no exports.
func sceneNeeds(m *manifest.Manifest) (paths []string) {
	withoutExports := *m
	withoutExports.Exports = nil
	listing, _ := List(&withoutExports) // a source that names no file needs none
	for _, file := range listing.Files {
		if file.scene != nil {
			content, _ := Read(parallel.NewPool(context.Background(), 1), file) // an error comes with the inputs so far
			for _, input := range content.Inputs {
				paths = append(paths, Need{file.Path, input}.Path())
			}
		}
	}
	return paths
}

// hasGeometry reports whether a file has, or may have, anything that could be part of a level.
func hasGeometry(name string) bool {
	file := File{Path: name, Name: name}
	file.Stamp, _ = filestamp.Of(name) // reading meets the same error
	content, err := Read(parallel.NewPool(context.Background(), 1), file)
	return err != nil || len(content.Instances)+len(content.Faults) > 0
}
