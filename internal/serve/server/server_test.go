package server

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"navwatch/build"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/serve/api"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
)

var load = flag.Duration("load", 0, "how long, at least, 64 clients query while saves are built")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// floorAt is three tiles square.
func floorAt(height float64) testscene.Scene {
	return testscene.Scene{testscene.Box("floor", geom.Vec{1, -1, 1}, geom.Vec{37, height, 37})}
}

// start serves a store, if path names one, until the test ends or stop is called.
func start(t *testing.T, options Options, path string) (s *Server, stop func()) {
	options.Address, options.Warn = "127.0.0.1:0", func(*diag.Diagnostic) {}
	s, err := Listen(options)
	must(t, err)
	s.crowdPace = time.Millisecond
	if path != "" {
		must(t, s.Open(path))
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		client.CloseIdleConnections()
		cancel()
		must(t, <-done)
	})
	t.Cleanup(stop)
	return s, stop
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// send takes a method and a path, a body, and headers as names and values.
func send(s *Server, route, body string, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.URL()+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return client.Do(request)
}

func expect(t *testing.T, s *Server, status int, want, route, body string, headers ...string) http.Header {
	t.Helper()
	response, err := send(s, route, body, headers...)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(text), want) {
		t.Errorf("%s %v: got %d %.300s, %v; want %d %s", route, headers, response.StatusCode, text, err, status, want)
	}
	return response.Header
}

// listen returns a function that waits for the next event.
func listen(t *testing.T, s *Server, headers ...string) func() string {
	response, err := send(s, "GET /v1/events", "", headers...)
	must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() string {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				return data
			}
		}
		return fmt.Sprint("end: ", lines.Err())
	}
}

func wantEvent(t *testing.T, got string, parts ...string) {
	t.Helper()
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) }) {
		t.Fatalf("got %s, want %q", got, parts)
	}
}

const nearest = `{"op":"nearest","at":[5,1,5],"id":"<a>"}`

func TestASearchIsBoundedAndEndsWithItsClient(t *testing.T) {
	const path = `{"op":"path","from":[2,0,2],"to":[36,0,30],"max_work":1000}`
	s, err := Listen(Options{Address: "127.0.0.1:0"})
	must(t, err)
	defer s.Close()
	must(t, s.Open(teststore.Build(t, floorAt(0), "").Path()))
	s.mostWork = 2
	recorder := httptest.NewRecorder()
	s.query(recorder, httptest.NewRequest(http.MethodPost, "/v1/query", strings.NewReader(path)))
	if text := recorder.Body.String(); !strings.Contains(text, `"status":"partial","limit":"max_work"`) {
		t.Errorf("the answer is %s", text)
	}

	ctx, leave := context.WithCancel(t.Context())
	_, ok := s.answer(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/query", nil), func(ctx context.Context, now *api.Snapshot) api.Answer {
		leave()
		answer := now.AnswerText(ctx, []byte(path), 0)
		if answer.Points != nil {
			t.Errorf("the search went on to %+v", answer)
		}
		return answer
	})
	if ok {
		t.Error("a client that has left is answered")
	}
}

func TestRoutes(t *testing.T) {
	s, _ := start(t, Options{}, teststore.Build(t, floorAt(0), "").Path())
	for _, c := range []struct {
		status            int
		want, route, body string
	}{
		{200, `{"id":"<a>","generation":1,"found":true,"point":[5,0,5],"area":"ground"}`, "POST /v1/query", nearest},
		{400, `{"id":3,"generation":1,"error":"unknown op`, "POST /v1/query", `{"op":"fly","id":3}`},
		{400, `not a JSON object`, "POST /v1/query", ""},
		{400, `no agent \"elf\"`, "POST /v1/query", `{"op":"tiles","agent":"elf"}`},
		{413, `longer than`, "POST /v1/query", strings.Repeat(" ", api.MaxRequest) + nearest},
		{405, `use POST`, "GET /v1/query", ""},
		{404, `GET /v1/status`, "GET /v2/status", ""},
		{200, `"triangles":12,"tiles":25,"built":25,`, "GET /v1/status", ""},
		{200, `"tile":[2,2]`, "GET /v1/tiles", ""},
		{200, `"tiles":[{"tile":[1,0]`, "GET /v1/tiles?near=20,0,5&radius=1", ""},
		{400, `write both`, "GET /v1/tiles?near=20,0,5", ""},
		{400, `write both`, "GET /v1/tiles?near=20,0,5&radius=nan", ""},
		{400, `unknown parameter`, "GET /v1/tiles?raduis=5", ""},
		{200, `"walls":[false,false,false,false],"triangles":[[`, "GET /v1/tiles/1/1", ""},
		{200, `"area":"ground","island":"1,1,0"}],"links":[]}`, "GET /v1/tiles/1/1", ""},
		{400, `no area \"lava\"`, "POST /v1/query", `{"op":"random","avoid":["lava"]}`},
		{404, `has no navmesh`, "GET /v1/tiles/7/-1", ""},
		{404, `has no navmesh`, "GET /v1/tiles/4294967297/1", ""},
		{400, `whole numbers`, "GET /v1/tiles/a/1", ""},
		{400, `no agent`, "GET /v1/tiles/1/1?agent=elf", ""},
	} {
		expect(t, s, c.status, c.want, c.route, c.body)
	}
}

func TestPagesOfOtherSitesAndClientsWithoutTheTokenAreRefused(t *testing.T) {
	path := teststore.Build(t, floorAt(0), "").Path()
	open, _ := start(t, Options{}, path)
	for _, route := range []string{"GET /v1/status", "GET /v1/events", "POST /v1/query"} {
		expect(t, open, 403, "Host", route, nearest, "Host", "rebound.example:7373")
		expect(t, open, 403, "Host", route, nearest, "Host", "127.0.0.1.example")
		expect(t, open, 403, "origin", route, nearest, "Origin", "http://other.example")
		expect(t, open, 403, "origin", route, nearest, "Origin", "http://127.0.0.1:1")
		expect(t, open, 403, "origin", route, nearest, "Origin", "null")
	}
	expect(t, open, 200, "found", "POST /v1/query", nearest, "Origin", open.URL())
	expect(t, open, 200, "found", "POST /v1/query", nearest, "Host", "LOCALHOST:80")
	expect(t, open, 200, "found", "POST /v1/query", nearest, "Host", "[::1]:80")

	locked, _ := start(t, Options{Token: "sesame"}, path)
	expect(t, locked, 401, "token", "GET /v1/status", "")
	expect(t, locked, 401, "token", "GET /v1/status", "", "Authorization", "Bearer sesam")
	expect(t, locked, 200, "digest", "GET /v1/status", "", "Authorization", "Bearer sesame", "Host", "builder.example")
	expect(t, locked, 200, "tiles", "GET /v1/tiles?token=sesame", "")
	expect(t, locked, 403, "origin", "GET /v1/status?token=sesame", "", "Origin", "http://other.example")
}

// Nothing listens here: only the check of the address is called.
func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for address, want := range map[string]string{
		"7000": "127.0.0.1:7000", "localhost:1": "127.0.0.1:1", "[::1]:0": "[::1]:0", "127.0.0.2:5": "127.0.0.2:5",
		":7373": "token_needed", "0.0.0.0:1": "token_needed", "[::]:1": "token_needed", "builder.example:1": "token_needed",
		"": "bad_address", "127.0.0.1": "bad_address", "127.0.0.1:70000": "bad_address", "http://127.0.0.1:1": "bad_address",
	} {
		got, err := checkAddress(address, "")
		if err != nil {
			got = diag.All(err)[0].Code
		}
		if _, err := checkAddress(address, "secret"); got != want || (err != nil) != (want == "bad_address") {
			t.Errorf("%q: got %s, want %s; with a token: %v", address, got, want, err)
		}
	}
}

func TestAServerFollowsAnotherProcessAndTellsWhichTilesChanged(t *testing.T) {
	project := teststore.New(t, "")
	s, stop := start(t, Options{}, project.Build(floorAt(0)).Path())
	next := listen(t, s)
	tags := map[string]string{}
	for _, route := range []string{"GET /v1/tiles", "GET /v1/tiles/1/1", "GET /v1/tiles/2/2"} {
		tags[route] = expect(t, s, 200, "", route, "").Get("ETag")
		expect(t, s, 304, "", route, "", "If-None-Match", tags[route])
	}

	project.Build(append(floorAt(0), testscene.Box("post", geom.Vec{31, 0, 31}, geom.Vec{31.5, 3, 31.5})))
	expect(t, s, 200, `"generation":2`, "POST /v1/query", nearest)
	expect(t, s, 200, `"built":1,`, "GET /v1/status", "")
	wantEvent(t, next(), `"event":"built"`, `"generation":2`, `"built":1,`, `[2,2]]}`)
	expect(t, s, 304, "", "GET /v1/tiles/1/1", "", "If-None-Match", tags["GET /v1/tiles/1/1"])
	expect(t, s, 200, "", "GET /v1/tiles/2/2", "", "If-None-Match", tags["GET /v1/tiles/2/2"])
	expect(t, s, 200, "", "GET /v1/tiles", "", "If-None-Match", tags["GET /v1/tiles"])
	for route, tag := range tags {
		for _, headers := range [][]string{nil, {"If-None-Match", tag}} {
			response, err := send(s, route, "", headers...)
			must(t, err)
			response.Body.Close()
			if response.Header.Get("Navwatch-Generation") != "2" {
				t.Errorf("%s %v has the headers %v", route, headers, response.Header)
			}
		}
	}
	wantEvent(t, listen(t, s, "Last-Event-ID", "1")(), `{"event":"missed","generation":2}`)

	must(t, os.RemoveAll(filepath.Dir(project.Manifest.Store)))
	wantEvent(t, next(), `"event":"warning"`, "store_unreadable")
	expect(t, s, 200, `"generation":2`, "POST /v1/query", nearest)
	project.Build(floorAt(1))
	expect(t, s, 200, `"generation":1,"found":true,"point":[5,1,5]`, "POST /v1/query", nearest)
	wantEvent(t, next(), `"generation":1`, `"changed":[[0,0],[1,0],[2,0],[0,1],`)

	stop()
	wantEvent(t, next(), "end: <nil>")
}

// firstID returns the id that a new client is given.
func firstID(t *testing.T, s *Server) string {
	response, err := send(s, "GET /v1/events", "")
	must(t, err)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if id, ok := strings.CutPrefix(lines.Text(), "id: "); ok {
			return id
		}
	}
	return ""
}

func TestAClientThatReconnectsIsToldOfAnotherStoreWithTheSameGeneration(t *testing.T) {
	path := teststore.Build(t, floorAt(0), "").Path()
	s, _ := start(t, Options{}, path)
	id := firstID(t, s)
	stayed := listen(t, s, "Last-Event-ID", id)
	must(t, os.Rename(teststore.Build(t, floorAt(1), "").Path(), path))
	wantEvent(t, stayed(), `"event":"built"`, `"generation":1`)
	wantEvent(t, listen(t, s, "Last-Event-ID", id)(), `{"event":"missed","generation":1}`)

	restarted, stop := start(t, Options{}, path)
	current := listen(t, restarted, "Last-Event-ID", firstID(t, s))
	stop()
	wantEvent(t, current(), "end: <nil>")
}

// watched runs a watch of the project beside a server, and returns a channel of its builds.
func watched(t *testing.T, project *teststore.Project, s *Server) chan *build.Report {
	builds, done := make(chan *build.Report, 1000), make(chan struct{})
	go func() {
		defer close(done)
		_ = build.Watch(t.Context(), project.Manifest.Path, build.WatchOptions{}, func(event build.Event) {
			s.Announce(event)
			if event.Report != nil {
				builds <- event.Report
			}
		})
	}()
	t.Cleanup(func() { <-done })
	return builds
}

func TestAWatchsErrorsReachClientsAndTheLastNavmeshStays(t *testing.T) {
	project := teststore.New(t, "")
	s, _ := start(t, Options{Watched: true}, "")
	next := listen(t, s)
	watched(t, project, s)
	wantEvent(t, next(), `"event":"error"`)
	expect(t, s, 503, "level.obj", "POST /v1/query", nearest)
	project.Save(floorAt(0))
	wantEvent(t, next(), `"event":"built"`, `"changed":[[0,0],`)
	must(t, os.WriteFile(filepath.Join(project.Manifest.Dir, "level.obj"), []byte("v 0 0 0\nf 1 2 3\n"), 0o600))
	wantEvent(t, next(), `"event":"error"`, `"line":2`)
	expect(t, s, 200, `"errors":[{`, "GET /v1/status", "")
	expect(t, s, 200, `"found":true`, "POST /v1/query", nearest)
}

func TestAListenerThatFallsBehindIsCutOffAndHoldsUpNobody(t *testing.T) {
	var h hub
	slow, _ := h.join()
	quick, leave := h.join()
	defer leave()
	for i := range uint64(3 * backlog) {
		h.send(fmt.Sprint(i+1), i)
		if string(<-quick) != fmt.Sprintf("id: %d\ndata: %d\n\n", i+1, i) {
			t.Fatalf("event %d is wrong", i)
		}
	}
	got := 0
	for range slow {
		got++
	}
	if got != backlog {
		t.Errorf("the slow listener got %d events", got)
	}
}

func TestARequestUnderWayIsAnsweredAtShutdown(t *testing.T) {
	s, stop := start(t, Options{}, teststore.Build(t, floorAt(0), "").Path())
	next := listen(t, s)
	conn, err := net.Dial("tcp", s.listener.Addr().String())
	must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/query HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(nearest))
	replies := bufio.NewReader(conn)
	_, err = http.ReadResponse(replies, nil) // the handler has begun
	must(t, err)
	go stop()
	wantEvent(t, next(), "end: <nil>")
	fmt.Fprint(conn, nearest)
	if response, err := http.ReadResponse(replies, nil); err != nil || response.StatusCode != 200 {
		t.Errorf("got %v, %v", response, err)
	}
}

// The floor's height says which generation a point came from.
func TestNoAnswerMixesGenerationsWhileSavesAreBuilt(t *testing.T) {
	heightOf := func(generation uint64) float64 { return float64(generation%7) / 4 }
	project := teststore.New(t, "")
	s, _ := start(t, Options{Watched: true}, project.Build(floorAt(heightOf(1))).Path())
	builds := watched(t, project, s)
	<-builds
	listen(t, s) // and never read
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	var built, answers atomic.Uint64
	for range 64 {
		clients.Go(func() {
			for ctx.Err() == nil {
				var answer api.Answer
				least := built.Load()
				response, err := send(s, "POST /v1/query", `{"op":"path","from":[2,1,2],"to":[36,1,30],"follow_ground":true}`)
				if err == nil {
					err = json.NewDecoder(response.Body).Decode(&answer)
					response.Body.Close()
				}
				height := heightOf(answer.Generation)
				if err != nil || answer.Generation < least || !slices.Equal(answer.Points, [][3]float64{{2, height, 2}, {36, height, 30}}) {
					t.Errorf("after generation %d: %+v, %v", least, answer, err)
					return
				}
				answers.Add(1)
			}
		})
	}
	for generation, end := uint64(2), time.Now().Add(*load); generation < 8 || time.Now().Before(end); generation++ {
		project.Save(floorAt(heightOf(generation)))
		for (<-builds).Generation < generation {
		}
		built.Store(generation)
	}
	stop()
	clients.Wait()
	t.Logf("%d answers over %d generations", answers.Load(), built.Load())
}
