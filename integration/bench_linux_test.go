//go:build integration

package integration

import (
	"regexp"
	"testing"
)

func TestMakeBenchRunsEveryTrial(t *testing.T) {
	flags := " --large-size 64 --runs 1 --saves 2 --navwatch " + navwatch + " --towns " + t.TempDir()
	out := run(t, "", "make", "-C", "..", "bench", "SIZE=64", "BENCH=build jobs edits large examples/yard.obj"+flags)
	const time = `[\d.]+ [µm]?s`
	for _, want := range []string{
		`processor \| .+ threads`,
		`build \| ` + time + ` \| ` + time + ` \| ` + time,
		`coverage \| (99|100)\.\d+% \| (99|100)\.\d+% \| 9\d\.\d+%`,
		`paths found, of 1,000 \| 1,000 \| 1,000 \| [\d,]{3,5}`,
		`Recast \| ` + time + ` \| ` + time + ` \| [\d.]+`,
		`128 m \| a file for each 64 m square \| ` + time,
		`64 m \| one file \| ` + time,
		`64 m \| one file, written in place.* \| ` + time,
		"64 m \\| [\\d,]+ \\| `400MB` \\| [1-9]\\d+ MB",
	} {
		if !regexp.MustCompile(`(?m)^\| ` + want + ` \|`).MatchString(out) {
			t.Errorf("no row matches %s", want)
		}
	}
	if !regexp.MustCompile(`(?s)## A whole build of yard.obj\n.*\| coverage \| \d`).MatchString(out) {
		t.Error("the level was not judged")
	}
	t.Log(out)
}
