package convert

import (
	"context"

	"navwatch/internal/base/diag"
)

// ErrNotConverted is the kind of error for a file that needs a converter where none may be started.
const ErrNotConverted diag.Kind = "not_converted"

type permitKey struct{}

// Permit returns a context under which converters may be started. Only a build calls it: a manifest names the programs,
// and merely looking at a project must not run them.
func Permit(ctx context.Context) context.Context { return context.WithValue(ctx, permitKey{}, true) }

// Permitted reports whether a context comes from [Permit].
func Permitted(ctx context.Context) bool { return ctx.Value(permitKey{}) != nil }

func notConverted() error {
	return diag.New(string(ErrNotConverted), `the file has no current conversion, and only a build starts converters; run "navwatch build"`)
}
