package main

import (
	"bufio"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// varying matches output that differs between runs or systems: times of day, durations and the sizes of pictures.
var varying = regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d|, [\d.]+m?s$|bytes \d+$`)

// TestTutorial follows the page in an empty folder. It appends each toml block to the manifest, runs the commands of
// each console block, and compares their output with the block's. With -update it rewrites the output and the pictures.
func TestTutorial(t *testing.T) {
	const name = "docs/tutorial.md"
	page := readFiles(t, name)[name]
	project := tutorialProject{t, t.TempDir()}
	commands := 0
	actual := codeBlock.ReplaceAllStringFunc(page, func(block string) string {
		match := codeBlock.FindStringSubmatch(block)
		switch language, body := match[1], match[2]; language {
		case "toml":
			project.appendToManifest(body)
		case "console":
			transcript := ""
			for _, step := range strings.Split("\n"+body, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				transcript += "$ " + command + "\n" + project.run(command, shown)
				commands++
			}
			return "```console\n" + transcript + "```"
		}
		return block
	})
	if commands == 0 {
		t.Fatal("the page has no commands")
	}
	for _, image := range captures(regexp.MustCompile(`\]\(images/(.*?)\)`), page) {
		picture := project.read(image)
		if *update {
			project.check(os.WriteFile("../../docs/images/"+image, picture, 0o666))
		}
	}
	if *update {
		project.check(os.WriteFile("../../"+name, []byte(actual), 0o666))
	} else if diff := cmp.Diff(varying.ReplaceAllString(page, ""), varying.ReplaceAllString(actual, "")); diff != "" {
		t.Errorf("the output differs (-page +actual); if it is right, run with -update and reread the page:\n%s", diff)
	}
}

// tutorialProject is the folder in which the reader works.
type tutorialProject struct {
	t      *testing.T
	folder string
}

func (p tutorialProject) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p tutorialProject) read(name string) []byte {
	data, err := fs.ReadFile(os.DirFS(p.folder), name)
	p.check(err)
	return data
}

func (p tutorialProject) appendToManifest(text string) {
	manifest := append(p.read("manifest.toml"), "\n"+text...)
	p.check(os.WriteFile(filepath.Join(p.folder, "manifest.toml"), manifest, 0o666))
}

// run returns what a command prints on both streams. If the shown output ends in ^C, the command is stopped once it has
// printed the lines before that. TestMain has put navwatch on the PATH.
func (p tutorialProject) run(command, shown string) string {
	ctx, stop := context.WithTimeout(p.t.Context(), time.Minute)
	defer stop()
	words := strings.Fields(command)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = p.folder
	pipe, err := cmd.StdoutPipe()
	p.check(err)
	cmd.Stderr = cmd.Stdout
	p.check(cmd.Start())

	beforeStop, _, stopped := strings.Cut(shown, "^C")
	output := ""
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		output += lines.Text() + "\n"
		if stopped && strings.Count(output, "\n") == strings.Count(beforeStop, "\n") {
			output += "^C\n"
			stop()
			break
		}
	}
	err = cmd.Wait()
	if code := cmd.ProcessState.ExitCode(); !stopped && code != exitDone && code != exitNo {
		p.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return output
}
