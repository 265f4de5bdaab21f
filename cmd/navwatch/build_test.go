package main

import (
	"context"
	"os"
	"strings"
	"testing"

	"navwatch/internal/testing/testscene"
)

func TestAnInterruptedBuildExitsWithCode2(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string][]byte{
		"manifest.toml": []byte("[[source]]\npath = 'level.obj'\n"),
		"level.obj":     testscene.Random(1, 10).OBJ(),
	} {
		if err := os.WriteFile(name, content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stdout, stderr strings.Builder
	code := (&app{stdout: &stdout, stderr: &stderr}).run(ctx, []string{"build", "--json"})
	if code != exitFailure || !strings.HasPrefix(stdout.String(), `{"code":"interrupted"`) || !strings.HasPrefix(stderr.String(), "error: interrupted") {
		t.Errorf("exit code %d, output %q, errors %q", code, &stdout, &stderr)
	}
}
