package filestamp

import (
	"errors"
	"io"
	"io/fs"
	"runtime"

	"golang.org/x/sys/windows"
)

// ReaderBlocksSaves tells whether a file that is open for reading cannot be replaced by a rename. MoveFileEx refuses
// even if the reader shares deleting.
const ReaderBlocksSaves = true

// requestBatchOplock is FSCTL_REQUEST_BATCH_OPLOCK.
const requestBatchOplock = 0x90008

// Borrow is [Open] for a file that an editor may save at any moment. It asks for a batch oplock, under which a rename
// over the file waits for the close instead of failing ([MS-FSA], FileRenameInformation). So does every other open of
// the file's data, so the caller must do nothing but read. The system grants the oplock only on a local drive, to a
// file's only handle.
func Borrow(path string) (Borrowed, error) {
	handle, err := OpenHandle(path, windows.GENERIC_READ, windows.FILE_FLAG_OVERLAPPED) // as an oplock requires
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	file := &borrowed{path: path, handle: handle}
	file.oplock, _ = StartIO(handle, func(overlapped *windows.Overlapped) error { // reading needs no oplock
		return windows.DeviceIoControl(handle, requestBatchOplock, nil, 0, nil, 0, new(uint32), overlapped)
	})
	return file, nil
}

// borrowed is no [os.File], whose completion port would be sent the end of the oplock.
type borrowed struct {
	path   string
	handle windows.Handle
	// oplock is nil if none was granted.
	oplock *PendingIO
}

func (b *borrowed) ReadAt(into []byte, offset int64) (total int, err error) {
	const mostBytes = 1 << 24 // network drives refuse much more at once
	var pinner runtime.Pinner
	defer pinner.Unpin()
	for total < len(into) {
		part, at := into[total:min(len(into), total+mostBytes)], offset+int64(total)
		pinner.Pin(&part[0])
		read, err := StartIO(b.handle, func(overlapped *windows.Overlapped) error {
			overlapped.Offset, overlapped.OffsetHigh = uint32(at), uint32(at>>32)
			return windows.ReadFile(b.handle, part, nil, overlapped)
		})
		var n int
		if err == nil {
			n, err = read.Wait()
		}
		switch {
		case errors.Is(err, windows.ERROR_HANDLE_EOF), err == nil && n == 0:
			return total, io.EOF
		case err != nil:
			return total, &fs.PathError{Op: "read", Path: b.path, Err: err}
		}
		total += n
	}
	return total, nil
}

// Close also ends the oplock, which lets a waiting save go on.
func (b *borrowed) Close() error {
	err := windows.CloseHandle(b.handle)
	if b.oplock != nil {
		b.oplock.Discard()
	}
	return err
}
