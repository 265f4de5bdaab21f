package manifest

import "navwatch/internal/diag"

// Diagnostic is an error or a warning with its code and place. Errors that have one can be matched with errors.As
// and a *Diagnostic.
type Diagnostic = diag.Diagnostic

// The codes of this package's diagnostics.
const (
	codeNoManifest   = "no_manifest"
	codeSyntax       = "manifest_syntax"
	codeUnknownKey   = "unknown_key"
	codeMissingKey   = "missing_key"
	codeWrongType    = "wrong_type"
	codeBadValue     = "bad_value"
	codeCoarseVoxels = "coarse_voxels"
)
