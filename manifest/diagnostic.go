package manifest

import "navwatch/internal/diag"

// Diagnostic is an error or a warning with its code and place. Errors that have one can be matched with errors.As
// and a *Diagnostic.
type Diagnostic = diag.Diagnostic
