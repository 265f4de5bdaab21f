package diff

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"navwatch/internal/base/english"
	"navwatch/internal/check"
)

// mostListed is how many regions of one kind are named in text, and numbered in a picture.
const mostListed = 10

// listed returns the regions that are named. Their numbers count from 1.
func (a *Agent) listed() (listed []Region) {
	counts := map[Change]int{}
	for _, r := range a.Regions {
		counts[r.Change]++
		if counts[r.Change] <= mostListed {
			listed = append(listed, r)
		}
	}
	return listed
}

// String returns the change in words.
func (c Change) String() string { return strings.ReplaceAll(string(c), "_", " ") }

// showArea writes four digits, or all before the point.
func showArea(area float64) string {
	if area >= 1000 {
		return strconv.FormatFloat(math.Round(area), 'f', -1, 64)
	}
	return strconv.FormatFloat(area, 'g', 4, 64)
}

var wayWords = map[Change]map[string]string{
	CutOff: {"in": ", no way in", "out": ", no way out", "both": ", no way in or out"},
	Joined: {"in": ", a new way in", "out": ", a new way out", "both": ", new ways in and out"},
}

// Lines sums up the changes, and then lists the largest regions.
func (a *Agent) Lines() []string { return append(a.groundLines(), a.linkLines()...) }

func (a *Agent) groundLines() []string {
	if !a.Differs() {
		return []string{fmt.Sprintf("%s: the same ground, to within %.4g (area %s)", a.Name, a.Tolerance, showArea(a.NewArea))}
	}
	var sums []string
	if a.Status != "changed" {
		sums = append(sums, "the agent was "+a.Status)
	}
	for _, change := range Changes {
		if area := a.Areas[change]; area > 0 {
			sums = append(sums, fmt.Sprintf("%s %v", showArea(area), change))
		}
	}
	lines := []string{fmt.Sprintf("%s: %s (area %s, was %s)", a.Name, strings.Join(sums, ", "), showArea(a.NewArea), showArea(a.OldArea))}
	listed := a.listed()
	for i, r := range listed {
		lines = append(lines, fmt.Sprintf("%4d  %-9v  %s at %s%s", i+1, r.Change, showArea(r.Area), check.ShowPoint(r.At), wayWords[r.Change][r.Way]))
	}
	if rest := len(a.Regions) - len(listed); rest > 0 {
		lines = append(lines, fmt.Sprintf("      and %s, which --json lists", english.Count(rest, "smaller region")))
	}
	return lines
}
