package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/windows"

	"navwatch/internal/base/filestamp"
)

// system has Windows watch folders with all their subfolders. A folder cannot be renamed while anything within it is
// open, so fsnotify, which opens every folder, would stop users from arranging their project.
type system struct {
	update func(func(*hints))
	// watches has for each folder its own watch, and then any of its parent. It is nil after close.
	watches map[string][]*folderWatch
}

// newSystem passes each event to update, as an edit of the hints.
func newSystem(update func(func(*hints))) (*system, error) {
	return &system{update, map[string][]*folderWatch{}}, nil
}

func (s *system) Add(folder string) error {
	if s.watches == nil {
		return fs.ErrClosed
	}
	own, err := watchFolder(folder, true, s.update)
	if err != nil {
		return err
	}
	s.watches[folder] = []*folderWatch{own}
	// Only the parent hears that the folder itself is renamed. If it is out of bounds, the next full look finds that out.
	if parent, err := watchFolder(filepath.Dir(folder), false, s.update); err == nil {
		s.watches[folder] = append(s.watches[folder], parent)
	}
	return nil
}

func (s *system) Remove(folder string) error {
	for _, w := range s.watches[folder] {
		w.stop()
		<-w.ended
	}
	delete(s.watches, folder)
	return nil
}

// WatchList returns the folders whose watches have not failed.
func (s *system) WatchList() (folders []string) {
	for folder, watches := range s.watches {
		select {
		case <-watches[0].ended:
		default:
			folders = append(folders, folder)
		}
	}
	return folders
}

func (s *system) close() {
	for folder := range s.watches {
		_ = s.Remove(folder) // it never fails
	}
	s.watches = nil
}

// watchesFor returns the folders to add, to hear of all these: the outermost. A watch does not reach through a junction.
func watchesFor(folders map[string]bool) map[string]bool {
	wanted := map[string]bool{}
	for folder := range folders {
		wanted[folded(folder)] = true
	}
	outermost := map[string]string{}
	var find func(folder string) string
	find = func(folder string) string {
		found, known := outermost[folder]
		if known {
			return found
		}
		if info, err := os.Lstat(folder); err == nil && info.IsDir() && filepath.Dir(folder) != folder {
			found = find(filepath.Dir(folder))
		}
		if found == "" && wanted[folded(folder)] {
			found = folder
		}
		outermost[folder] = found
		return found
	}
	watches := map[string]bool{}
	for folder := range folders {
		watches[find(folder)] = true
	}
	return watches
}

// folderWatch reads the changes of one folder until it is stopped or the folder is deleted.
type folderWatch struct {
	path    string
	subtree bool
	// buffer has the most that a network drive takes, and the alignment of a record.
	buffer *[64 << 10 / 4]uint32
	ended  chan struct{}

	// mutex keeps a read from starting while the watch is stopped.
	mutex   sync.Mutex
	handle  windows.Handle
	stopped bool
}

// watchFolder reports changes at any depth if subtree is set, and otherwise only those of the subfolders' names.
func watchFolder(path string, subtree bool, update func(func(*hints))) (*folderWatch, error) {
	handle, err := filestamp.OpenHandle(path, windows.FILE_LIST_DIRECTORY, windows.FILE_FLAG_OVERLAPPED)
	if err != nil {
		return nil, err
	}
	w := &folderWatch{path: path, subtree: subtree, buffer: new([64 << 10 / 4]uint32), ended: make(chan struct{}), handle: handle}
	read, err := w.startRead() // from now on the system keeps the changes
	if err != nil {
		w.end()
		return nil, err
	}
	go func() {
		w.report(read, update)
		if stopped := w.end(); !stopped {
			update(func(h *hints) { h.all = true })
		}
	}()
	return w, nil
}

func (w *folderWatch) startRead() (*filestamp.PendingIO, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.stopped {
		return nil, fs.ErrClosed
	}
	kinds := uint32(windows.FILE_NOTIFY_CHANGE_DIR_NAME)
	if w.subtree {
		kinds |= windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_LAST_WRITE | windows.FILE_NOTIFY_CHANGE_SIZE
	}
	return filestamp.StartIO(w.handle, func(overlapped *windows.Overlapped) error {
		return windows.ReadDirectoryChanges(w.handle, (*byte)(unsafe.Pointer(w.buffer)), uint32(unsafe.Sizeof(*w.buffer)),
			w.subtree, kinds, nil, overlapped, 0)
	})
}

// report passes on the changes until a read fails.
func (w *folderWatch) report(read *filestamp.PendingIO, update func(func(*hints))) {
	for {
		n, err := read.Wait()
		switch {
		case err != nil && !errors.Is(err, windows.ERROR_NOTIFY_ENUM_DIR):
			return
		case n == 0: // the system's buffer has overflowed
			update(func(h *hints) { h.all = true })
		default:
			update(w.addRecords)
		}
		if read, err = w.startRead(); err != nil {
			return
		}
	}
}

var opOfAction = map[uint32]fsnotify.Op{
	windows.FILE_ACTION_ADDED:            fsnotify.Create,
	windows.FILE_ACTION_REMOVED:          fsnotify.Remove,
	windows.FILE_ACTION_MODIFIED:         fsnotify.Write,
	windows.FILE_ACTION_RENAMED_OLD_NAME: fsnotify.Rename,
	windows.FILE_ACTION_RENAMED_NEW_NAME: fsnotify.Create,
}

func (w *folderWatch) addRecords(h *hints) {
	for at := unsafe.Pointer(w.buffer); ; {
		record := (*windows.FileNotifyInformation)(at)
		name := windows.UTF16ToString(unsafe.Slice(&record.FileName, record.FileNameLength/2))
		event := fsnotify.Event{Name: filepath.Join(w.path, name), Op: opOfAction[record.Action]}
		h.add(event, record.Action == windows.FILE_ACTION_RENAMED_NEW_NAME)
		if record.NextEntryOffset == 0 {
			return
		}
		at = unsafe.Add(at, record.NextEntryOffset)
	}
}

func (w *folderWatch) stop() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.stopped {
		w.stopped = true
		_ = windows.CancelIoEx(w.handle, nil) // there may be no read to cancel
	}
}

// end closes the folder, and reports whether the watch had been stopped.
func (w *folderWatch) end() (stopped bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	stopped, w.stopped = w.stopped, true
	_ = windows.CloseHandle(w.handle) // nothing was written
	close(w.ended)
	return stopped
}
