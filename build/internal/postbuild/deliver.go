// Package postbuild does what follows a build: it brings the manifest's exports up to date and runs its hooks.
//
// A ledger beside the store says what each export holds and what on_build last heard of. Work is decided by comparing
// that with the build, never by whether the build changed anything, so whatever a kill or a failure leaves undone is
// done after the next one. A lost ledger only makes everything happen once more.
//
// Deliveries of one store take turns, across processes too, and read the store only in their turn, so an export never
// goes back to an older generation. The turn is not the store's lock: a slow hook holds up no build.
package postbuild

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/process"
	"navwatch/manifest"
)

const (
	ledgerSuffix = ".delivered"
	turnSuffix   = ".delivering"
)

// Build is a build that has committed.
type Build struct {
	Generation uint64
	// Digests has the digest of each agent's navmesh, by name.
	Digests map[string]string
	// Level is a summary of the placed sources, which tells apart two stores' generations of one number.
	Level string
	// Event is the input of on_build.
	Event []byte
	// Waiting, if set, is called when another process is delivering.
	Waiting func()
}

// Built rewrites the exports that are out of date, and then runs on_build unless it has heard of all this before.
//
// A failed hook is among the warnings. The error is the context's, or names the exports that failed; on_build has then
// not run.
func Built(ctx context.Context, m *manifest.Manifest, b Build, hookOutput io.Writer) ([]diag.Diagnostic, error) {
	hasHook := len(m.Hooks.OnBuild.Command) > 0
	if len(m.Exports) == 0 && !hasHook {
		return nil, nil
	}
	turn, err := takeTurn(ctx, m, b.Waiting)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	book := readLedger(m.Store + ledgerSuffix)
	warnings, err := (&exporter{manifest: m, build: b, ledger: book}).updateAll(ctx)
	if news := announcement(m, b); err == nil && hasHook && book.Announced != news {
		if err = book.retract(); err == nil {
			if failure := run(ctx, m, "on_build", m.Hooks.OnBuild, b.Event, hookOutput); failure == nil {
				book.Announced = news
			} else if fault, ok := errors.AsType[*diag.Diagnostic](failure); ok {
				warnings = append(warnings, *fault)
			} else {
				err = failure
			}
		}
	}
	if saveErr := book.save(); err == nil {
		err = saveErr
	}
	return warnings, err
}

// Failed runs on_error with the event as its input. The error is the context's, or says how the hook failed.
func Failed(ctx context.Context, m *manifest.Manifest, event []byte, hookOutput io.Writer) error {
	if len(m.Hooks.OnError.Command) == 0 {
		return nil
	}
	// The failure to report may be the very one that makes the store's folder unusable.
	if turn, err := takeTurn(ctx, m, nil); err == nil {
		defer turn.Close()
		// Whoever hears of the failure must hear of its end, even if the navmesh is then as it was.
		_ = readLedger(m.Store + ledgerSuffix).retract()
	}
	return run(ctx, m, "on_error", m.Hooks.OnError, event, hookOutput)
}

func takeTurn(ctx context.Context, m *manifest.Manifest, waiting func()) (io.Closer, error) {
	turn := flock.New(m.Store+turnSuffix, flock.SetPermissions(0o666))
	err := os.MkdirAll(filepath.Dir(m.Store), 0o777)
	if err == nil && waiting != nil {
		if free, _ := turn.TryLock(); !free { // the next try meets any error again
			waiting()
		}
	}
	if err == nil {
		_, err = turn.TryLockContext(ctx, 5*time.Millisecond)
	}
	if err != nil && ctx.Err() == nil {
		err = unwritable(turn.Path(), err)
	}
	return turn, err
}

func run(ctx context.Context, m *manifest.Manifest, name string, h manifest.Hook, event []byte, output io.Writer) error {
	err := process.Hook{Name: name, Command: h.Command, Dir: m.Dir, Timeout: m.Hooks.Timeout, Output: output}.Run(ctx, event)
	if fault, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return fault.In(m.Path, h.Line)
	}
	return err
}

// announcement covers what an engine could load from the store, and who is told of it.
func announcement(m *manifest.Manifest, b Build) string {
	return fingerprint(m.Hooks.OnBuild.Command, navmeshesContent(m, b))
}

func navmeshesContent(m *manifest.Manifest, b Build) string {
	parts := []any{areasContent(m)}
	for _, agent := range m.Agents {
		parts = append(parts, navmeshContent(m, b, agent.Name))
	}
	return fingerprint(parts...)
}

func areasContent(m *manifest.Manifest) string {
	var parts []any
	for _, area := range m.Areas {
		parts = append(parts, area.Name, area.Cost)
	}
	return fingerprint(parts...)
}

// navmeshContent adds to an agent's digest what readers see and the digest leaves out.
func navmeshContent(m *manifest.Manifest, b Build, name string) string {
	parts := []any{m.Up, name, b.Digests[name]}
	for _, a := range m.Agents {
		if a.Name == name {
			parts = append(parts, a.Height, a.Radius, a.MaxStep, a.MaxSlope)
		}
	}
	return fingerprint(parts...)
}

func fingerprint(parts ...any) string {
	return fmt.Sprintf("%016x", xxhash.Sum64(fmt.Appendf(nil, "%#v", parts)))
}
