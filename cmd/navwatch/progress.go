package main

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/schollz/progressbar/v3"

	"navwatch/build"
	"navwatch/internal/base/diag"
)

// Off a terminal the pause between lines starts at the one and doubles up to the other, so that a short build prints
// nothing and a long one neither floods a log nor seems to hang.
const (
	firstPause   = 5 * time.Second
	longestPause = 30 * time.Second
)

// progress shows how far a build is: as a bar, or off a terminal as a line now and then. Failures to draw are ignored:
// they must not end a build.
type progress struct {
	out      io.Writer
	warn     func(*diag.Diagnostic)
	terminal bool
	stage    build.Stage
	bar      *progressbar.ProgressBar
	// due is how long after the start the next line is.
	start time.Time
	due   time.Duration
}

func (a *app) newProgress() *progress {
	return &progress{out: a.stderr, warn: a.warnOnce, terminal: isTerminal(a.stderr), start: time.Now(), due: firstPause}
}

func (p *progress) show(at build.Progress) {
	if at.Stage == build.Waiting {
		fmt.Fprintln(p.out, "waiting for another build of this store to finish:", printable(cmp.Or(at.Holder, "its process is unknown")))
	}
	if at.Warning != nil {
		p.warn(at.Warning)
	}
	if !p.terminal {
		p.printIfDue(at, time.Since(p.start))
	}
	if p.terminal && at.Stage == build.Loading {
		p.showConverting(at.Converting)
	}
	if !p.terminal || at.Stage != build.Building && at.Stage != build.Linking {
		return
	}
	if p.bar == nil || at.Stage != p.stage || at.Total != p.bar.GetMax() {
		p.clear()
		p.stage = at.Stage
		p.bar = progressbar.NewOptions(at.Total,
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(string(at.Stage)+" tiles"),
			progressbar.OptionSetWidth(24),
			progressbar.OptionShowCount(),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish(),
		)
	}
	_ = p.bar.Set(at.Done)
}

// showConverting names the file that a converter has, or clears the line if there is none.
func (p *progress) showConverting(name string) {
	p.clear()
	p.bar = nil
	if name != "" {
		p.stage = build.Loading
		p.bar = progressbar.NewOptions(-1, // which has no end to count to
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription("converting "+printable(path.Base(name))),
			progressbar.OptionSetSpinnerChangeInterval(0), // or else a goroutine would go on drawing
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetRenderBlankState(true),
		)
	}
}

func (p *progress) printIfDue(at build.Progress, elapsed time.Duration) {
	if elapsed < p.due || at.Stage == build.Waiting {
		return
	}
	p.due = elapsed + min(elapsed, longestPause)
	text := string(at.Stage)
	if at.Converting != "" {
		text = "converting " + printable(at.Converting)
	}
	if at.Total > 0 {
		text += fmt.Sprintf(" tiles: %d of %d (%d%%)", at.Done, at.Total, 100*at.Done/at.Total)
	}
	fmt.Fprintf(p.out, "%s, after %v\n", text, elapsed.Round(time.Second))
}

// clear takes the bar off the screen.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
