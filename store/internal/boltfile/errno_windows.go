package boltfile

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// isHeld reports whether an open failed because another program has the file open or mapped. bbolt keeps only the text
// of the second error.
func isHeld(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) ||
		err != nil && strings.HasSuffix(err.Error(), windows.ERROR_USER_MAPPED_FILE.Error())
}

// isHeldTarget is isHeld for a rename, which gives one error for a target that is open and for one that is protected.
func isHeldTarget(err error, target string) bool {
	if !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return isHeld(err)
	}
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return isHeld(err)
	}
	_ = file.Close() // nothing was written
	return true
}

// isEmptyMap reports whether the system refused to map a file because it is empty.
func isEmptyMap(err error) bool { return errors.Is(err, windows.ERROR_FILE_INVALID) }
