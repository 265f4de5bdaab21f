package navmesh

import "navwatch/internal/base/diag"

// Door is an object with the role "door".
type Door struct {
	// Name need not be unique. Closing it closes every door and link that has it.
	Name string
	// Bounds holds the least and greatest corner of the object.
	Bounds [2][3]float64
}

// Doors returns the level's doors, open or closed, ordered by name.
func (m *Mesh) Doors() []Door {
	doors := make([]Door, len(m.cache.Doors.All()))
	for i, door := range m.cache.Doors.All() {
		doors[i] = Door{door.Name, m.bounds(door.Box())}
	}
	return doors
}

// closedLinks returns those of some names that links have. It fails if one names nothing.
func (m *Mesh) closedLinks(names []string) (map[string]bool, error) {
	links := map[string]bool{}
	for _, name := range names {
		if _, found := m.cache.Doors.Link(name); found {
			links[name] = true
		} else if len(m.cache.Doors.Named(name)) == 0 {
			return nil, diag.New("unknown_door", "the navmesh has no door and no link named %.60q; %s", name, m.cache.Doors.Advice(name))
		}
	}
	return links, nil
}
