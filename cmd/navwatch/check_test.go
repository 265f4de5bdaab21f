package main

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestASaveThatBreaksARouteSaysSoInAWatchAndItsServers(t *testing.T) {
	const whole, broken = "v 2 0 2\nv 2 0 9\nv 9 0 9\nf 1 2 3\nv 2 0 16\nf 2 4 3\n", "v 2 0 2\nv 2 0 9\nv 9 0 9\nf 1 2 3\nv 2 0 10\nv 2 0 16\nv 9 0 10\nf 4 5 6\n"
	save := watchProject(t)
	save("manifest.toml", "source = [{path = 'level.obj'}]\ncheck = [{from = [3, 0, 7], to = [3, 0, 12]}]")
	save("level.obj", whole)
	watchURL, builds, stopWatch := serving(t, "watch", "--json")
	builds.Scan()
	serveURL, _, stopServe := serving(t, "serve")
	for _, level := range []string{broken, whole} {
		save("level.obj", level)
		builds.Scan()
		reports := []string{builds.Text()}
		for _, url := range []string{watchURL, serveURL} {
			response, err := http.Get(url + "/v1/status?token=sesame")
			if err != nil {
				t.Fatal(err)
			}
			status, _ := io.ReadAll(response.Body)
			response.Body.Close()
			reports = append(reports, string(status))
		}
		want := map[string]string{broken: `"warnings":[{"code":"route_unreachable"`, whole: `"warnings":[]`}[level]
		for _, report := range reports {
			if !strings.Contains(report, want) {
				t.Errorf("got %s, want %s", report, want)
			}
		}
	}
	if err := errors.Join(stopWatch(), stopServe()); err != nil {
		t.Error(err)
	}
}
