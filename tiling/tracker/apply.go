package tracker

import "navwatch/internal/base/geom"

// apply makes the update's placements the level's, and tells the layers which objects have come and gone.
func (u *update) apply(stale []*use, files []*file) {
	for _, layer := range u.layers {
		if layer.tiles == nil {
			u.index(layer)
		}
	}
	gone, come := u.dropUnused(), []*object(nil)
	for _, use := range stale {
		gone, come = u.replace(use, gone, come)
	}
	u.blame(gone, come, files)
	for _, layer := range u.layers {
		layer.remove(gone)
		for _, o := range come {
			layer.add(o, o.on(layer.id).Hashes)
		}
	}
	u.ordered = u.ordered[:0]
	for i := range u.uses {
		p := u.placements[u.uses[i].key]
		p.source, u.ordered = u.uses[i].Source, append(u.ordered, p)
	}
	clear(u.ordered[len(u.ordered):cap(u.ordered)])
	u.adopt(files)
	u.Tracker.stage, u.Tracker.layers, u.Tracker.agents = u.stage, u.layers, u.agents
	u.manifestMarkup = u.markup
}

// index fills a new layer with the objects whose summaries have its layout.
func (u *update) index(layer *AgentGrid) {
	layer.tiles = map[geom.Coord]*column{}
	for _, p := range u.placements {
		for _, o := range p.objects {
			if b := o.on(layer.id); b != nil {
				layer.add(o, b.Hashes)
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
			u.unsaved[key], gone = true, append(gone, p.objects...)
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
		for at, layer := range u.layers {
			if kept.on(layer.id) == nil {
				layer.add(kept, o.binnings[at].Hashes)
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

// blame notes why tiles were touched. An object that has both gone and come under one name has changed.
func (u *update) blame(gone, come []*object, files []*file) {
	const hasGone, hasCome = 1, 2
	fates := make(map[Origin]int, len(gone))
	for _, o := range gone {
		fates[Origin{o.owner.fileName, o.name}] = hasGone
	}
	for _, o := range come {
		if origin := (Origin{o.owner.fileName, o.name}); fates[origin] != 0 {
			fates[origin] |= hasCome
		}
	}
	unchanged := map[string]bool{}
	for _, f := range files {
		if known := u.files[f.name]; known != nil && known.hash == f.hash {
			unchanged[f.name] = true
		}
	}
	for _, o := range append(gone[:len(gone):len(gone)], come...) {
		change := Added
		switch fate := fates[Origin{o.owner.fileName, o.name}]; {
		case unchanged[o.owner.fileName]:
			change = Placed
		case fate == hasGone|hasCome:
			change = Edited
		case o.gone:
			change = Removed
		}
		for _, layer := range u.layers {
			layer.blame(o, change)
		}
	}
}
