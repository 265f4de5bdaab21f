package tracker

import (
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/manifest"
)

// AgentIndex returns an agent's place in the manifest, which is also that of its [AgentGrid]. The name "" is the first.
func AgentIndex(m *manifest.Manifest, name string) (int, error) {
	var known []string
	for i, agent := range m.Agents {
		if name == "" || name == agent.Name {
			return i, nil
		}
		known = append(known, strconv.Quote(agent.Name))
	}
	return 0, diag.New("unknown_agent", "the manifest has no agent %.60q; choose from %s, or add an [[agent]]",
		name, strings.Join(known, ", ")).In(m.Path, 0)
}
