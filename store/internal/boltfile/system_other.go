//go:build !unix || solaris || aix

package boltfile

import "os"

// abandon lets go of a file that bbolt cannot close.
func abandon(file *os.File) { _ = file.Close() } // it may be closed already

// ReadAhead leaves reading ahead to the system.
func (tx *Tx) ReadAhead() {}
