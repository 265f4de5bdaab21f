package server

import (
	"net/http"
	"net/url"

	"navwatch/internal/base/geom"
	"navwatch/internal/serve/api"
	"navwatch/internal/serve/viewer"
	"navwatch/navmesh"
)

// addViewer adds the page, and the routes that only it uses. Those are no promised interface.
func (s *Server) addViewer(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", leadToViewer)
	for pattern, handler := range map[string]http.HandlerFunc{
		"{$}":             viewer.ServePage,
		"app/":            viewer.ServePage,
		"world":           s.world,
		"explain":         s.explain,
		"crowd":           s.crowd,
		"navmesh/{i}/{j}": s.onTile(navmeshTile),
		"level/{i}/{j}":   s.onTile(s.levelTile((*viewer.Column).Triangles)),
		"voxels/{i}/{j}":  s.onTile(s.levelTile((*viewer.Column).Voxels)),
	} {
		mux.HandleFunc("GET "+viewer.Root+pattern, handler)
	}
}

// needsNoToken reports whether a request is for the page itself. A browser sends no token for a page's scripts, and
// the page must load to ask for one.
func needsNoToken(r *http.Request) bool {
	return r.Method == http.MethodGet && (r.URL.Path == "/" || viewer.IsPage(r.URL.Path))
}

// leadToViewer keeps a token, and gives a relative address, which is right behind a proxy too.
func leadToViewer(w http.ResponseWriter, r *http.Request) {
	page := url.URL{Path: "." + viewer.Root, RawQuery: r.URL.RawQuery}
	w.Header().Set("Location", page.String())
	w.WriteHeader(http.StatusFound)
}

func (s *Server) world(w http.ResponseWriter, r *http.Request) {
	builds := viewer.Builds{Last: s.snapshot(r.Context()), Watched: s.options.Watched}
	latest := s.latest.Load()
	builds.Failure = latest.failure
	if builds.Last != nil {
		builds.Report = latest.reportFor(builds.Last)
	}
	respond(w, http.StatusOK, s.sources.World(r.Context(), builds, r.URL.Query().Get("agent")))
}

// explain gives the reason why there is no answer, such as a stale store, as the answer's message.
func (s *Server) explain(w http.ResponseWriter, r *http.Request) {
	values := r.URL.Query()
	at, ok := api.ParsePoint(values.Get("at"))
	var to *[3]float64
	if ok && values.Has("to") {
		to = new([3]float64)
		*to, ok = api.ParsePoint(values.Get("to"))
	}
	if !ok {
		refuse(w, http.StatusBadRequest, "at and to are points; write them as in ?at=0,0,0")
		return
	}
	answer, err := s.sources.Explain(r.Context(), values.Get("agent"), at, to)
	if err != nil {
		answer = map[string]string{"message": err.Error()}
	}
	respond(w, http.StatusOK, answer)
}

// navmeshTile answers with an empty tile for one that is not there: a build may have removed it since it was listed.
func navmeshTile(w http.ResponseWriter, _ *http.Request, mesh *navmesh.Mesh, c geom.Coord) {
	t, _ := mesh.Tile(viewer.FrameOf(mesh).TileOut(c))
	respond(w, http.StatusOK, struct {
		api.Geometry
		Seconds float64 `json:"seconds"`
	}{api.GeometryOf(mesh, t), t.BuildTime.Seconds()})
}

func (s *Server) levelTile(encode func(*viewer.Column) ([]byte, error)) tileHandler {
	return func(w http.ResponseWriter, r *http.Request, mesh *navmesh.Mesh, c geom.Coord) {
		var data []byte
		column, err := s.sources.Column(r.Context(), mesh.Agent(), c)
		if column != nil {
			s.work(r, func() { data, err = encode(column) })
		}
		if err != nil {
			refuse(w, http.StatusConflict, "%v", err)
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(data) // the client has gone
	}
}
