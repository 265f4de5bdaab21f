package search_test

import (
	"testing"

	"navwatch/internal/search"
	"navwatch/internal/testscene"
	"navwatch/internal/teststore"
)

func init() {
	pathfind.BuildStore = func(t testing.TB, scene testscene.Scene, settings string) string {
		t.Helper()
		return teststore.Build(t, scene, settings).Path()
	}
}
