package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/realpath"
	"navwatch/internal/config/storepath"
)

// FileName is the name under which [Find] looks for a manifest.
const FileName = storepath.UsualManifest

// Find returns the path of the manifest in dir, or else in the nearest folder above it that has one. It refuses
// a manifest above dir that another user owns, since a manifest names programs to run and files to write.
func Find(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if path := filepath.Join(dir, FileName); present(path) {
		return path, nil
	}
	for folder := start; folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		path := filepath.Join(folder, FileName)
		if !present(path) {
			continue
		}
		if belongsToAnother(path) {
			return "", diag.New("manifest_untrusted", "this manifest in a parent folder belongs to another user, and a manifest "+
				"can run programs; if you trust it, name it with -m or work in its folder").In(path, 0)
		}
		return path, nil
	}
	return "", diag.New(codeNoManifest,
		"no %s in %s or a folder above it; run \"navwatch init\" to write one, or name one with -m", FileName, start)
}

// present counts a broken link too: skipping it would silently build some other project further up.
func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Load reads and checks the manifest at path. It opens none of the sources.
//
// The error joins a *[Diagnostic] for every mistake, in line order. Only an error of TOML syntax is reported alone,
// since what follows it has no certain meaning.
func Load(path string) (*Manifest, error) { return LoadAs(path, path) }

// LoadAs is [Load] with another spelling of the path for messages, such as the relative path that a user gave.
func LoadAs(path, shown string) (*Manifest, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(shown, err)
	}
	return parseAt(data, path, shown)
}

// Parse is [Load] for a text that need not have been saved at the path yet.
func Parse(data []byte, path string) (*Manifest, error) { return parseAt(data, path, path) }

func parseAt(data []byte, path, shown string) (*Manifest, error) {
	dir, err := realpath.Of(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return parse(data, shown, dir)
}

func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return diag.New(codeNoManifest, "no such manifest; check the path, or run \"navwatch init\" to write one").In(path, 0)
	}
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		return diag.New(codeNoManifest, "this is a folder; name the manifest itself, such as %s",
			filepath.Join(path, FileName)).In(path, 0)
	}
	return diag.New(codeNoManifest, "cannot read the manifest: %v; check the path and its permissions", diag.Cause(err)).In(path, 0)
}

func parse(data []byte, path, dir string) (*Manifest, error) {
	doc, err := parseDocument(data, path)
	if err != nil {
		return nil, err
	}
	m := readManifest(doc.open("", "", doc.values), dir)
	doc.reportUnknownKeys()
	if err := doc.err(); err != nil {
		return nil, err
	}
	m.Path, m.Warnings = path, doc.warnings
	return m, nil
}
