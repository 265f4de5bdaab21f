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

	"navwatch/internal/base/diag"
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

// Snapshot is one generation. It never changes.
type Snapshot struct {
	// Meshes has one for each agent, in the manifest's order.
	Meshes []*navmesh.Mesh
	// Areas are those that the meshes name.
	Areas []tile.Area
	// Report describes the build, if the store does.
	Report json.RawMessage
	// Identity tells apart generations of one number, as in a store that was replaced.
	Identity uint64
	// agent answers requests that name none.
	agent string
}

// NewService loads a store's navmeshes. Requests that name no agent get the given one; "" is the manifest's first.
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
	next, whole, err := s.read(s.Current())
	for err == nil && !whole {
		next, whole, err = s.read(next)
	}
	if old := s.Current(); err == nil && (!slices.Equal(next.Meshes, old.Meshes) || !bytes.Equal(next.Report, old.Report)) {
		s.current.Store(next)
	}
	s.seen.Store(&before)
	s.settled = err == nil && before.SettledBy(start)
	return err
}

// read takes several transactions, and reports whether they all saw one generation.
func (s *Service) read(old *Snapshot) (next *Snapshot, whole bool, err error) {
	var last uint64
	var agents []store.Mesh
	next = &Snapshot{agent: old.agent}
	if err := store.Read(context.Background(), s.store.Path(), func(r *store.Reader) error {
		g, err := r.Generation()
		if err == nil {
			next.Identity, agents, next.Report = r.Identity(), g.Meshes, r.Report()
			next.Areas = g.Areas
		}
		return err
	}); err != nil {
		return nil, false, err
	}
	var failure error
	for i := 0; i < len(agents) && failure == nil; i++ {
		mesh, unknown := old.Mesh(agents[i].Agent.Name)
		if unknown == nil {
			mesh, failure = mesh.Refresh()
		} else {
			mesh, failure = navmesh.Load(s.store, agents[i].Agent.Name)
		}
		if failure == nil {
			next.Meshes = append(next.Meshes, mesh)
		}
	}
	err = store.Read(context.Background(), s.store.Path(), func(r *store.Reader) error {
		last = r.Identity()
		return nil
	})
	if next.Identity == last { // otherwise an agent may only have gone
		err = failure
	}
	return next, next.Identity == last, err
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
	return nil, diag.New("unknown_agent", "the store has no agent %.60q; choose from %s, or add it to the manifest and build", agent, list(names))
}

// Answer carries out a request that is known to be well formed.
func (s *Snapshot) Answer(r Request) Answer {
	mesh, err := s.Mesh(r.Agent)
	if err != nil {
		return s.refuse(r, err)
	}
	r.chooseSeed()
	answer, err := r.answer(mesh)
	if err != nil {
		return s.refuse(r, err)
	}
	return answer
}

// AnswerText carries out a request as it was written.
func (s *Snapshot) AnswerText(text []byte) Answer {
	request, err := Decode(bytes.TrimPrefix(text, byteOrderMark))
	if err != nil {
		return s.refuse(request, err)
	}
	return s.Answer(request)
}

// refuse returns the answer to a request that cannot be carried out.
func (s *Snapshot) refuse(r Request, err error) Answer {
	return Answer{ID: r.ID, Generation: s.Generation(), Error: err.Error()}
}
