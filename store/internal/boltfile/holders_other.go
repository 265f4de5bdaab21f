//go:build !linux

package boltfile

// lockHolders returns nothing, since the system does not say who has locked a file.
func lockHolders(string) []string { return nil }
