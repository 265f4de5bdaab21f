//go:build unix

package filestamp

// ReaderBlocksSaves tells whether a file that is open for reading cannot be replaced by a rename.
const ReaderBlocksSaves = false

// Borrow is [Open] for a file that an editor may save at any moment.
func Borrow(path string) (Borrowed, error) { return Open(path) }
