package navmesh

import "navwatch/internal/pathfind/inside"

func init() {
	inside.Of = func(mesh any) inside.Mesh {
		m, _ := mesh.(*Mesh)
		return inside.Mesh{Mesh: m.search, Frame: m.cache.Frame, Grid: m.cache.Grid, AgentHeight: m.cache.Agent.Height}
	}
}
