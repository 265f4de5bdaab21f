package convert

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"sync"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
)

//go:embed blender.py
var blenderScript string

func blender() *Converter {
	program, missing := findBlender()
	// The factory settings leave out the user's add-ons, and any preference that trusts a file's scripts.
	command := []string{program, "--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1"}
	return &Converter{Program: program, Installed: missing == nil, convert: (*Converter).runBlender,
		name: "blender", isBlender: true, command: command, missing: missing, revision: blenderRevision()}
}

var blenderRevision = sync.OnceValue(func() uint64 { return xxhash.Sum64String(blenderScript + mesh.ProxyNames) })

// blenderReport is what the script says of one file.
type blenderReport struct {
	Unreadable string
	Read       []string
	Missing    []struct{ Library, Name string }
	// Growth is how many bytes more the process has held, at most, than at its start.
	Growth int64
}

func (r *blenderReport) problem() error {
	switch {
	case r.Unreadable != "":
		return diag.New("converter_failed", "Blender cannot open it (%q), so it is cut short, damaged or from a newer Blender; "+
			"save or copy it again, or set NAVWATCH_BLENDER to the version that saved it", r.Unreadable)
	case len(r.Missing) > 0:
		return diag.New("source_missing", "it links %q from %q, which is missing, unreadable or no longer has that; "+
			"restore the library, or fix the link in Blender", r.Missing[0].Name, r.Missing[0].Library)
	}
	return nil
}

// runBlender hands the file to a waiting Blender if there is one. If that has died or does not answer, the cause may lie
// in an earlier file, so a new Blender tries again.
func (c *Converter) runBlender(ctx context.Context, job Job) (glb []byte, read []string, err error) {
	keeper := keeperOf(ctx)
	if keeper == nil {
		keeper = NewKeeper(ctx)
		defer keeper.Close()
	}
	if waiting := keeper.take(c); waiting != nil {
		glb, read, err = waiting.convert(ctx, job, waiting.patience(), c.timeout)
		lost := !waiting.answered && ctx.Err() == nil && !errors.Is(err, errTimeout)
		keeper.put(waiting)
		if !lost {
			return glb, read, err
		}
	}
	started, err := keeper.start(c)
	if err != nil {
		return nil, nil, err
	}
	defer keeper.put(started)
	return started.convert(ctx, job, math.MaxInt64, c.timeout)
}
