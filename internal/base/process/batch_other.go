//go:build !windows

package process

import "os/exec"

// quoteForBatchFile does nothing, since only Windows has batch files.
func quoteForBatchFile(*exec.Cmd) {}
