package build

import (
	"context"

	"navwatch/internal/source"
	"navwatch/manifest"
)

// RunInto makes a full build of the manifest in the store at path. It neither reads nor writes the manifest's own store
// or conversions, writes no export and runs no hook. Of the options, Full, NoHooks and HookOutput do not apply.
func RunInto(ctx context.Context, m *manifest.Manifest, path string, options Options) (*Report, error) {
	if err := checkManifest(m); err != nil {
		return nil, err
	}
	listing, err := source.List(m) // under the manifest as it is, so that globs pass over its store and exports
	if err != nil {
		return nil, err
	}
	listing.ConvertBeside(path)
	elsewhere := *m
	elsewhere.Store, options.Full = path, true
	return newSession(options).build(ctx, &elsewhere, listing, nil)
}
