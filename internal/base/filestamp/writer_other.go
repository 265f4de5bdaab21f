//go:build !linux && !windows

package filestamp

// HasWriter reports whether the system can tell that some process has a file open for writing. This one cannot.
func HasWriter(string) bool { return false }
