package main

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/windows"

	"navwatch/internal/base/diag"
)

func TestAConsoleIsToldToActOnColors(t *testing.T) {
	const variable = "NAVWATCH_TEST_OWN_CONSOLE"
	if os.Getenv(variable) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"=1", "NO_COLOR=", "TERM=")
		child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW} // a console of its own, unseen
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		return
	}
	console, err := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer console.Close()
	if err := windows.SetConsoleMode(windows.Handle(console.Fd()), windows.ENABLE_PROCESSED_OUTPUT); err != nil {
		t.Fatal(err)
	}
	(&app{stderr: console}).warn(diag.New("odd", "this is a test"))
	var mode uint32
	if err := windows.GetConsoleMode(windows.Handle(console.Fd()), &mode); err != nil || mode&windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING == 0 {
		t.Errorf("mode %#x, %v", mode, err)
	}
}
