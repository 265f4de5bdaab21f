package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/tile"
	"navwatch/navmesh"
	"navwatch/store"
)

// Service keeps all of a store's navmeshes in memory, and follows the store when told to. It is safe for concurrent
// use.
type Service struct {
	store   *store.Store
	current atomic.Pointer[Snapshot]
	// seen is the file's stamp before it was last read.
	seen atomic.Pointer[filestamp.Stamp]

	refreshing sync.Mutex
	// settled is set if any later write must change that stamp.
	settled bool
}

// Snapshot is one generation. Its answers never change.
type Snapshot struct {
	// Meshes has a mesh for each agent, in the manifest's order.
	Meshes []*navmesh.Mesh
	// Areas are the areas that the meshes name.
	Areas []tile.Area
	// Report describes the build, if the store does.
	Report json.RawMessage
	// Identity tells apart generations of one number, as in a store that was replaced.
	Identity uint64
	// agent answers requests that name none.
	agent string
	views recentViews
}

// NewService loads a store's navmeshes. Requests that name no agent get the given agent; "" is the manifest's first.
func NewService(s *store.Store, agent string) (*Service, error) {
	service := &Service{store: s}
	service.current.Store(&Snapshot{agent: agent})
	if err := service.Refresh(); err != nil {
		return nil, err
	}
	_, err := service.Current().Mesh("")
	return service, err
}

// Current returns the generation that was read last.
func (s *Service) Current() *Snapshot { return s.current.Load() }

// Behind reports whether the store's file has been written since it was read. It does not wait for the store.
func (s *Service) Behind() bool {
	now, _ := filestamp.Of(s.store.Path()) // a missing file has the zero stamp
	return now != *s.seen.Load()
}

// Refresh moves to the store's current generation. After an error the service answers as before.
func (s *Service) Refresh() error {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if s.settled && !s.Behind() {
		return nil
	}
	start := time.Now()
	before, _ := filestamp.Of(s.store.Path()) // reading reports any error
	next, err := s.read(s.Current())
	if old := s.Current(); err == nil && (!slices.Equal(next.Meshes, old.Meshes) || !bytes.Equal(next.Report, old.Report)) {
		s.current.Store(next)
	}
	s.seen.Store(&before)
	s.settled = err == nil && before.SettledBy(start)
	return err
}

// read takes all of a generation in one transaction. It shares with old the tiles that have not changed.
func (s *Service) read(old *Snapshot) (*Snapshot, error) {
	next := &Snapshot{agent: old.agent}
	var unfinished []func() (*navmesh.Mesh, error)
	err := store.Read(context.Background(), s.store.Path(), func(r *store.Reader) error {
		g, err := r.Generation()
		if err != nil {
			return err
		}
		next.Identity, next.Areas, next.Report = r.Identity(), g.Areas, r.Report()
		for _, agent := range g.Agents() {
			earlier, _ := old.Mesh(agent) // nil for a new agent
			unfinished = append(unfinished, navmesh.Read(s.store, r, agent, earlier))
		}
		return nil
	})
	next.Meshes = make([]*navmesh.Mesh, len(unfinished))
	for i := 0; i < len(unfinished) && err == nil; i++ {
		next.Meshes[i], err = unfinished[i]()
	}
	return next, err
}

// Generation returns the build's number.
func (s *Snapshot) Generation() uint64 { return s.Meshes[0].Generation() }

// Mesh returns an agent's navmesh; "" is the service's default.
func (s *Snapshot) Mesh(agent string) (*navmesh.Mesh, error) {
	agent = cmp.Or(agent, s.agent)
	names := make([]string, 0, 4)
	for _, mesh := range s.Meshes {
		if agent == "" || agent == mesh.Agent() {
			return mesh, nil
		}
		names = append(names, mesh.Agent())
	}
	return nil, store.UnknownAgent(agent, names)
}

// Answer carries out a request that is known to be well formed. If the context ends during a search, that is the
// answer's error.
func (s *Snapshot) Answer(ctx context.Context, r Request) Answer {
	mesh, err := s.Mesh(r.Agent)
	if err != nil {
		return s.refuse(r, err)
	}
	r.chooseSeed()
	r.views = &s.views
	answer, err := r.answer(ctx, mesh)
	if err != nil {
		return s.refuse(r, err)
	}
	return answer
}

// AnswerText carries out a request as it was written. Unless mostWork is 0, no search does more work.
func (s *Snapshot) AnswerText(ctx context.Context, text []byte, mostWork int) Answer {
	request, err := Decode(bytes.TrimPrefix(text, byteOrderMark))
	if err != nil {
		return s.refuse(request, err)
	}
	if mostWork > 0 {
		request.MaxWork = min(cmp.Or(request.MaxWork, mostWork), mostWork)
	}
	return s.Answer(ctx, request)
}

// refuse returns the answer to a request that cannot be carried out.
func (s *Snapshot) refuse(r Request, err error) Answer {
	return Answer{ID: r.ID, Generation: s.Generation(), Error: err.Error()}
}
