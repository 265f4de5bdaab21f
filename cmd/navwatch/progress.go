package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/schollz/progressbar/v3"

	"navwatch/build"
	"navwatch/internal/diag"
)

// progress shows how far a build is. Off a terminal it says only that the build has to wait. Failures to draw are
// ignored: they must not end a build.
type progress struct {
	out      io.Writer
	warn     func(*diag.Diagnostic)
	terminal bool
	stage    build.Stage
	bar      *progressbar.ProgressBar
}

func (a *app) newProgress() *progress {
	warn := func(warning *diag.Diagnostic) {
		a.printDiagnostic("warning", yellow, warning)
		a.warnedEarly = append(a.warnedEarly, *warning)
	}
	return &progress{out: a.stderr, warn: warn, terminal: isTerminal(a.stderr)}
}

func (p *progress) show(at build.Progress) {
	if at.Stage == build.Waiting {
		fmt.Fprintln(p.out, "waiting for another build of this store to finish:", printable(cmp.Or(at.Holder, "its process is unknown")))
	}
	if at.Warning != nil {
		p.warn(at.Warning)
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

// clear takes the bar off the screen.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
