package filestamp

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Open opens a file for reading. While it is open, others may still write, move or delete it, but see
// [ReaderBlocksSaves].
func Open(path string) (*os.File, error) {
	handle, err := OpenHandle(path, windows.GENERIC_READ, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// OpenHandle opens a file or a folder, and shares all access to it.
func OpenHandle(path string, access, flags uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(extended(path))
	if err != nil {
		return 0, err
	}
	const everything = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	// Folders open only with backup semantics.
	return windows.CreateFile(name, access, everything, nil, windows.OPEN_EXISTING, flags|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
}

// extended returns a long path in the form that lifts the limit on its length.
func extended(path string) string {
	const limit = 248
	if len(path) < limit || !filepath.IsAbs(path) || strings.HasPrefix(path, `\\?\`) {
		return path
	}
	path = filepath.Clean(path)
	if share, ok := strings.CutPrefix(path, `\\`); ok {
		return `\\?\UNC\` + share
	}
	return `\\?\` + path
}

// basicInfo is FILE_BASIC_INFO.
type basicInfo struct {
	_, _, _, changed windows.Filetime
	_, _             uint32
}

// Stat is [Of] with the file's type, which is zero for a regular file.
func Stat(path string) (Stamp, fs.FileMode, error) {
	var info windows.ByHandleFileInformation
	handle, err := OpenHandle(path, windows.FILE_READ_ATTRIBUTES, 0)
	if err == nil {
		defer windows.CloseHandle(handle) //nolint:errcheck // nothing was written
		err = windows.GetFileInformationByHandle(handle, &info)
	}
	if err != nil {
		return Stamp{}, 0, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	s := Stamp{
		Size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Modified: info.LastWriteTime.Nanoseconds(),
		Changed:  info.LastWriteTime.Nanoseconds(), // FAT and some shares keep no change time
		Identity: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
	basic := new(struct {
		_ [0]int64 // the system wants 8-byte alignment
		basicInfo
	})
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(basic)), uint32(unsafe.Sizeof(*basic)))
	if err == nil && basic.changed != (windows.Filetime{}) {
		s.Changed = basic.changed.Nanoseconds()
	}
	if info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		return s, fs.ModeDir, nil
	}
	return s, 0, nil
}
