// Package postbuild does what follows a build: it brings the manifest's exports up to date and runs its hooks.
//
// A state file beside the store says what each export holds and what on_build last heard of. Work is decided by comparing
// that with the build, never by whether the build changed anything, so whatever a kill or a failure leaves undone is
// done after the next build. A lost state file only makes everything happen once more.
//
// The runs for one store take turns, across processes too, and read the store only in their turn, so an export never
// goes back to an older generation. They have a lock of their own: a slow hook holds up no build.
package postbuild

import (
	"cmp"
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
	"navwatch/internal/export"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

const (
	stateSuffix = ".delivered"
	lockSuffix  = ".delivering"
)

// Build is a build that has ended.
type Build struct {
	Manifest   *manifest.Manifest
	HookOutput io.Writer
	// Event is the input of on_build, or of on_error if the build has Failed. ErrorEvent makes that of a failed export.
	Event      []byte
	ErrorEvent func(error) []byte
	// A build that has Failed has no Generation, Digests or Level.
	Failed     bool
	Generation uint64
	// Digests has the digest of each agent's navmesh, by name.
	Digests map[string]string
	// Level is a summary of the placed sources, which tells apart two stores' generations of one number.
	Level string
	// Waiting, if set, is called when another process has the turn.
	Waiting func()

	// exportError is the last error that on_error has heard of, which it need not hear at each retry.
	exportError string
	// caches are those of the worker that runs the build, if one does.
	caches export.Caches
}

// Run writes the exports and runs on_build, or runs on_error if the build or an export has failed. A failed hook is
// among the warnings. The error is the context's, or names the exports that failed.
func (b *Build) Run(ctx context.Context) (warnings []diag.Diagnostic, err error) {
	err = diag.Guard(b.Manifest.Path, "", func() (err error) {
		warnings, err = b.run(ctx)
		return err
	})
	return warnings, err
}

func (b *Build) run(ctx context.Context) ([]diag.Diagnostic, error) {
	if b.Failed {
		return b.onError(ctx, b.Event), nil
	}
	warnings, err := b.exportAndAnnounce(convert.Permit(ctx))
	if err == nil {
		b.exportError = ""
	} else if err.Error() != b.exportError {
		b.exportError = err.Error()
		warnings = append(warnings, b.onError(ctx, b.ErrorEvent(err))...)
	}
	return warnings, err
}

// exportAndAnnounce rewrites the exports that are out of date, and then runs on_build unless it has heard of all this before.
func (b *Build) exportAndAnnounce(ctx context.Context) (warnings []diag.Diagnostic, err error) {
	m := b.Manifest
	hasHook := len(m.Hooks.OnBuild.Command) > 0
	if len(m.Exports) == 0 && !hasHook {
		return nil, nil
	}
	turn, err := takeTurn(ctx, m, b.Waiting)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	state := readState(m.Store + stateSuffix)
	defer func() { err = cmp.Or(err, state.save()) }()
	warnings, err = b.updateExports(ctx, state)
	// The announcement covers what an engine could load from the store, and who is told of it.
	news := fingerprint(m.Hooks.OnBuild.Command, b.navmeshesContent())
	if err != nil || !hasHook || state.Announced == news {
		return warnings, err
	}
	if err := state.retract(); err != nil {
		return warnings, err
	}
	failure, err := b.runHook(ctx, "on_build", m.Hooks.OnBuild, b.Event)
	if err == nil && failure == nil {
		state.Announced = news
	}
	return append(warnings, failure...), err
}

// onError runs on_error with an event as its input, and returns a warning if it fails.
func (b *Build) onError(ctx context.Context, event []byte) []diag.Diagnostic {
	m := b.Manifest
	if len(m.Hooks.OnError.Command) == 0 {
		return nil
	}
	// The failure to report may be the very one that makes the store's folder unusable.
	if turn, err := takeTurn(ctx, m, nil); err == nil {
		defer turn.Close()
		// Whoever hears of the failure must hear of its end, even if the navmesh is then as it was.
		_ = readState(m.Store + stateSuffix).retract()
	}
	failure, _ := b.runHook(ctx, "on_error", m.Hooks.OnError, event) // the caller has the context
	return failure
}

func takeTurn(ctx context.Context, m *manifest.Manifest, waiting func()) (io.Closer, error) {
	turn := flock.New(m.Store+lockSuffix, flock.SetPermissions(0o666))
	_, err := os.Stat(m.Dir) // a project that is being replaced must not get a new folder in its way
	if err == nil {
		err = os.MkdirAll(filepath.Dir(m.Store), 0o777)
	}
	if err == nil && waiting != nil {
		if free, _ := turn.TryLock(); !free { // the next try meets any error again
			waiting()
		}
	}
	if err == nil {
		_, err = turn.TryLockContext(ctx, 5*time.Millisecond)
	}
	if err != nil && ctx.Err() == nil {
		err = diag.CannotWrite("record of exports and hooks", turn.Path(), err)
	}
	return turn, err
}

// runHook returns a warning if the hook fails. The error is the context's.
func (b *Build) runHook(ctx context.Context, name string, h manifest.Hook, event []byte) ([]diag.Diagnostic, error) {
	m := b.Manifest
	err := process.Hook{
		Title: name + " hook", Heading: "[hooks]", Command: h.Command, Dir: m.Dir, Timeout: m.Hooks.Timeout, Output: b.HookOutput,
	}.Run(ctx, event)
	if failure, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return []diag.Diagnostic{*failure.In(m.Path, h.Line)}, nil
	}
	return nil, err
}

func (b *Build) navmeshesContent() string {
	parts := []any{b.areasContent()}
	for _, agent := range b.Manifest.Agents {
		parts = append(parts, b.navmeshContent(agent.Name))
	}
	return fingerprint(parts...)
}

func (b *Build) areasContent() string {
	var parts []any
	for _, area := range b.Manifest.Areas {
		parts = append(parts, area.Name, area.Cost)
	}
	return fingerprint(parts...)
}

// navmeshContent adds to an agent's digest what readers see and the digest leaves out.
func (b *Build) navmeshContent(name string) string {
	parts := []any{b.Manifest.Up, name, b.Digests[name]}
	for _, a := range b.Manifest.Agents {
		if a.Name == name {
			parts = append(parts, a.Height, a.Radius, a.MaxStep, a.MaxSlope)
		}
	}
	return fingerprint(parts...)
}

func fingerprint(parts ...any) string {
	return fmt.Sprintf("%016x", xxhash.Sum64(fmt.Appendf(nil, "%#v", parts)))
}
