package filestamp

import (
	"errors"

	"golang.org/x/sys/windows"
)

// HasWriter reports whether the system can tell that some process has a file open for writing. Windows tells that by
// refusing a handle that does not share writing.
func HasWriter(path string) bool {
	name, err := windows.UTF16PtrFromString(extended(path))
	if err != nil {
		return false
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING, 0, 0)
	if err == nil {
		_ = windows.CloseHandle(handle) // nothing was written
	}
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
