package build

import (
	"context"
	"time"

	"navwatch/build/internal/watch"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/source"
	"navwatch/tiling/tracker"
)

const (
	writerPoll = 20 * time.Millisecond
	// A save has stalled when its file has not changed for writerWarning, and the build gives up after writerTimeout.
	writerWarning = 2 * time.Second
	writerTimeout = 30 * time.Second
)

// awaitSaves waits until no program is writing a file that the build would read anew, since half an OBJ file is a valid
// level. It lists the sources, unless they are listed already.
func (s *session) awaitSaves(ctx context.Context, sources *tracker.Sources) error {
	for {
		listing := sources.Listing
		if listing == nil {
			var err error
			if listing, err = source.List(sources.Manifest); err != nil {
				return nil //nolint:nilerr // the tracker reports it, together with the files' own errors
			}
		}
		file, open := s.beingSaved(listing)
		if !open {
			sources.Listing = listing
			return nil
		}
		if err := s.awaitWriter(ctx, file); err != nil {
			return err
		}
	}
}

// beingSaved finds a changed file that a program has open for writing.
func (s *session) beingSaved(listing *source.Listing) (source.File, bool) {
	for _, file := range listing.Files {
		if !s.tracker.HasRead(file) && filestamp.HasWriter(file.Path) {
			return file, true
		}
	}
	return source.File{}, false
}

func (s *session) awaitWriter(ctx context.Context, file source.File) error {
	stamp, changed, warned := file.Stamp, time.Now(), false
	for filestamp.HasWriter(file.Path) {
		if now, _ := filestamp.Of(file.Path); now != stamp { // zero if the file is gone
			stamp, changed = now, time.Now()
		}
		switch stalled := time.Since(changed); {
		case stalled >= writerTimeout:
			return diag.New("source_open", "another program has had the file open for writing for %v, so it may be incomplete; "+
				"let the save finish or close that program, and build again", writerTimeout).In(file.Name, 0)
		case stalled >= writerWarning && !warned:
			warned = true
			s.Progress(Progress{Stage: Loading, Warning: watch.SourceOpen(file.Name)})
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(writerPoll):
		}
	}
	return nil
}
