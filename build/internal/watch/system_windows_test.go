package watch

import (
	"slices"
	"testing"
)

// Wine renames a folder whatever is open within it, so this looks at the cause.
func TestNoFolderWithinTheProjectIsHeldOpen(t *testing.T) {
	d := newHarness(t, "Maps/**/*.obj", "maps/a/b/c.obj", "maps/d/e.obj")
	defer d.loop.close()
	d.loop.lookAtAll(hints{})
	if held := d.loop.notifier.system.WatchList(); !slices.Equal(held, []string{d.dir}) {
		t.Errorf("it holds %q", held)
	}
}
