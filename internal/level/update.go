package level

import (
	"context"
	"slices"

	"navwatch/internal/geom"
	"navwatch/internal/scene"
	"navwatch/internal/scene/work"
	"navwatch/manifest"
	"navwatch/tiling"
)

// Sources is what a level is brought up to date with.
type Sources struct {
	Manifest *manifest.Manifest
	Listing  *scene.Listing
	// Settled reports whether a file that has lost all its faces is to be believed. Nil believes every one.
	Settled func(scene.File) bool
}

// update is one update under way. It changes the level only once nothing can fail.
type update struct {
	*Level
	pool    *work.Pool
	stage   scene.Stage
	layers  []*Layer
	agents  []*Layer
	layouts []uint64
	uses    []use
	// shapes has those of each layer.
	shapes [][]shape
}

// use is a placement that the manifest asks for.
type use struct {
	scene.Use
	key string
	// known is the placement as it was, and next what it becomes if that is something else.
	known, next *placement
	// kept has, for each of next's objects, the known one that is the same, or nil.
	kept []*object
}

// Update brings the level up to date on at most jobs goroutines. The error is the context's, or joins a diagnostic
// for each file at fault; the level is then as it was.
func (l *Level) Update(ctx context.Context, sources Sources, jobs int) error {
	u := &update{Level: l, pool: work.NewPool(ctx, jobs), stage: scene.StageOf(sources.Manifest)}
	if err := u.chooseLayers(sources.Manifest.Agents); err != nil {
		return err
	}
	if err := u.findShapes(sources.Manifest); err != nil {
		return err
	}
	needed := u.findUses(sources.Listing)
	files, err := l.survey(u.pool, sources, needed)
	if err != nil {
		return err
	}
	var stale []*use
	for i := range u.uses {
		if use := &u.uses[i]; !u.isCurrent(use.known, files[use.File]) {
			stale = append(stale, use)
		}
	}
	if err := u.pool.Each(len(stale), func(i int) error { return u.place(stale[i], files[stale[i].File]) }); err != nil {
		return err
	}
	for at := range u.layers {
		if err := u.bin(stale, at); err != nil {
			return err
		}
	}
	u.apply(stale, files)
	u.applyShapes()
	return nil
}

func (u *update) chooseLayers(agents []manifest.Agent) error {
	for _, agent := range agents {
		layout, err := tiling.NewLayout(agent, u.stage.Bounds)
		if err != nil {
			return err
		}
		id := layout.ID()
		at := slices.Index(u.layouts, id)
		if at < 0 {
			layer := &Layer{layout: layout, id: id, touched: map[geom.Coord][]Cause{}}
			if known := slices.IndexFunc(u.Level.layers, func(l *Layer) bool { return l.id == id }); known >= 0 {
				layer = u.Level.layers[known]
			}
			at, u.layouts, u.layers = len(u.layers), append(u.layouts, id), append(u.layers, layer)
		}
		u.agents = append(u.agents, u.layers[at])
	}
	return nil
}

// findUses matches the listing's uses to placements, and returns which files must be parsed even if they are the same.
func (u *update) findUses(listing *scene.Listing) (needed []bool) {
	needed, u.uses = make([]bool, len(listing.Files)), make([]use, len(listing.Uses))
	repeats := make(map[string]int, len(u.uses))
	var source *manifest.Source
	var id uint64
	for i, listed := range listing.Uses {
		if listed.Source != source {
			source, id = listed.Source, scene.PlacementID(listed.Source, u.stage)
		}
		name := listing.Files[listed.File].Name
		key := placementKey(name, id, 0)
		if repeats[key]++; repeats[key] > 1 {
			key = placementKey(name, id, repeats[key]-1)
		}
		u.uses[i] = use{Use: listed, key: key, known: u.placements[key]}
		needed[listed.File] = needed[listed.File] || !u.isCurrent(u.uses[i].known, u.files[name])
	}
	return needed
}

func (u *update) isCurrent(p *placement, f *file) bool {
	return p != nil && f != nil && p.hash == f.hash && slices.Equal(p.layouts, u.layouts)
}

// place makes a use's next placement. Objects that are as they were take over their binnings.
func (u *update) place(use *use, f *file) error {
	result, err := f.content.Place(u.pool, use.Source, u.stage)
	if err != nil {
		return err
	}
	placed := result.Objects
	type identity struct {
		name string
		id   uint64
	}
	known := map[identity][]*object{}
	if use.known != nil {
		for _, o := range use.known.objects {
			known[identity{o.name, o.id}] = append(known[identity{o.name, o.id}], o)
		}
	}
	next := &placement{key: use.key, fileName: f.name, hash: f.hash, layouts: u.layouts, matched: result.Matched, loaded: true}
	next.markers = result.Markers
	use.next, use.kept, next.objects = next, make([]*object, len(placed)), make([]*object, len(placed))
	for i := range placed {
		p := &placed[i]
		o := &object{
			owner: next, name: p.Name, id: p.ID(), triangles: p.SourceTriangles, box: p.Box,
			placed: p, binnings: make([]binning, len(u.layouts)),
		}
		if same := known[identity{o.name, o.id}]; len(same) > 0 {
			use.kept[i], known[identity{o.name, o.id}] = same[0], same[1:]
		}
		next.objects[i] = o
	}
	return nil
}

// bin gives the objects of the next placements their binnings on one layer.
func (u *update) bin(stale []*use, at int) error {
	var unbinned []*object
	for _, use := range stale {
		for i, o := range use.next.objects {
			if kept := use.kept[i]; kept != nil && kept.on(u.layouts[at]) != nil {
				o.binnings[at] = *kept.on(u.layouts[at])
			} else {
				unbinned = append(unbinned, o)
			}
		}
	}
	return u.layers[at].bin(u.pool, unbinned, u.stage.Frame)
}

func (l *Layer) bin(pool *work.Pool, objects []*object, frame geom.Frame) error {
	placed := make([]*scene.Object, len(objects))
	for i, o := range objects {
		placed[i] = o.placed
	}
	binnings, err := l.layout.Bin(pool, placed, frame)
	if err != nil {
		return err
	}
	for i, o := range objects {
		*o.on(l.id) = binning{binnings[i].Footprint, binnings[i]}
	}
	return nil
}
