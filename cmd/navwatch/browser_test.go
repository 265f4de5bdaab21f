package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func TestOpenGivesTheBrowserTheAddressButNoCredentials(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for a browser is a shell script")
	}
	watchProject(t)
	browser := filepath.Join(t.TempDir(), "browser")
	script := "#!/bin/sh\nprintf %s \"$*$NATS_TOKEN\" >\"$0.part\" && mv \"$0.part\" \"$0.opened\"\n"
	if err := os.WriteFile(browser, []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("BROWSER", browser)
	t.Setenv("NATS_TOKEN", "s3cret")
	for _, command := range []string{"watch", "serve"} {
		url, output, stop := serving(t, command, "--open", "--json")
		output.Scan()
		opened, err := os.ReadFile(browser + ".opened")
		for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
			opened, err = os.ReadFile(browser + ".opened")
		}
		if string(opened) != url {
			t.Errorf("%s opened %q, want %q; %v", command, opened, url, err)
		}
		os.Remove(browser + ".opened")
		if err := stop(); err != nil {
			t.Error(err)
		}
	}
}
