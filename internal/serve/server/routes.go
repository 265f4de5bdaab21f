package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/build"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/serve/api"
	"navwatch/navmesh"
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	var known []string
	route := func(method, path string, handler http.HandlerFunc) {
		known = append(known, method+" "+path)
		mux.HandleFunc(method+" "+path, handler)
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", method)
			refuse(w, http.StatusMethodNotAllowed, "%s does not take %.20s; use %s", path, r.Method, method)
		})
	}
	route(http.MethodPost, "/v1/query", s.query)
	route(http.MethodGet, "/v1/status", s.status)
	route(http.MethodGet, "/v1/tiles", s.tiles)
	route(http.MethodGet, "/v1/tiles/{i}/{j}", s.onTile(tile))
	route(http.MethodGet, "/v1/events", s.events)
	s.addViewer(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "there is no such route; use one of %s", strings.Join(known, ", "))
	})
	return mux
}

// encode returns a line of JSON.
func encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data whose numbers are finite
	return text.Bytes()
}

func respond(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(value)) // the client has gone
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	respond(w, status, map[string]string{"error": fmt.Sprintf(format, args...)})
}

// respondTagged answers 304 to a client that has the tag already.
func respondTagged(w http.ResponseWriter, r *http.Request, tag string, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("ETag", strconv.Quote(tag))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// built returns the current generation and names it in a header, or refuses the request.
func (s *Server) built(w http.ResponseWriter, r *http.Request) (*api.Snapshot, bool) {
	now := s.snapshot(r.Context())
	if now == nil {
		w.Header().Set("Retry-After", "1")
		reason := "wait for the first build"
		if failure := s.latest.Load().failure; len(failure) > 0 {
			reason = failure[0].Error()
		}
		refuse(w, http.StatusServiceUnavailable, "there is no navmesh yet: %s", reason)
		return nil, false
	}
	w.Header().Set("Navwatch-Generation", strconv.FormatUint(now.Generation(), 10))
	return now, true
}

func (s *Server) query(w http.ResponseWriter, r *http.Request) {
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxRequest))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		refuse(w, http.StatusRequestEntityTooLarge, "the body is longer than %d bytes; send one request at a time", api.MaxRequest)
		return
	} else if err != nil {
		refuse(w, http.StatusRequestTimeout, "the body did not arrive whole within %v; send it again", readTimeout)
		return
	}
	ask := func(ctx context.Context, now *api.Snapshot) api.Answer { return now.AnswerText(ctx, text, s.mostWork) }
	if answer, ok := s.answer(w, r, ask); ok {
		respond(w, http.StatusOK, answer)
	}
}

// answer asks the current generation. It reports false if it has refused the request, or the client has left.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, ask func(context.Context, *api.Snapshot) api.Answer) (answer api.Answer, ok bool) {
	now, ok := s.built(w, r)
	late := false
	ok = ok && s.work(r, func() {
		ctx, stop := context.WithTimeout(r.Context(), searchTimeout)
		defer stop()
		answer = ask(ctx, now)
		late = ctx.Err() != nil
	})
	if answer.Error != "" && late {
		refuse(w, http.StatusServiceUnavailable, "the search did not end within %v; give fewer goals, or a lower max_work", searchTimeout)
		return answer, false
	} else if answer.Error != "" {
		respond(w, http.StatusBadRequest, answer)
		return answer, false
	}
	return answer, ok
}

// work waits for a free core, and reports false if the client leaves first.
func (s *Server) work(r *http.Request, do func()) bool {
	if s.cores.Acquire(r.Context(), 1) != nil {
		return false
	}
	defer s.cores.Release(1)
	do()
	return true
}

func (s *Server) status(w http.ResponseWriter, r *http.Request) {
	now, ok := s.built(w, r)
	if !ok {
		return
	}
	latest := s.latest.Load()
	respond(w, http.StatusOK, struct {
		*build.Report
		Errors []*diag.Diagnostic `json:"errors,omitempty"`
	}{latest.reportFor(now), latest.failure})
}

// parameters refuses a request that has any but these and the token.
func parameters(w http.ResponseWriter, r *http.Request, names ...string) bool {
	for _, name := range slices.Sorted(maps.Keys(r.URL.Query())) {
		if name != "token" && !slices.Contains(names, name) {
			refuse(w, http.StatusBadRequest, "unknown parameter %.40q; this route takes %s", name, strings.Join(names, ", "))
			return false
		}
	}
	return true
}

func (s *Server) tiles(w http.ResponseWriter, r *http.Request) {
	if !parameters(w, r, "agent", "near", "radius") {
		return
	}
	values := r.URL.Query()
	request := api.Request{Op: api.OpTiles, Agent: values.Get("agent")}
	if values.Has("near") || values.Has("radius") {
		near, ok := api.ParsePoint(values.Get("near"))
		radius, err := strconv.ParseFloat(values.Get("radius"), 64)
		if !ok || err != nil || !(radius >= 0 && radius <= math.MaxFloat64) {
			refuse(w, http.StatusBadRequest, "near and radius make a sphere; write both, as in ?near=0,0,0&radius=50")
			return
		}
		request.Near, request.Radius = &near, &radius
	}
	if answer, ok := s.answer(w, r, func(ctx context.Context, now *api.Snapshot) api.Answer { return now.Answer(ctx, request) }); ok {
		body := encode(answer)
		respondTagged(w, r, fmt.Sprintf("%016x", xxhash.Sum64(body)), body)
	}
}

// A tileHandler answers a request for one tile, which is numbered as its route numbers them.
type tileHandler func(w http.ResponseWriter, r *http.Request, mesh *navmesh.Mesh, at geom.Coord)

func (s *Server) onTile(handle tileHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		i, badI := strconv.ParseInt(r.PathValue("i"), 10, 32)
		j, badJ := strconv.ParseInt(r.PathValue("j"), 10, 32)
		// A number out of range is clamped, which is beyond every world too.
		if errors.Is(badI, strconv.ErrSyntax) || errors.Is(badJ, strconv.ErrSyntax) {
			refuse(w, http.StatusBadRequest, "a tile is named by two whole numbers; write them as in /v1/tiles/3/-2")
			return
		}
		if !parameters(w, r, "agent") {
			return
		}
		now, ok := s.built(w, r)
		if !ok {
			return
		}
		mesh, err := now.Mesh(r.URL.Query().Get("agent"))
		if err != nil {
			refuse(w, http.StatusBadRequest, "%v", err)
			return
		}
		handle(w, r, mesh, geom.Coord{I: int32(i), J: int32(j)})
	}
}

func tile(w http.ResponseWriter, r *http.Request, mesh *navmesh.Mesh, at geom.Coord) {
	if t, found := mesh.Tile([2]int{int(at.I), int(at.J)}); found && t.Polygons > 0 {
		respondTagged(w, r, t.Version, encode(api.GeometryOf(mesh, t)))
	} else {
		refuse(w, http.StatusNotFound, "tile %.40s,%.40s has no navmesh; /v1/tiles lists those that do", r.PathValue("i"), r.PathValue("j"))
	}
}
