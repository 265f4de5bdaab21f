package build

import (
	"context"
	"time"

	"navwatch/build/internal/watch"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/source"
	"navwatch/manifest"
)

const (
	writerPoll = 20 * time.Millisecond
	// writerWarning is how long a save may pause before users are told of it.
	writerWarning = 2 * time.Second
)

// listSaved lists the sources once the saves that are under way have ended, since half an OBJ file is a valid level. It
// waits only once for each file, so that no program can hold up the build for ever. The listing is nil if it has errors,
// which the tracker reports together with those of the files.
func (s *session) listSaved(ctx context.Context, m *manifest.Manifest) *source.Listing {
	awaited := map[string]bool{}
	for ctx.Err() == nil {
		listing, err := source.List(m)
		if err != nil {
			break
		}
		before := len(awaited)
		for _, file := range listing.Files {
			if !awaited[file.Path] && !s.tracker.HasRead(file) && watch.IsBeingSaved(file.Path, file.Stamp) {
				awaited[file.Path] = true
				s.awaitWriter(ctx, file)
			}
		}
		if len(awaited) == before {
			return listing
		}
	}
	return nil
}

// awaitWriter returns when the file is closed, or has stopped growing for so long that its program must be keeping it open.
func (s *session) awaitWriter(ctx context.Context, file source.File) {
	grown := time.Unix(0, min(file.Stamp.Changed, time.Now().UnixNano())) // another machine's clock may be ahead
	size, warned := file.Stamp.Size, false
	for ctx.Err() == nil && filestamp.HasWriter(file.Path) {
		if now, _ := filestamp.Of(file.Path); now.Size > size { // zero if the file is gone
			size, grown = now.Size, time.Now()
		}
		switch paused := time.Since(grown); {
		case paused >= watch.KeptOpenAfter:
			return
		case paused >= writerWarning && !warned:
			warned = true
			s.Progress(Progress{Stage: Loading, Warning: watch.SourceOpen(file.Name)})
		}
		time.Sleep(writerPoll)
	}
}
