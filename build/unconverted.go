package build

import (
	"errors"

	"navwatch/internal/base/diag"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
	"navwatch/store"
)

// statusBeforeConversion turns an error that only names unconverted files into a stale status, and returns any other
// as it is. Which tiles such files change is unknown, so the status counts the stored tiles and lists no dirty ones.
func statusBeforeConversion(m *manifest.Manifest, stored *store.Contents, err error) (*Status, error) {
	var reasons []Reason
	for _, problem := range diag.All(err) {
		if !errors.Is(problem, convert.ErrNotConverted) {
			return nil, err
		}
		reasons = append(reasons, Reason{Code: problem.Code, Message: problem.Error(), File: problem.File})
	}
	current := stored.Current()
	tiles := map[string]int{}
	for _, mesh := range current.Meshes {
		tiles[mesh.Agent.Name] = len(mesh.Records)
	}
	status := &Status{Generation: current.Number, Stale: true}
	for _, agent := range m.Agents {
		status.Agents = append(status.Agents, AgentStatus{Name: agent.Name, Tiles: tiles[agent.Name], Reasons: reasons, Dirty: []DirtyTile{}})
	}
	return status, nil
}
