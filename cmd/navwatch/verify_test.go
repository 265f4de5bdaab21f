package main

import (
	"testing"

	"navwatch/internal/tool/verify"
)

func TestAVerdictPointsToStatusOnlyAfterAnEdit(t *testing.T) {
	const rebuild = `"navwatch build --full" replaces it all`
	for code, advice := range map[string]string{
		"damaged": rebuild,
		"wrong":   rebuild,
		"stale":   `"navwatch status" names what has changed, and ` + rebuild,
	} {
		result := &verify.Result{Generation: 3, Digest: "0", Tiles: []verify.Tile{{Code: code}}}
		if got, want := verdict(result, true), "generation 3 fails with 1 tile; "+advice; got != want {
			t.Errorf("a %s tile gives %q, want %q", code, got, want)
		}
	}
}
