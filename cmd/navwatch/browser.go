package main

import (
	"net"
	"net/url"
	"os"
	"runtime"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/process"
)

// openBrowser shows the viewer, and only warns if it cannot. It passes no token, since other users of the machine can
// see a program's arguments; the page asks for it.
func (a *app) openBrowser(address string) {
	if u, err := url.Parse(address); err == nil && net.ParseIP(u.Hostname()).IsUnspecified() {
		address = "http://127.0.0.1:" + u.Port()
	}
	command := []string{"xdg-open"}
	switch chosen := os.Getenv("BROWSER"); {
	case chosen != "":
		command = []string{chosen}
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	go func() { // a browser may run for as long as its window is open
		if err := process.Command("", command[0], append(command[1:], address)...).Run(); err != nil {
			a.warn(diag.New("no_browser",
				"cannot open a browser (%v); go to %s yourself, or name one in BROWSER", err, address))
		}
	}()
}
