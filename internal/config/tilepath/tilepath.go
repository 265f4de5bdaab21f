// Package tilepath names the files of an export that has one for each tile, from a path with {i} and {j} in it.
package tilepath

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// number is how a coordinate is written, so that "007" and "-0" are nobody's tile.
const number = `(?:0|-?[1-9]\d*)`

// Pattern is a path cut at its two placeholders.
type Pattern struct {
	// Folder is the last one that is the same for all tiles. Names start from it, and have forward slashes.
	Folder string

	before, between, after string
	jFirst                 bool
}

// Has reports whether a path asks for one file for each tile.
func Has(path string) bool { return strings.Contains(path, "{i}") || strings.Contains(path, "{j}") }

// Check returns what is wrong with a path as a user wrote it. The text follows the path in a sentence.
func Check(path string) error {
	if !Has(path) {
		return nil
	}
	if strings.Count(path, "{i}") > 1 || strings.Count(path, "{j}") > 1 {
		return errors.New("repeats {i} or {j}; write each once, as in tiles/{i}_{j}" + filepath.Ext(path))
	}
	_, err := Parse(path)
	return err
}

// Parse takes the last of each placeholder, since the project's own folder may have any name.
func Parse(path string) (Pattern, error) {
	path = filepath.ToSlash(filepath.Clean(path))
	i, j := strings.LastIndex(path, "{i}"), strings.LastIndex(path, "{j}")
	if i < 0 || j < 0 {
		return Pattern{}, errors.New("needs both {i} and {j} to name each tile; write them as in tiles/{i}_{j}" + filepath.Ext(path))
	}
	first, last := min(i, j), max(i, j)
	p := Pattern{between: path[first+3 : last], after: path[last+3:], jFirst: j < i}
	if strings.Trim(p.between, "0123456789") == "" {
		return Pattern{}, errors.New("would give two tiles one name; part {i} and {j}, as in {i}_{j}")
	}
	p.Folder, p.before = filepath.Split(path[:first])
	p.Folder = filepath.Clean(p.Folder)
	return p, nil
}

// Name returns that of a tile's file.
func (p Pattern) Name(tile [2]int) string {
	if p.jFirst {
		tile[0], tile[1] = tile[1], tile[0]
	}
	return p.before + strconv.Itoa(tile[0]) + p.between + strconv.Itoa(tile[1]) + p.after
}

// Index returns the name of the file that lists the tiles.
func (p Pattern) Index() string { return p.beside(".json") }

// Params returns the name of the file that holds Detour's dtNavMeshParams.
func (p Pattern) Params() string { return p.beside(".params") }

func (p Pattern) beside(extension string) string {
	return strings.ReplaceAll(p.before+"index"+p.after, "/", "_") + extension
}

// Path returns where the file of a name is.
func (p Pattern) Path(name string) string { return filepath.Join(p.Folder, filepath.FromSlash(name)) }

// expression matches the names of tiles. A name that is not UTF-8 is matched loosely.
func (p Pattern) expression() string {
	quote := func(text string) string { return regexp.QuoteMeta(string([]rune(text))) }
	return quote(p.before) + number + quote(p.between) + number + quote(p.after)
}

// Covers reports whether a clean path is that of some tile, in any letter case.
func (p Pattern) Covers(path string) bool {
	name, err := filepath.Rel(strings.ToLower(p.Folder), strings.ToLower(path))
	return err == nil && regexp.MustCompile("(?i)^"+p.expression()+"$").MatchString(filepath.ToSlash(name))
}

// Existing returns the names on disk that some tile would have. It passes over folders that cannot be read.
func (p Pattern) Existing() []string {
	names := []string{""}
	for part := range strings.SplitSeq(p.expression(), "/") {
		var deeper []string
		matcher := regexp.MustCompile("^" + part + "$")
		for _, folder := range names {
			entries, _ := os.ReadDir(p.Path(folder))
			for _, entry := range entries {
				if matcher.MatchString(entry.Name()) {
					deeper = append(deeper, strings.TrimPrefix(folder+"/"+entry.Name(), "/"))
				}
			}
		}
		names = deeper
	}
	return names
}
