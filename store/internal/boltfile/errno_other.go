//go:build !windows

package boltfile

// isHeld reports whether an open failed because another program has the file open, which happens only on Windows.
func isHeld(error) bool { return false }

// isHeldTarget is isHeld for a rename.
func isHeldTarget(error, string) bool { return false }

// isEmptyMap reports whether the system refused to map a file because it is empty, as only Windows does.
func isEmptyMap(error) bool { return false }
