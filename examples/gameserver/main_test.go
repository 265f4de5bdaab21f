package main

import (
	"os"
	"strings"
	"testing"

	"navwatch/build"
	"navwatch/manifest"
)

func TestTheGuideShowsThisProgramAndWhatItPrints(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		check(err)
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	page, folder := read("../../docs/guide/game-servers.md"), t.TempDir()
	for _, name := range []string{"manifest.toml", "vault.obj"} {
		check(os.WriteFile(folder+"/"+name, []byte(read(name)), 0o600))
	}
	_, program, _ := strings.Cut(read("main.go"), "func main")
	program, _, _ = strings.Cut(program, "\nfunc check")
	shown := []string{program, read("manifest.toml")}

	t.Chdir(folder)
	m, err := manifest.Load(manifest.FileName)
	check(err)
	report, err := build.Run(t.Context(), m, build.Options{})
	check(err)
	if len(report.Warnings) > 0 {
		t.Errorf("the build warns: %v", report.Warnings)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout, err = os.Create("output")
	check(err)
	main()
	check(os.Stdout.Close())
	for _, text := range append(shown, "```text\n"+read("output")+"```") {
		if !strings.Contains(page, text) {
			t.Errorf("the guide does not show\n%s", text)
		}
	}
}
