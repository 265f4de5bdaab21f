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
	// Agents are the newer store's agents, and then the agents that only the older has.
	Agents []*Agent `json:"agents"`
}

// Has reports whether any agent has ground with one of some changes.
func (r *Result) Has(changes []Change) bool {
	return slices.ContainsFunc(r.Agents, func(a *Agent) bool {
		return slices.ContainsFunc(a.Regions, func(region Region) bool { return slices.Contains(changes, region.Change) })
	})
}

// Stores compares the agents of two stores by name: one of them, or all if the name is "".
func Stores(ctx context.Context, oldPath, newPath, agent string, tolerance float64) (*Result, error) {
	before, err := store.Get(ctx, oldPath, (*store.Reader).Generation)
	if err != nil {
		return nil, err
	}
	after, err := store.Get(ctx, newPath, (*store.Reader).Generation)
	if err != nil {
		return nil, err
	}
	names := after.Agents()
	removed := slices.DeleteFunc(before.Agents(), func(name string) bool { return slices.Contains(names, name) })
	names = append(names, removed...)
	if agent != "" {
		if !slices.Contains(names, agent) {
			return nil, diag.New("unknown_agent", "neither store has an agent %.60q; choose from %q", agent, names)
		}
		names = []string{agent}
	}
	result := &Result{}
	for _, name := range names {
		old, err := readNavmesh(oldPath, before, name)
		if err != nil {
			return nil, err
		}
		current, err := readNavmesh(newPath, after, name)
		if err != nil {
			return nil, err
		}
		a, err := Compare(ctx, old, current, tolerance)
		if err != nil {
			return nil, err
		}
		result.Agents = append(result.Agents, a)
	}
	result.Same = !slices.ContainsFunc(result.Agents, (*Agent).Differs)
	return result, nil
}

// readNavmesh returns nil if the store's generation lacks the agent.
func readNavmesh(path string, g *store.Generation, agent string) (*Navmesh, error) {
	if !slices.Contains(g.Agents(), agent) {
		return nil, nil
	}
	world, err := store.ReadWorld(path, agent)
	return &Navmesh{world, g.Mesh(agent).MinIslandArea}, err
}
