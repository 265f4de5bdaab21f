package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"navwatch/internal/farm"
	"navwatch/internal/testing/apirecord"
)

// shapes collects a line for each field of JSON answers, with its type.
type shapes struct {
	*testing.T
	lines []string
}

func (s *shapes) add(of string, text []byte) {
	s.Helper()
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		s.Fatalf("%s gave %q: %v", of, text, err)
	}
	s.addValue(of+": $", value)
}

func (s *shapes) addValue(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			s.addValue(path+"."+key, field)
		}
	case []any:
		s.lines = append(s.lines, path+" array") // which may be empty
		for _, item := range value {
			s.addValue(path+"[]", item)
		}
	case float64:
		s.lines = append(s.lines, path+" number")
	case string, bool:
		s.lines = append(s.lines, fmt.Sprintf("%s %T", path, value))
	}
}

// run records the answer of a command under its name, whatever its exit code.
func (s *shapes) run(command, arguments string) {
	s.Helper()
	answer, _ := exec.CommandContext(s.Context(), "navwatch", strings.Fields(command+" --json "+arguments)...).Output()
	s.add(command, answer)
}

// saveLevel renames the file into place, so that a watch never sees half of it.
func (s *shapes) saveLevel(text string) {
	if err := errors.Join(os.WriteFile("draft", []byte(text), 0o666), os.Rename("draft", "level.obj")); err != nil {
		s.Fatal(err)
	}
}

func (s *shapes) fetch(url, route, body string) io.Reader {
	s.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.Context(), method, url+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer sesame")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { response.Body.Close() })
	s.lines = append(s.lines, fmt.Sprintf("%s: status %d", route, response.StatusCode))
	for _, header := range []string{"Navwatch-Generation", "ETag"} {
		if response.Header.Get(header) != "" {
			s.lines = append(s.lines, route+": header "+header)
		}
	}
	return response.Body
}

func TestPromisedJSON(t *testing.T) {
	s := &shapes{T: t}
	level, requests := string(readPromised(t, "project/level.obj")), strings.TrimSpace(string(readPromised(t, "requests.jsonl")))
	t.Run("commands and routes", func(t *testing.T) {
		s.T = t
		t.Chdir(promisedProject(t))
		s.addCommands(level)
		s.addRoutes(level, strings.Split(requests, "\n"))
		t.Chdir(t.TempDir())
		s.run("init", "")
		t.Chdir(t.TempDir())
		s.saveLevel(level)
		s.run("init", "")
		event, _ := json.Marshal(farm.Event{Kind: farm.Built, Job: "1", Tiles: 1, Seconds: 1, Code: "a", Message: "b"})
		s.add("worker", event)
	})
	apirecord.Hold(t, promises+"json.txt", s.lines)
}

func (s *shapes) addCommands(level string) {
	s.run("version", "")
	s.run("build", "")
	for _, file := range []string{"old.db", "mesh.obj", "mesh.png", "mesh.navmesh", "{i}_{j}.navmesh"} {
		s.run("export", "-o "+file)
	}
	s.run("export", "-o scene.glb --layer scene")
	index, _ := os.ReadFile("index.navmesh.json")
	s.add("an index of tiles", index)
	s.run("status", "--method bsp")
	for command, arguments := range map[string]string{
		"nearest": "--at 7,0,2", "ground": "--at 7,0,2", "path": "--from 7,0,2 --to 20,2,5", "raycast": "--from 7,0,2 --to 1,0,2",
		"random": "--seed 1", "tiles": "", "tile": "--at 7,0,2",
	} {
		s.run("query "+command, arguments)
	}
	for _, arguments := range []string{"--at 7,0,2", "--at 4.1,0,2", "--at 5.5,0.2,7.5", "--at 90,0,0", "--at 7,0,2 --to 2.5,6,2.5", "--at 7,0,2 --to 20,2,5"} {
		s.run("explain", arguments)
	}
	s.run("check", "")
	s.run("verify", "")

	// A wall cuts the floor in two, and the crate becomes wider.
	s.saveLevel(strings.ReplaceAll(level, "v 6 ", "v 8 ") + "o wall\nv 13 0 -1\nv 13 0 13\nv 13 5 13\nv 13 5 -1\nf -4 -3 -2 -1\n")
	for _, command := range []string{"status", "verify", "build", "check", "gc"} {
		s.run(command, "")
	}
	s.run("verify", "--store level.obj")
	s.run("diff", "old.db .navwatch/tiles.db --png diff.png")
	s.run("diff", ".navwatch/tiles.db old.db")

	s.saveLevel("v 1 2\n")
	s.run("build", "")
}

func (s *shapes) addRoutes(level string, requests []string) {
	s.saveLevel(level)
	url, events, stop := serving(s.T, "watch", "--json")
	awaitEvent := func(name string) {
		for events.Scan() {
			if strings.HasPrefix(events.Text(), `{"event":"`+name+`"`) {
				s.add("watch, "+name, events.Bytes())
				return
			}
		}
		s.Fatalf("there was no %s event", name)
	}
	awaitEvent("built")
	answer := func(route, body string) {
		text, _ := io.ReadAll(s.fetch(url, route, body))
		s.add(route, text)
	}
	for _, request := range append(requests, `{"op":"random","near":[7,0,2],"radius":3,"seed":1}`, `{"op":"fly"}`) {
		answer("POST /v1/query", request)
	}
	for _, path := range []string{"status", "tiles", "tiles?agent=dog&near=7,0,2&radius=1", "tiles/1/0", "tiles/9/9"} {
		answer("GET /v1/"+path, "")
	}
	sent := bufio.NewScanner(s.fetch(url, "GET /v1/events", ""))
	s.saveLevel(strings.ReplaceAll(level, "v 6 ", "v 6.5 "))
	for sent.Scan() {
		if data, ok := strings.CutPrefix(sent.Text(), "data: "); ok && strings.HasPrefix(data, `{"event":"built"`) {
			s.add("GET /v1/events", []byte(data))
			break
		}
	}
	s.saveLevel("v 1 2\n")
	awaitEvent("error")
	if err := stop(); err != nil {
		s.Error(err)
	}
}
