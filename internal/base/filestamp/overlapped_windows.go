package filestamp

import (
	"errors"
	"runtime"

	"golang.org/x/sys/windows"
)

// PendingIO is an overlapped operation that has started. It needs one call of Wait or Discard.
type PendingIO struct {
	file       windows.Handle
	overlapped *windows.Overlapped
	// pinner keeps in place what the system will write to.
	pinner runtime.Pinner
}

// StartIO has start begin an operation on a file that was opened with FILE_FLAG_OVERLAPPED.
func StartIO(file windows.Handle, start func(*windows.Overlapped) error) (*PendingIO, error) {
	const manualReset = 1
	event, err := windows.CreateEvent(nil, manualReset, 0, nil)
	if err != nil {
		return nil, err
	}
	p := &PendingIO{file: file, overlapped: &windows.Overlapped{HEvent: event}}
	p.pinner.Pin(p.overlapped)
	if err := start(p.overlapped); err != nil && !errors.Is(err, windows.ERROR_IO_PENDING) {
		p.release()
		return nil, err
	}
	return p, nil
}

// Wait waits for the end of the operation, and returns how many bytes it gave.
func (p *PendingIO) Wait() (int, error) {
	defer p.release()
	var n uint32
	err := windows.GetOverlappedResult(p.file, p.overlapped, &n, true)
	return int(n), err
}

// Discard is Wait for an operation whose file has been closed.
func (p *PendingIO) Discard() {
	_, _ = windows.WaitForSingleObject(p.overlapped.HEvent, windows.INFINITE) // the event is valid
	p.release()
}

func (p *PendingIO) release() {
	_ = windows.CloseHandle(p.overlapped.HEvent) // the event is valid
	p.pinner.Unpin()
}
