package query

import (
	"cmp"
	"sync"

	"navwatch/navmesh"
	"navwatch/store"
)

// Service answers requests from whole navmeshes, which it keeps in memory.
type Service struct {
	store *store.Store
	agent string

	mutex  sync.Mutex
	meshes map[string]*navmesh.Mesh
}

// NewService loads a store's navmeshes. Requests that name no agent get the given one; "" is the manifest's first.
func NewService(s *store.Store, agent string) (*Service, error) {
	service := &Service{store: s, agent: agent}
	if _, err := service.Refresh(); err != nil {
		return nil, err
	}
	return service, nil
}

// Refresh moves all agents to the store's current generation. After an error the service answers as before.
func (s *Service) Refresh() (changed bool, err error) {
	mesh, err := navmesh.Load(s.store, s.agent)
	if err != nil {
		return false, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	changed = s.meshes == nil || s.meshes[s.agent].Generation() != mesh.Generation()
	s.meshes = map[string]*navmesh.Mesh{s.agent: mesh}
	return changed, nil
}

// Generation returns the number of the build that answers now.
func (s *Service) Generation() uint64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.meshes[s.agent].Generation()
}

// Mesh returns the navmesh that answers for an agent now; "" is the service's default.
func (s *Service) Mesh(agent string) (*navmesh.Mesh, error) {
	agent = cmp.Or(agent, s.agent)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.meshes[agent] == nil {
		mesh, err := navmesh.Load(s.store, agent)
		if err != nil {
			return nil, err
		}
		s.meshes[agent] = mesh
	}
	return s.meshes[agent], nil
}
