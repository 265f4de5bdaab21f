package diff

import (
	"context"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/store"
)

// Result marshals to what "navwatch diff --json" prints.
type Result struct {
	Same bool `json:"same"`
	// Agents are those of the newer store, and then those that only the older has.
	Agents []*Agent `json:"agents"`
}

// Stores compares the agents of two stores by name: one of them, or all if the name is "".
func Stores(ctx context.Context, oldPath, newPath, agent string, tolerance float64) (*Result, error) {
	before, err := open(ctx, oldPath)
	if err != nil {
		return nil, err
	}
	after, err := open(ctx, newPath)
	if err != nil {
		return nil, err
	}
	names := slices.Concat(after.agents, slices.DeleteFunc(slices.Clone(before.agents), after.has))
	if agent != "" {
		if !slices.Contains(names, agent) {
			return nil, diag.New("unknown_agent", "neither store has an agent %.60q; choose from %q", agent, names)
		}
		names = []string{agent}
	}
	result := &Result{Same: true}
	for _, name := range names {
		old, err := before.navmesh(name)
		if err != nil {
			return nil, err
		}
		current, err := after.navmesh(name)
		if err != nil {
			return nil, err
		}
		a, err := Compare(ctx, old, current, tolerance)
		if err != nil {
			return nil, err
		}
		result.Same, result.Agents = result.Same && !a.Differs(), append(result.Agents, a)
	}
	return result, nil
}

// storeFile is a store with the names of its agents.
type storeFile struct {
	path       string
	agents     []string
	generation *store.Generation
}

func open(ctx context.Context, path string) (s storeFile, err error) {
	s.path = path
	if s.generation, err = store.Get(ctx, path, (*store.Reader).Generation); err == nil {
		s.agents = s.generation.Agents()
	}
	return s, err
}

func (s storeFile) has(agent string) bool { return slices.Contains(s.agents, agent) }

// navmesh is nil if the store lacks the agent.
func (s storeFile) navmesh(agent string) (*Navmesh, error) {
	if !s.has(agent) {
		return nil, nil
	}
	world, err := store.ReadWorld(s.path, agent)
	return &Navmesh{world, s.generation.Mesh(agent).MinIslandArea}, err
}
