package server

import (
	"bytes"
	"net/http"
	"strconv"
	"time"

	"navwatch/internal/serve/api"
	"navwatch/internal/serve/viewer"
)

const (
	// mostCrowds may walk at once, for all pages together.
	mostCrowds = 8
	// crowdStep is the time from one frame of a crowd to the next.
	crowdStep = 50 * time.Millisecond
)

// crowd sends a line of JSON for each step of a crowd, until all have arrived. The crowd belongs to the request, so it
// ends when the page goes.
func (s *Server) crowd(w http.ResponseWriter, r *http.Request) {
	values := r.URL.Query()
	from, hasFrom := api.ParsePoint(values.Get("from"))
	to, hasTo := api.ParsePoint(values.Get("to"))
	count, err := strconv.Atoi(values.Get("count"))
	if !hasFrom || !hasTo || err != nil || count < 1 || count > viewer.MostAgents {
		refuse(w, http.StatusBadRequest, "a crowd needs two points and 1 to %d agents; write them as in ?from=0,0,0&to=9,0,9&count=50", viewer.MostAgents)
		return
	}
	if !s.crowds.TryAcquire(1) {
		refuse(w, http.StatusTooManyRequests, "%d crowds are walking already; clear one in another page", mostCrowds)
		return
	}
	defer s.crowds.Release(1)
	now, ok := s.built(w, r)
	if !ok {
		return
	}
	var crowd *viewer.Crowd
	mesh, err := now.Mesh(values.Get("agent"))
	if err == nil && !s.work(r, func() { crowd, err = viewer.NewCrowd(mesh, from, to, count) }) {
		return
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "%v", err)
		return
	}
	s.streamCrowd(w, r, crowd, mesh.Agent())
}

// streamCrowd sends no frame that is like the last. A last line with an error says why the crowd cannot go on.
func (s *Server) streamCrowd(w http.ResponseWriter, r *http.Request, crowd *viewer.Crowd, agent string) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	steps := time.NewTicker(s.crowdPace)
	defer steps.Stop()
	var sent []byte
	for {
		line := encode(crowd.Frame())
		if !bytes.Equal(line, sent) && !sendNow(w, r, line) || crowd.Arrived() {
			return
		}
		sent = line
		select {
		case <-steps.C:
		case <-r.Context().Done():
			return
		case <-s.stopping:
			return
		}
		mesh, err := s.current().Mesh(agent)
		if err == nil && !s.work(r, func() { err = crowd.Step(mesh, crowdStep.Seconds()) }) {
			return
		}
		if err != nil {
			sendNow(w, r, encode(map[string]string{"error": err.Error()}))
			return
		}
	}
}
