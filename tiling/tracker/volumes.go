package tracker

import (
	"cmp"

	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/tiling"
)

// placedVolumes are a placement's mesh volumes on one grid, in the order of its annotations.
type placedVolumes struct {
	of      *placement
	volumes []*tiling.Volume
}

// volumeChange is what an update does to one grid's mesh volumes.
type volumeChange struct {
	// next holds the placements that have any, by their keys.
	next map[string]placedVolumes
	// restored are those of the last build, which a new grid must have before it can tell what has changed.
	restored, gone, come []*tiling.Volume
}

// prepareVolumes quantizes the mesh volumes that a grid lacks.
func (u *update) prepareVolumes(grid *AgentGrid) (change volumeChange, err error) {
	last := grid.volumesOf
	if grid.tiles == nil {
		last = map[string]placedVolumes{}
		for key, p := range u.placements {
			volumes, err := grid.Layout.Volumes(u.pool, p.annotations.MeshVolumes)
			if err != nil {
				return change, err
			}
			if len(volumes) > 0 {
				last[key], change.restored = placedVolumes{p, volumes}, append(change.restored, volumes...)
			}
		}
	}
	change.next = make(map[string]placedVolumes, len(last))
	for i := range u.uses {
		key, p := u.uses[i].key, cmp.Or(u.uses[i].next, u.uses[i].known)
		if len(p.annotations.MeshVolumes) == 0 {
			continue
		}
		if last[key].of != p || grid.tiles == nil {
			for _, v := range p.annotations.MeshVolumes {
				if err := grid.Layout.CheckVolume(v, u.world.Frame); err != nil {
					return change, err
				}
			}
		}
		if change.next[key], err = u.follow(grid, last[key], p, &change); err != nil {
			return change, err
		}
	}
	for key, placed := range last {
		if change.next[key].of == nil {
			change.gone = append(change.gone, placed.volumes...)
		}
	}
	return change, nil
}

// follow returns a placement's volumes, which are the last ones wherever they are the same, and notes the rest.
func (u *update) follow(grid *AgentGrid, last placedVolumes, p *placement, change *volumeChange) (placedVolumes, error) {
	if last.of == p {
		return last, nil
	}
	type identity struct {
		name string
		id   uint64
		area tile.AreaID
	}
	identityOf := func(v scene.MeshVolume) identity { return identity{v.Name, v.ID(), v.Area} }
	known := make(map[identity][]*tiling.Volume, len(last.volumes))
	for i, v := range last.volumes {
		id := identityOf(last.of.annotations.MeshVolumes[i])
		known[id] = append(known[id], v)
	}
	next := placedVolumes{p, make([]*tiling.Volume, len(p.annotations.MeshVolumes))}
	var added []scene.MeshVolume
	var places []int
	for i, v := range p.annotations.MeshVolumes {
		if id := identityOf(v); len(known[id]) > 0 {
			next.volumes[i], known[id] = known[id][0], known[id][1:]
		} else {
			added, places = append(added, v), append(places, i)
		}
	}
	come, err := grid.Layout.Volumes(u.pool, added)
	if err != nil {
		return next, err
	}
	for k, i := range places {
		next.volumes[i] = come[k]
	}
	change.come = append(change.come, come...)
	for _, left := range known {
		change.gone = append(change.gone, left...)
	}
	return next, nil
}

// replaceVolumes applies a change to a grid whose objects are up to date.
func (g *AgentGrid) replaceVolumes(change volumeChange, verdicts *verdicts) {
	g.volumes.Replace(nil, change.restored)
	g.volumes.Replace(change.gone, change.come)
	for key, placed := range change.next {
		if g.volumesOf[key].of != placed.of {
			for i, v := range placed.volumes {
				v.From = placed.of.annotations.MeshVolumes[i].Origin() // its line may have changed
			}
		}
	}
	g.volumesOf = change.next
	for _, v := range change.gone {
		g.blameVolume(v, verdicts.on(v.From, Removed))
	}
	for _, v := range change.come {
		g.blameVolume(v, verdicts.on(v.From, Added))
	}
}

func (g *AgentGrid) blameVolume(v *tiling.Volume, cause Cause) {
	count, candidates := v.Candidates()
	if count > float64(g.Len()) {
		candidates = g.All()
	}
	for c := range candidates {
		if g.Has(c) && g.Layout.SeesVolume(c, v) {
			g.touch(c, cause)
		}
	}
}
