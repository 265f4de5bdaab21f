package build_test

import (
	"testing"

	"navwatch/build"
	"navwatch/internal/tool/verify"
	"navwatch/manifest"
)

func init() {
	build.Verifies = func(t *testing.T, m *manifest.Manifest) bool {
		t.Helper()
		result, err := verify.Run(t.Context(), verify.Options{Store: m.Store, Manifest: m})
		if err != nil {
			t.Fatal(err)
		}
		return result.Passed
	}
}
