//go:build unix

package manifest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/internal/base/diag"
)

func TestAManifestOfAnotherUserIsNotFoundFromBelow(t *testing.T) {
	top := t.TempDir()
	path, below := filepath.Join(top, FileName), filepath.Join(top, "below")
	const other = 4321
	// Only root can give a file away, and anyone else can link to one of root's.
	err := os.Symlink("/", path)
	if os.Geteuid() == 0 {
		err = errors.Join(os.Remove(path), os.WriteFile(path, nil, 0o666), os.Chown(path, other, -1))
	}
	if err := errors.Join(err, os.Mkdir(below, 0o777)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SUDO_UID", "")
	if _, err := Find(below); !errors.Is(err, diag.Kind("manifest_untrusted")) || !strings.Contains(err.Error(), "-m") {
		t.Errorf("from below: %v", err)
	}
	if found, err := Find(top); found != path || err != nil {
		t.Errorf("in its own folder: %q, %v", found, err)
	}
	t.Setenv("SUDO_UID", "4321")
	if _, err := Find(below); (err == nil) != (os.Geteuid() == 0) {
		t.Errorf("with SUDO_UID naming the owner: %v", err)
	}
}
