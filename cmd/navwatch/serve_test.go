package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// serving starts a command that listens, and returns its URL, its output, and a function that ends it as Ctrl-C does.
func serving(t *testing.T, args ...string) (url string, output *bufio.Scanner, stop func() error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "navwatch", append(args, "--listen", "127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), "NAVWATCH_TOKEN=sesame")
	stdout, outErr := cmd.StdoutPipe()
	stderr, err := cmd.StderrPipe()
	if err = errors.Join(outErr, err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	url, listening := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !listening {
		t.Fatalf("%v printed %q", args, line)
	}
	return url, bufio.NewScanner(stdout), func() error { return awaitEnd(cmd, interrupt(cmd)) }
}

func TestAWatchAndAServerBesideItAnswerAsTheCommandLineDoes(t *testing.T) {
	save := watchProject(t)
	watchURL, builds, stopWatch := serving(t, "watch")
	builds.Scan()
	serveURL, _, stopServe := serving(t, "serve")
	save("level.obj", "v 2 1 2\nv 2 1 9\nv 9 1 9\nf 1 2 3\n")
	builds.Scan()
	want, err := exec.CommandContext(t.Context(), "navwatch", "query", "nearest", "--at", "4,0,7", "--json").Output()
	if err != nil || !strings.Contains(string(want), `"generation":2,"found":true,"point":[4,1,7]`) {
		t.Fatalf("the command line says %s, %v", want, err)
	}
	for _, url := range []string{watchURL, serveURL} {
		for token, want := range map[string]string{"sesame": string(want), "barley": `{"error":"the token`} {
			response, err := http.Post(url+"/v1/query?token="+token, "", strings.NewReader(`{"op":"nearest","at":[4,0,7]}`))
			if err != nil {
				t.Fatal(err)
			}
			got, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if !strings.HasPrefix(string(got), want) {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
	var stderr strings.Builder
	code := (&app{stdout: io.Discard, stderr: &stderr}).run(t.Context(), []string{"serve", "--listen", strings.TrimPrefix(serveURL, "http://")})
	if code != exitFailure || !strings.Contains(stderr.String(), "choose another with --listen") {
		t.Errorf("a second server on the port: exit code %d, %s", code, &stderr)
	}
	if err := errors.Join(stopWatch(), stopServe()); err != nil {
		t.Error(err)
	}
}
