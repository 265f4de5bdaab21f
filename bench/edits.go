package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	// crateStep is no multiple of a voxel, so that each save gives another navmesh.
	crateStep    = 0.27
	betweenSaves = 300 * time.Millisecond
	// stampSettles is longer than navwatch distrusts the stamp of a file that has just changed.
	stampSettles = 3 * time.Second
)

// editCase is a row of the table of edits.
type editCase struct {
	size    int
	oneFile bool
	// inPlace overwrites the file and adds an object at its top. Otherwise a crate moves, and the save is a rename.
	inPlace bool
}

func (c editCase) savedAs() string {
	switch {
	case c.inPlace:
		return "one file, written in place with a new first object"
	case c.oneFile:
		return "one file"
	}
	return fmt.Sprintf("a file for each %d m square", chunkSize)
}

// edited is what a series of saves measured.
type edited struct {
	delays    []time.Duration
	mostTiles int
	digest    string
}

func (b *bench) editsTrial(ctx context.Context) error {
	rows := table{{"town", "saved as", "save to stored", "slowest", "most tiles built", "unchanged `build`", "Recast's whole build", "times as fast"}}
	for _, c := range []editCase{
		{size: b.size / 2}, {size: b.size}, {size: b.size * 2}, {size: b.size, oneFile: true}, {size: b.size, oneFile: true, inPlace: true},
	} {
		if c.size < chunkSize {
			continue
		}
		line, err := b.editRow(ctx, c)
		if err != nil {
			return fmt.Errorf("the %d m town as %s: %w", c.size, c.savedAs(), err)
		}
		rows = append(rows, line)
	}
	return b.print("An edit", fmt.Sprintf("Saves: %d. The last navmesh of each row equals a clean build.", b.saves), rows)
}

func (b *bench) editRow(ctx context.Context, c editCase) ([]string, error) {
	whole, err := b.town(ctx, c.size, "obj")
	if err != nil {
		return nil, err
	}
	p, level, err := b.copyTown(ctx, c, whole)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(p.folder)
	result, err := b.watchSaves(ctx, c, p, level, whole)
	if err != nil {
		return nil, err
	}
	unchanged, err := b.checkAfterSaves(ctx, p, result.digest)
	if err != nil {
		return nil, err
	}
	if err := warm(whole.file("world.obj")); err != nil {
		return nil, err
	}
	peer, err := b.newRecast(whole.file("world.obj"), quickPartition).buildAnew(ctx, b.jobs)
	if err != nil {
		return nil, err
	}
	delay := median(result.delays)
	return []string{
		grouped(c.size) + " m", c.savedAs(), duration(delay), duration(slices.Max(result.delays)), grouped(result.mostTiles),
		duration(unchanged), duration(peer.wall), ratio(peer.wall, delay),
	}, nil
}

// copyTown returns a project with a town of its own, and the path of the file that holds the crate.
func (b *bench) copyTown(ctx context.Context, c editCase, whole *town) (p *project, level string, err error) {
	from, source, level := whole, "world.obj", "world.obj"
	if !c.oneFile {
		if from, err = b.town(ctx, c.size, "chunks"); err != nil {
			return nil, "", err
		}
		source, level = chunkPattern, from.Crate.Chunk
	}
	if p, err = b.newProject(source, b.methods[0]); err != nil {
		return nil, "", err
	}
	return p, p.file(level), os.CopyFS(p.folder, os.DirFS(from.folder))
}

// watchSaves times each save from its end until the watch says that its navmesh is stored.
func (b *bench) watchSaves(ctx context.Context, c editCase, p *project, level string, t *town) (result edited, err error) {
	original, err := os.ReadFile(level)
	if err != nil {
		return result, err
	}
	w, err := startWatch(ctx, p)
	if err != nil {
		return result, err
	}
	defer w.stop()
	last, err := w.awaitBuild(func(built) bool { return true })
	if err != nil {
		return result, err
	}
	for step := 1; step <= b.saves; step++ {
		var saved time.Time
		triangles := t.Triangles
		if c.inPlace {
			triangles += step
			saved, err = saveInPlace(ctx, level, withRaftsFirst(original, step))
		} else {
			saved, err = saveByRename(ctx, level, p.file("saving.tmp"), withObjectMoved(original, t.Crate.Name, crateStep*float64(step)))
		}
		if err != nil {
			return result, err
		}
		before := last.Digest
		// The count tells the save from a part of it that was read too early.
		if last, err = w.awaitBuild(func(r built) bool { return r.Digest != before && r.Triangles == triangles }); err != nil {
			return result, err
		}
		result = edited{append(result.delays, last.at.Sub(saved)), max(result.mostTiles, last.Built), last.Digest}
	}
	return result, nil
}

func saveByRename(ctx context.Context, path, draft string, text []byte) (saved time.Time, err error) {
	if err := os.WriteFile(draft, text, 0o666); err != nil {
		return saved, err
	}
	settle(ctx)
	saved = time.Now()
	return saved, os.Rename(draft, path)
}

func saveInPlace(ctx context.Context, path string, text []byte) (saved time.Time, err error) {
	settle(ctx)
	err = os.WriteFile(path, text, 0o666)
	return time.Now(), err
}

// settle keeps the store's commit from waiting for the trial's own earlier writes.
func settle(ctx context.Context) {
	syscall.Sync()
	pause(ctx, betweenSaves)
}

// checkAfterSaves times a build that has nothing to do, and fails unless a clean build gives what the watch stored.
func (b *bench) checkAfterSaves(ctx context.Context, p *project, digest string) (unchanged time.Duration, err error) {
	watched, err := p.fingerprint(ctx)
	if err != nil {
		return 0, err
	}
	pause(ctx, stampSettles)
	unchanged = math.MaxInt64
	for range 3 {
		result, err := p.build(ctx, b.jobs)
		if err != nil {
			return 0, err
		}
		unchanged = min(unchanged, result.wall)
	}
	clean, err := p.buildAnew(ctx, b.jobs)
	if err != nil {
		return 0, err
	}
	mesh, err := p.fingerprint(ctx)
	if err == nil && (clean.Digest != digest || mesh != watched) {
		err = errors.New("the watch's navmesh differs from a clean build")
	}
	return unchanged, err
}

// These edits know only the OBJ that worldgen writes: "o", "v x y z", and "f" with plain indices.
