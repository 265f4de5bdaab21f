package main

import (
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// enableColor has a terminal act on escape sequences, and reports whether it does. A console starts by printing them.
func enableColor(terminal io.Writer) bool {
	console := windows.Handle(terminal.(*os.File).Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
