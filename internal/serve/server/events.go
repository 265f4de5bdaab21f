package server

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"navwatch/build"
	"navwatch/internal/serve/api"
	"navwatch/navmesh"
)

const (
	// backlog is how many events a client may fall behind before it is cut off.
	backlog = 64
	// keepAlive is shorter than the time after which proxies drop a silent connection.
	keepAlive = 15 * time.Second
)

// builtEvent is a watch's event with the tiles that have changed since the last event.
type builtEvent struct {
	Event string `json:"event"`
	*build.Report
	Agents []agentEvent `json:"agents"`
	// Changed unites the agents' lists.
	Changed [][2]int `json:"changed"`
}

type agentEvent struct {
	build.AgentReport
	Changed [][2]int `json:"changed"`
}

// newBuiltEvent takes nil for a snapshot that there is not.
func newBuiltEvent(report *build.Report, before, now *api.Snapshot) builtEvent {
	event := builtEvent{Event: "built", Report: report, Changed: [][2]int{}}
	for _, agent := range report.Agents {
		changed := append([][2]int{}, changedTiles(agent.Name, before, now)...)
		event.Agents = append(event.Agents, agentEvent{agent, changed})
		event.Changed = append(event.Changed, changed...)
	}
	slices.SortFunc(event.Changed, func(a, b [2]int) int { return slices.Compare([]int{a[1], a[0]}, []int{b[1], b[0]}) })
	event.Changed = slices.Compact(event.Changed)
	return event
}

func changedTiles(agent string, before, now *api.Snapshot) [][2]int {
	if now == nil {
		return nil
	}
	mesh, err := now.Mesh(agent)
	if err != nil {
		return nil
	}
	var earlier *navmesh.Mesh
	if before != nil {
		earlier, _ = before.Mesh(agent) // nil for a new agent
	}
	return mesh.ChangedSince(earlier)
}

// hub hands each event to all listeners, and waits for none.
type hub struct {
	mutex     sync.Mutex
	listeners map[chan []byte]bool
}

// eventID names what a client knows once it has heard of a snapshot, which may be nil. The generation's number is not
// enough, since a new store counts from 1 again.
func eventID(s *api.Snapshot) string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%d-%016x", s.Generation(), s.Identity)
}

// frame encodes a server-sent event. Only events about builds have an id.
func frame(id string, event any) (text []byte) {
	if id != "" {
		text = fmt.Appendf(text, "id: %s\n", id)
	}
	return fmt.Appendf(text, "data: %s\n", encode(event))
}

func (h *hub) send(id string, event any) {
	text := frame(id, event)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for listener := range h.listeners {
		select {
		case listener <- text:
		default:
			h.drop(listener)
		}
	}
}

func (h *hub) drop(listener chan []byte) {
	if h.listeners[listener] {
		delete(h.listeners, listener)
		close(listener)
	}
}

// join returns a channel that is closed when the listener falls behind.
func (h *hub) join() (events chan []byte, leave func()) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	events = make(chan []byte, backlog)
	if h.listeners == nil {
		h.listeners = map[chan []byte]bool{}
	}
	h.listeners[events] = true
	return events, func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		h.drop(events)
	}
}

// sendNow writes a part of a stream, and reports whether the client takes more.
func sendNow(w http.ResponseWriter, r *http.Request, text []byte) bool {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // the write reports a connection that is gone
	_, err := w.Write(text)
	return err == nil && control.Flush() == nil && r.Method != http.MethodHead
}

func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	events, leave := s.hub.join()
	defer leave()
	w.Header().Set("Content-Type", "text/event-stream")
	text := []byte(": connected\n\n")
	switch last, now := r.Header.Get("Last-Event-ID"), s.snapshot(r.Context()); {
	case now == nil:
	case last == "": // or a client that loses its connection before the next build would have no id to come back with
		text = fmt.Appendf(text, "id: %s\n\n", eventID(now))
	case last != eventID(now):
		text = append(text, frame(eventID(now), map[string]any{"event": "missed", "generation": now.Generation()})...)
	}
	idle := time.NewTicker(keepAlive)
	defer idle.Stop()
	for open := true; open; {
		if !sendNow(w, r, text) {
			return
		}
		select {
		case text, open = <-events:
		case <-idle.C:
			text = []byte(":\n\n")
		case <-r.Context().Done():
			return
		case <-s.stopping:
			return
		}
	}
}
