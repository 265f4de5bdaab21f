package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

var repository = os.DirFS("../..")

// readFiles returns the text of the repository's files that match a glob, by path.
func readFiles(t *testing.T, glob string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := doublestar.GlobWalk(repository, glob, func(name string, _ fs.DirEntry) error {
		data, err := fs.ReadFile(repository, name)
		files[name] = strings.ReplaceAll(string(data), "\r\n", "\n")
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("%s matches %d files: %v", glob, len(files), err)
	}
	return files
}

// productSource returns the product's Go files, without tests, as one text.
func productSource(t *testing.T) string {
	var source strings.Builder
	for name, text := range readFiles(t, "{build,cmd,crowd,internal,manifest,navmesh,store,tiling,voxelize}/**/*.go") {
		if !strings.HasSuffix(name, "_test.go") {
			source.WriteString(text)
		}
	}
	return source.String()
}

// captures returns the first group of each match.
func captures(pattern *regexp.Regexp, text string) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

var (
	// spelledErrorCode matches the ways in which the source gives an error, a warning or a reason its code.
	spelledErrorCode = regexp.MustCompile(`(?:(?:diag\.New|return New|newError|addProblem|\.errorf|[fF]ault|\.fail|Warnings)\(|\bCode: +|\b(?:code\w+|\w+Code|diag\.Kind) += )"(\w*[a-z])"`)
	// spelledResultCode matches the causes of explain and the changes of diff, which are answers and not errors.
	spelledResultCode = regexp.MustCompile(`\b\w+ +(?:Cause|Change) += "(\w*[a-z])"`)
	// composedCodes are put together at run time, so the source does not spell them out.
	composedCodes = []string{
		"converter_timeout", "object_added", "object_changed", "object_removed",
		"obj_not_finite", "obj_number", "ply_not_finite", "ply_number", "stl_number",
	}
)

func TestTheErrorIndexMatchesTheSource(t *testing.T) {
	const page = "docs/reference/errors.md"
	firstCells := captures(regexp.MustCompile("(?m)^\\| (`.*?) \\|"), readFiles(t, page)[page])
	indexed := captures(regexp.MustCompile("`(\\w+)`"), strings.Join(firstCells, " "))
	source := productSource(t)
	for _, code := range append(captures(spelledErrorCode, source), composedCodes...) {
		if !slices.Contains(indexed, code) {
			t.Errorf("%s has no row for the code %q", page, code)
		}
	}
	for _, code := range indexed {
		if !strings.Contains(source, `"`+code+`"`) && !slices.Contains(composedCodes, code) {
			t.Errorf("%s lists the code %q, which is not in the source", page, code)
		}
	}
}

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the anchors that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, title := range captures(heading, codeBlock.ReplaceAllString(page, "")) {
		words := punctuation.ReplaceAllString(strings.ToLower(title), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestEveryLinkInTheManualResolves(t *testing.T) {
	pages := readFiles(t, "{*,*/README,docs/**/*}.md")
	for name, page := range pages {
		for _, link := range captures(linkTarget, codeBlock.ReplaceAllString(page, "")) {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, hasAnchor := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s: %v", name, link, err)
			} else if hasAnchor && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", name, link, target)
			}
		}
	}
}
