package tracker

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
)

// apply makes the update's placements the tracker's, and tells the grids which objects have come and gone.
func (u *update) apply() {
	for _, grid := range u.grids {
		if grid.tiles == nil {
			u.index(grid)
		}
	}
	gone, come := u.dropUnused(), []*object(nil)
	for i := range u.uses {
		if use := &u.uses[i]; use.next != nil {
			gone, come = u.replace(use, gone, come)
		}
	}
	verdicts := u.judge(gone, come)
	for i, grid := range u.grids {
		for _, o := range gone {
			grid.blame(o, verdicts.on(o.origin(), Removed))
		}
		grid.remove(gone)
		for _, o := range come {
			grid.blame(o, verdicts.on(o.origin(), Added))
			grid.add(o, o.on(grid.id).Hashes)
		}
		grid.replaceShapes(u.shapes[i])
		grid.replaceVolumes(u.volumes[i], verdicts)
	}
	u.storedShapes = nil
	u.unsaved[shapesSummary] = true
	u.ordered = make([]*placement, len(u.uses))
	for i := range u.uses {
		u.ordered[i] = u.placements[u.uses[i].key]
		u.ordered[i].source = u.uses[i].Source
		u.markup.Append(&u.ordered[i].annotations.Markup)
	}
	u.adopt(u.found)
	u.Tracker.world, u.Tracker.grids, u.Tracker.agents = u.world, u.grids, u.agents
	u.Tracker.markup = new(u.markup)
}

// index fills a new grid with the shapes and objects whose summaries have its layout.
func (u *update) index(grid *AgentGrid) {
	grid.tiles = map[geom.Coord]*column{}
	grid.restoreShapes(u.storedShapes[grid.id])
	for _, p := range u.placements {
		for _, o := range p.objects {
			if b := o.on(grid.id); b != nil {
				grid.add(o, b.Hashes)
			}
		}
	}
}

// dropUnused forgets the placements that the manifest no longer asks for, and returns their objects.
func (u *update) dropUnused() (gone []*object) {
	used := make(map[*placement]bool, len(u.uses))
	for i := range u.uses {
		used[u.uses[i].known] = true
	}
	for key, p := range u.placements {
		if !used[p] {
			delete(u.placements, key)
			u.unsaved[key] = true
			gone = append(gone, p.objects...)
		}
	}
	for _, o := range gone {
		o.gone = true
	}
	return gone
}

// replace installs a use's next placement. An object that is kept stays the same value, which the tiles point to.
func (u *update) replace(use *use, gone, come []*object) (allGone, allCome []*object) {
	var known []*object
	if use.known != nil {
		known = use.known.objects
	}
	for _, o := range known {
		o.gone = true
	}
	for i, o := range use.next.objects {
		kept := use.kept[i]
		if kept == nil {
			come = append(come, o)
			continue
		}
		for at, grid := range u.grids {
			if kept.on(grid.id) == nil {
				grid.add(kept, o.binnings[at].Hashes)
			}
		}
		*kept, use.next.objects[i] = *o, kept
	}
	for _, o := range known {
		if o.gone {
			gone = append(gone, o)
		}
	}
	use.next.total()
	u.placements[use.key], u.unsaved[use.key] = use.next, true
	return gone, come
}

// verdicts say why objects and mesh volumes have gone or come.
type verdicts struct {
	gone, come map[scene.Origin]bool
	// unchanged holds the names of the files that are as they were.
	unchanged map[string]bool
}

func (u *update) judge(gone, come []*object) *verdicts {
	v := &verdicts{make(map[scene.Origin]bool, len(gone)), map[scene.Origin]bool{}, map[string]bool{}}
	for _, o := range gone {
		v.gone[withoutLine(o.origin())] = true
	}
	for _, change := range u.volumes {
		for _, volume := range change.gone {
			v.gone[withoutLine(volume.From)] = true
		}
		for _, volume := range change.come {
			v.come[withoutLine(volume.From)] = true
		}
	}
	for _, o := range come {
		if origin := withoutLine(o.origin()); v.gone[origin] {
			v.come[origin] = true
		}
	}
	for _, f := range u.found {
		if known := u.files[f.name]; known != nil && known.hash == f.hash {
			v.unchanged[f.name] = true
		}
	}
	return v
}

// on returns the cause for what was added or removed. What has both gone and come under one name has changed.
// What was removed has no line, since another object may be there now.
func (v *verdicts) on(origin scene.Origin, change Change) Cause {
	named := withoutLine(origin)
	if change == Removed {
		origin = named
	}
	switch {
	case v.unchanged[origin.File]:
		change = Placed
	case v.gone[named] && v.come[named]:
		change = Edited
	}
	return Cause{origin, change, false}
}

func withoutLine(origin scene.Origin) scene.Origin {
	return scene.Origin{File: origin.File, Object: origin.Object}
}

func (o *object) origin() scene.Origin {
	return scene.Origin{File: o.owner.fileName, Line: o.line, Object: o.name}
}
