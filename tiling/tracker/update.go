package tracker

import (
	"context"
	"errors"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/manifest"
	"navwatch/tiling"
)

// Sources is what a tracker is brought up to date with.
type Sources struct {
	Manifest *manifest.Manifest
	// Listing is made by the update if it is nil.
	Listing *source.Listing
	// Settled reports whether a file that has lost all its faces is to be believed. Nil believes every one.
	Settled func(source.File) bool
	// Warn, if set, is given early any of the [Tracker.Warnings] that explains why the update will be long.
	Warn func(*diag.Diagnostic)
}

// update is one update under way. It changes the tracker only once nothing can fail.
type update struct {
	*Tracker
	pool    *parallel.Pool
	warn    func(*diag.Diagnostic)
	world   scene.WorldSettings
	names   uint64
	markup  scene.Markup
	grids   []*AgentGrid
	agents  []*AgentGrid
	layouts []uint64
	uses    []use
	// found has what is now true of each listed file, and usesOf its uses.
	found  []*file
	usesOf [][]*use
	// origins has those of each listed file, or of its last version that could be read.
	origins [][]mesh.Origin
	// binned has for each grid the objects that have been binned on it, and tileCounts no less than the number of their tiles.
	binned     [][]*object
	tileCounts []int
	// shapes has the shapes of each grid.
	shapes [][]tiling.Shape
	// volumes has the change to each grid's mesh volumes.
	volumes []volumeChange
}

// use is a placement that the manifest asks for.
type use struct {
	source.Use
	key string
	// known is the placement as it was, and next what it becomes if that is something else.
	known, next *placement
	// kept has, for each of next's objects, the known one that is the same, or nil.
	kept []*object
}

// Update brings the tracker up to date on at most jobs goroutines. The error is the context's, or joins a diagnostic
// for each file that is wrong; the tracker is then as it was.
func (t *Tracker) Update(ctx context.Context, sources Sources, jobs int) error {
	if sources.Listing == nil {
		var err error
		if sources.Listing, err = source.List(sources.Manifest); err != nil {
			// A scratch tracker reads the files that were found, so that all errors are reported at once.
			scratch := New(t.traits)
			scratch.Limit(Budget{Bytes: t.memory.Bytes})
			return errors.Join(err, scratch.Update(ctx, sources, jobs))
		}
	}
	// Which files are only libraries shows once they are read, so the update starts from what was known, and may start again.
	uses, _ := sources.Listing.UsesWithoutLibraries(func(i int) []mesh.Origin {
		if f := t.files[sources.Listing.Files[i].Name]; f != nil {
			return f.origins
		}
		return nil
	})
	for {
		found, err := t.updateUses(ctx, sources, uses, jobs)
		if found == nil {
			return err
		}
		uses = found
	}
}

// updateUses brings the tracker up to date, unless the files call for other uses than these. It then returns those.
func (t *Tracker) updateUses(ctx context.Context, sources Sources, uses []source.Use, jobs int) ([]source.Use, error) {
	u := &update{Tracker: t, pool: parallel.NewPool(ctx, jobs), warn: sources.Warn, world: scene.WorldSettingsOf(sources.Manifest)}
	u.markup, u.names = scene.MarkupOf(sources.Manifest), scene.NamesID(u.world)
	if err := u.chooseGrids(sources.Manifest.Agents); err != nil {
		return nil, err
	}
	for _, grid := range u.grids {
		shapes, err := grid.Layout.Shapes(&u.markup)
		if err != nil {
			return nil, err
		}
		u.shapes = append(u.shapes, shapes)
	}
	u.binned, u.tileCounts = make([][]*object, len(u.grids)), make([]int, len(u.grids))
	err := u.survey(sources, u.findUses(sources.Listing, uses))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	found, warnings := sources.Listing.UsesWithoutLibraries(func(i int) []mesh.Origin { return u.origins[i] })
	if !slices.Equal(found, uses) {
		return found, nil
	}
	if err != nil {
		return nil, err
	}
	for _, grid := range u.grids {
		change, err := u.prepareVolumes(grid)
		if err != nil {
			return nil, err
		}
		u.volumes = append(u.volumes, change)
	}
	u.apply()
	t.libraryWarnings = warnings
	return nil, nil
}

func (u *update) chooseGrids(agents []manifest.Agent) error {
	for _, agent := range agents {
		layout, err := tiling.NewLayout(agent, u.world.Bounds, u.traits)
		if err != nil {
			return err
		}
		id := layout.ID()
		at := slices.Index(u.layouts, id)
		if at < 0 {
			grid := &AgentGrid{Layout: layout, id: id, touched: map[geom.Coord][]Cause{}, memory: u.memory}
			if known := slices.IndexFunc(u.Tracker.grids, func(l *AgentGrid) bool { return l.id == id }); known >= 0 {
				grid = u.Tracker.grids[known]
			}
			at, u.layouts, u.grids = len(u.grids), append(u.layouts, id), append(u.grids, grid)
		}
		u.agents = append(u.agents, u.grids[at])
	}
	return nil
}

// findUses matches some of the listing's uses to placements, and returns which files must be parsed even if they are the same.
func (u *update) findUses(listing *source.Listing, uses []source.Use) (needed []bool) {
	needed, u.uses = make([]bool, len(listing.Files)), make([]use, len(uses))
	u.usesOf = make([][]*use, len(listing.Files))
	repeats := make(map[string]int, len(u.uses))
	var source *manifest.Source
	var id uint64
	for i, listed := range uses {
		if listed.Source != source {
			source, id = listed.Source, scene.PlacementID(listed.Source, u.world)
		}
		name := listing.Files[listed.File].Name
		key := placementKey(name, id, 0)
		repeats[key]++
		if repeats[key] > 1 {
			key = placementKey(name, id, repeats[key]-1)
		}
		u.uses[i] = use{Use: listed, key: key, known: u.placements[key]}
		u.usesOf[listed.File] = append(u.usesOf[listed.File], &u.uses[i])
		needed[listed.File] = needed[listed.File] || !u.isCurrent(u.uses[i].known, u.files[name])
	}
	for i, listed := range listing.Files {
		if f := u.files[listed.Name]; f != nil && listed.NeedsConversion(u.pool.Context(), f.hash) {
			needed[i] = true
		}
	}
	return needed
}

func (u *update) isCurrent(p *placement, f *file) bool {
	return p != nil && f != nil && p.hash == f.hash && slices.Equal(p.layouts, u.layouts) && (p.names == 0 || p.names == u.names)
}

// placeUses places those uses of a file that are out of date, and returns the memory that they take with it.
func (u *update) placeUses(listed int) (bytes int64, err error) {
	f := u.found[listed]
	stale := slices.DeleteFunc(slices.Clone(u.usesOf[listed]), func(use *use) bool { return u.isCurrent(use.known, f) })
	if len(stale) == 0 {
		return 0, nil
	}
	if err := u.pool.Each(len(stale), func(i int) error {
		return diag.Guard(f.name, "", func() error { return u.place(stale[i], f) })
	}); err != nil {
		return f.bytes, err
	}
	bytes = f.bytes
	for _, use := range stale {
		bytes += use.next.bytes
	}
	u.memory.note(f, bytes)
	return bytes, nil
}

// abandon lets go of what was made of some files by an update that will fail.
func (u *update) abandon(wave []int) {
	for _, listed := range wave {
		if f := u.found[listed]; f != u.files[f.name] {
			f.held = held{}
		}
		for _, use := range u.usesOf[listed] {
			use.next = nil
		}
	}
}

// place makes a use's next placement. Objects that are as they were take over their binnings.
func (u *update) place(use *use, f *file) error {
	result, err := scene.Place(u.pool, f.content, use.Source, u.world)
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
	next.annotations, next.bytes = result.Annotations, placedBytes(&result, len(u.layouts))
	if result.UsesNames {
		next.names = u.names
	}
	use.next, use.kept, next.objects = next, make([]*object, len(placed)), make([]*object, len(placed))
	for i := range placed {
		p := &placed[i]
		o := &object{
			owner: next, name: p.Name, line: p.Line, id: p.ID(), triangles: p.SourceTriangles, box: p.Box,
			placed: p, binnings: make([]binning, len(u.layouts)),
		}
		if same := known[identity{o.name, o.id}]; len(same) > 0 {
			use.kept[i], known[identity{o.name, o.id}] = same[0], same[1:]
		}
		next.objects[i] = o
	}
	return nil
}

// binFiles gives the objects of some files' next placements their binnings.
func (u *update) binFiles(wave []int, last bool) error {
	for at, grid := range u.grids {
		var unbinned []*object
		for _, listed := range wave {
			for _, use := range u.usesOf[listed] {
				unbinned = use.takeOver(unbinned, at, grid.id)
			}
		}
		if last { // only then are the level's triangles counted
			if err := u.warnOfExtent(grid, unbinned); err != nil {
				return err
			}
		}
		if err := grid.bin(u.pool, unbinned, u.world.Frame); err != nil {
			return err
		}
		if err := u.countTiles(at, unbinned); err != nil {
			return err
		}
	}
	return nil
}

// takeOver gives the next objects the binnings of those that are kept, and appends the others.
func (use *use) takeOver(unbinned []*object, at int, layout uint64) []*object {
	if use.next == nil {
		return unbinned
	}
	for i, o := range use.next.objects {
		if kept := use.kept[i]; kept != nil && kept.on(layout) != nil {
			o.binnings[at] = *kept.on(layout)
		} else {
			unbinned = append(unbinned, o)
		}
	}
	return unbinned
}

func placedOf(objects []*object) []*scene.Object {
	placed := make([]*scene.Object, len(objects))
	for i, o := range objects {
		placed[i] = o.placed
	}
	return placed
}

func (g *AgentGrid) bin(pool *parallel.Pool, objects []*object, frame geom.Frame) error {
	binnings, err := g.Layout.Bin(pool, placedOf(objects), frame)
	if err != nil {
		return err
	}
	for i, o := range objects {
		*o.on(g.id) = binning{Footprint: binnings[i].Footprint, whole: binnings[i]}
	}
	return nil
}

// mostTiles is lowered by tests.
var mostTiles = tiling.MaxTiles

// countTiles refuses waves that have too many tiles together. Binning has done so for each alone.
func (u *update) countTiles(at int, wave []*object) error {
	first := len(u.binned[at]) == 0
	u.binned[at] = append(u.binned[at], wave...)
	for _, o := range wave {
		u.tileCounts[at] += len(o.binnings[at].Hashes)
	}
	if first || u.tileCounts[at] <= mostTiles {
		return nil
	}
	tiles := map[geom.Coord]bool{}
	for _, o := range u.binned[at] {
		for _, hash := range o.binnings[at].Hashes {
			tiles[hash.Coord] = true
		}
	}
	u.tileCounts[at] = len(tiles)
	if len(tiles) <= mostTiles {
		return nil
	}
	widest := slices.MaxFunc(u.binned[at], byWidth)
	problem := diag.New("too_many_tiles", "it is %.6g across, and the level spans more than %d million tiles; remove any stray "+
		"vertex, correct the source's scale, give the agent's height in the level's units, or set bounds", width(widest.box), mostTiles/1_000_000)
	return widest.named(problem)
}
