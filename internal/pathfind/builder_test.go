package pathfind_test

import (
	"testing"

	"navwatch/internal/pathfind"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
)

func init() {
	pathfind.BuildStore = func(t testing.TB, scene testscene.Scene, settings string) string {
		t.Helper()
		return teststore.Build(t, scene, settings).Path()
	}
}
