package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// commonFiles returns the manual, the licence and the shells' completions.
func commonFiles() (files []file, err error) {
	for _, root := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "docs"} {
		if err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return err
			}
			content, err := os.ReadFile(path)
			files = append(files, file{filepath.ToSlash(path), content, 0o644})
			return err
		}); err != nil {
			return nil, err
		}
	}
	for _, shell := range [][2]string{{"bash", "navwatch.bash"}, {"zsh", "_navwatch"}, {"fish", "navwatch.fish"}, {"powershell", "navwatch.ps1"}} {
		script, err := output([]string{"CGO_ENABLED=0"}, "go", "run", "-trimpath", program, "completion", shell[0])
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + shell[1], script, 0o644})
	}
	return files, nil
}

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// thirdPartyLicenses gathers the licences of the modules in a target's binary, which ask to be passed on with it. Go's own
// licence is the same as that of the golang.org/x modules.
func thirdPartyLicenses(env []string) (file, error) {
	listed, err := output(env, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", program)
	if err != nil {
		return file{}, err
	}
	modules := slices.Compact(slices.Sorted(strings.Lines(string(listed))))
	var text []byte
	for _, line := range modules {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		paths, err := licensesIn(module, folder)
		if err != nil {
			return file{}, err
		}
		for _, path := range paths {
			license, err := os.ReadFile(path)
			if err != nil {
				return file{}, err
			}
			text = fmt.Appendf(text, "==== %s ====\n\n%s\n\n", module, bytes.TrimSpace(license))
		}
	}
	return file{"THIRD_PARTY_LICENSES", text, 0o644}, nil
}

func licensesIn(module, folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if licenseName.MatchString(entry.Name()) && !entry.IsDir() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s has no licence file in %s", module, folder)
	}
	if module == "golang.org/x/image" { // the pictures' typeface has a licence of its own
		paths = append(paths, filepath.Join(folder, "font", "gofont", "ttfs", "README"))
	}
	return paths, err
}
