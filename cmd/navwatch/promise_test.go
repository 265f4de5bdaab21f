package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"navwatch/build"
	"navwatch/internal/testing/apirecord"
)

// promises is the folder with the records of what releases have offered and written.
const promises = "testdata/promises/"

func readPromised(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(promises + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// promisedProject returns a copy of the project from which the recorded stores were built.
func promisedProject(t *testing.T) (folder string) {
	folder = t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(promises+"project")); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestPromisedCommandsAndFlags(t *testing.T) {
	var lines []string
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s: %s, by default %q", cmd.CommandPath(), f.Name, f.Value.Type(), f.DefValue))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s: --%s", cmd.CommandPath(), f.Shorthand, f.Name))
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(new(app).rootFor(nil))
	apirecord.Hold(t, promises+"flags.txt", lines)
}

func TestPromisedCodes(t *testing.T) {
	source := productSource(t)
	apirecord.Hold(t, promises+"codes.txt", append(captures(spelledErrorCode, source), captures(spelledResultCode, source)...))
}

// Each folder holds a store of one format, its compact export, and the answers that both gave when they were written.
func TestPromisedStoresOpenWhole(t *testing.T) {
	formats, _ := filepath.Glob(promises + "format-*")
	if len(formats) == 0 {
		t.Fatal("no store is recorded")
	}
	for _, format := range formats {
		for _, name := range []string{"tiles.db", "compact.db"} {
			format := filepath.Base(format)
			t.Run(format+"/"+name, func(t *testing.T) {
				project := promisedProject(t)
				store := filepath.Join(project, ".navwatch", "tiles.db")
				if err := os.Mkdir(filepath.Dir(store), 0o777); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(store, readPromised(t, format+"/"+name), 0o666); err != nil {
					t.Fatal(err)
				}
				answers := runInProcess(t, string(readPromised(t, "requests.jsonl")), "query", "batch", "--store", store)
				holdAnswers(t, readPromised(t, format+"/answers.jsonl"), answers)
				const covered = `{"op":"ground","at":[20,0,5],"obstacles":[{"shape":"box","center":[20,0,5],"size":[1,99,1]}]}`
				if answer := runInProcess(t, covered, "query", "batch", "--store", store); !bytes.Contains(answer, []byte(`"found":false`)) {
					t.Errorf("an obstacle leaves ground under it: %s", answer)
				}
				runInProcess(t, "", "verify", "--store", store)
				if checked := runInProcess(t, "", "check", "--store", store); !bytes.Contains(checked, []byte("start")) {
					t.Errorf("the markers and routes are lost: %s", checked)
				}
				if read, err := os.ReadFile(store); err != nil || !bytes.Equal(read, readPromised(t, format+"/"+name)) {
					t.Errorf("reading has changed the store: %v", err)
				}

				var report build.Report
				if err := json.Unmarshal(runInProcess(t, "", "build", "--json", "-m", filepath.Join(project, "manifest.toml")), &report); err != nil {
					t.Fatal(err)
				}
				if report.Generation < 2 || len(report.Warnings) > 0 {
					t.Errorf("a build did not go on from generation 2: it made %d, and warned %v", report.Generation, report.Warnings)
				}
			})
		}
	}
}

// holdAnswers lets answers gain fields.
func holdAnswers(t *testing.T, recorded, given []byte) {
	t.Helper()
	decode := func(lines []byte) (answers []any) {
		if err := json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(string(lines)), "\n", ",")+"]"), &answers); err != nil {
			t.Fatal(err)
		}
		return answers
	}
	gained := cmp.FilterPath(func(path cmp.Path) bool {
		field, inMap := path.Last().(cmp.MapIndex)
		if !inMap {
			return false
		}
		before, _ := field.Values()
		return !before.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(decode(recorded), decode(given), gained); diff != "" {
		t.Error(diff)
	}
}
