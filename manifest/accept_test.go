package manifest

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestEveryWarningInTheErrorIndexCanBeAccepted(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/errors.md")
	if err != nil {
		t.Fatal(err)
	}
	var indexed []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?` \\| Warning\\.|`(?:marker_off_mesh|route_\\w+)` )").FindAll(page, -1) {
		for _, code := range regexp.MustCompile("`(\\w+)`").FindAllSubmatch(row, -1) {
			indexed = append(indexed, string(code[1]))
		}
	}
	if slices.Sort(indexed); !slices.Equal(indexed, warningCodes) {
		t.Errorf("accept takes\n%q\nand the index has the warnings\n%q", warningCodes, indexed)
	}
}
