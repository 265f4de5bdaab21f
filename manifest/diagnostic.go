package manifest

import "navwatch/internal/base/diag"

// Diagnostic is an error or a warning with its code and place. Errors that have one can be matched with errors.As
// and a *Diagnostic. Its fields are:
//
//	Code    string      // a stable name for the kind of problem
//	Message string      // the problem and, after a semicolon, the remedy
//	File    string      // this and the rest are zero if they do not apply
//	Line    int
//	Object  string
//	At      *[3]float64 // a position in the manifest's frame
type Diagnostic = diag.Diagnostic

// Diagnostics returns every error in an error from this module, where errors.As would find only the first.
func Diagnostics(err error) []*Diagnostic { return diag.All(err) }

// The codes of this package's diagnostics.
const (
	codeNoManifest     = "no_manifest"
	codeSyntax         = "manifest_syntax"
	codeUnknownKey     = "unknown_key"
	codeMissingKey     = "missing_key"
	codeWrongType      = "wrong_type"
	codeBadValue       = "bad_value"
	codeCoarseVoxels   = "coarse_voxels"
	codeUndeclaredArea = "area_undeclared"
)
