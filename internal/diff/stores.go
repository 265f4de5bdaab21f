package diff

import (
	"context"
	"slices"

	"navwatch/internal/diag"
	"navwatch/internal/tile"
	"navwatch/internal/tiledb"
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
		old, err := before.world(name)
		if err != nil {
			return nil, err
		}
		current, err := after.world(name)
		if err != nil {
			return nil, err
		}
		a, err := Worlds(ctx, old, current, tolerance)
		if err != nil {
			return nil, err
		}
		result.Same, result.Agents = result.Same && !a.Differs(), append(result.Agents, a)
	}
	return result, nil
}

// storeFile is a store with the names of its agents.
type storeFile struct {
	path   string
	agents []string
}

func open(ctx context.Context, path string) (s storeFile, err error) {
	s.path = path
	err = tiledb.Read(ctx, path, func(r *tiledb.Reader) error {
		g, err := r.Generation()
		if err != nil {
			return err
		}
		for _, mesh := range g.Meshes {
			s.agents = append(s.agents, mesh.Agent.Name)
		}
		return nil
	})
	return s, err
}

func (s storeFile) has(agent string) bool { return slices.Contains(s.agents, agent) }

// world is nil if the store lacks the agent.
func (s storeFile) world(agent string) (*tile.World, error) {
	if !s.has(agent) {
		return nil, nil
	}
	return tiledb.ReadWorld(s.path, agent)
}
