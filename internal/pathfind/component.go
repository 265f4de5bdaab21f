package pathfind

import "navwatch/internal/tile"

// Component returns the one that a spot is in.
func (m *Mesh) Component(s PolyPoint) tile.Component { return m.component(s.cell) }
