//go:build integration

package integration

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestCases(t *testing.T) {
	for _, method := range []string{"voxels", "bsp"} {
		t.Run(method, func(t *testing.T) { t.Log(yardstick(t, "", "cases", "--method", method)) })
	}
}

// comparison holds the rows of the yardstick's table: navwatch's figure, then Recast's.
type comparison struct {
	*testing.T
	rows map[string][2]float64
}

func compare(t *testing.T, args ...string) comparison {
	table := yardstick(t, "", "compare", append(args, "--runs", "1")...)
	t.Log("\n" + table)
	c := comparison{t, map[string][2]float64{}}
	for line := range strings.Lines(table) {
		if words := strings.Fields(line); len(words) == 3 {
			ours, ourError := strconv.ParseFloat(words[1], 64)
			theirs, theirError := strconv.ParseFloat(words[2], 64)
			if ourError != nil || theirError != nil {
				t.Fatalf("cannot read the row %q", line)
			}
			c.rows[words[0]] = [2]float64{ours, theirs}
		}
	}
	return c
}

func (c comparison) row(name string) [2]float64 {
	row, found := c.rows[name]
	if !found {
		c.Fatalf("the table has no row %q", name)
	}
	return row
}

func (c comparison) recast(name string) float64 { return c.row(name)[1] }

func (c comparison) atMost(name string, limit float64) {
	c.Helper()
	if got := c.row(name)[0]; !(got <= limit) {
		c.Errorf("%s is %g, want at most %g", name, got, limit)
	}
}

func (c comparison) atLeast(name string, limit float64) {
	c.Helper()
	if got := c.row(name)[0]; !(got >= limit) {
		c.Errorf("%s is %g, want at least %g", name, got, limit)
	}
}

func TestGeneratedWorldBesideRecast(t *testing.T) {
	c := compare(t, "512")
	c.atLeast("coverage_pct", 99.5)
	c.atMost("unsafe_pct", c.recast("unsafe_pct"))
	c.atMost("too_steep_pct", c.recast("too_steep_pct"))
	c.atMost("inside_solid_pct", 0.005)
	c.atMost("overlap_pct", 0.005)
	c.atMost("height_error_p99", 0.12)
	c.atMost("polygons", 1.15*c.recast("polygons"))
	c.atMost("degenerate", 0)
	c.atMost("detour_defects", 0)
	c.atLeast("paths_complete", c.recast("paths_complete"))
	c.atLeast("paths_complete_in_detour", c.recast("paths_complete_in_detour"))
}

func TestGeneratedWorldByTheExactMethod(t *testing.T) {
	c := compare(t, "512", "--method", "bsp")
	c.atLeast("coverage_pct", 99.8)
	c.atMost("unsafe_pct", 0.02)
	c.atMost("inside_solid_pct", 0.005)
	c.atMost("overlap_pct", 0.005)
	c.atMost("height_error_p99", 0.03)
	c.atMost("degenerate", 0)
	c.atMost("detour_defects", 0)
	c.atLeast("paths_complete", 1000)
	c.atLeast("paths_complete_in_detour", 1000)
}

func TestRecastLevelsBesideRecast(t *testing.T) {
	settings := strings.Fields("--height 2 --radius 0.6 --max-step 0.9 --voxel-size 0.3 --voxel-height 0.15 --tile-size 19.2")
	for _, level := range []string{"recast-dungeon/dungeon.obj", "recast-nav-test/nav_test.obj", "recast-undulating/undulating.obj"} {
		t.Run(filepath.Dir(level), func(t *testing.T) {
			c := compare(t, append([]string{filepath.Join(shared, "levels", level)}, settings...)...)
			c.atLeast("coverage_pct", c.recast("coverage_pct"))
			c.atMost("height_error_p50", c.recast("height_error_p50"))
			c.atMost("height_error_p99", c.recast("height_error_p99"))
			c.atMost("unsafe_pct", c.recast("unsafe_pct")+0.05)
			c.atMost("detour_defects", 0)
		})
	}
}
