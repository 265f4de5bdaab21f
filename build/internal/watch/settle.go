package watch

import (
	"maps"
	"slices"
	"time"

	"navwatch/internal/base/filestamp"
)

// timing holds how long a watch waits for what.
type timing struct {
	// quiet is how long a file that is written in place must rest, and overdueQuiet how long once output is overdue.
	quiet, overdueQuiet time.Duration
	// absence is how long a file may be gone before it counts as deleted.
	absence time.Duration
	// stable is how long a file must stay empty, or without faces, before that is believed. Blender leaves an OBJ
	// file empty for over a second while it prepares the export.
	stable time.Duration
	// maxDelay is how long new saves may keep a build from starting, and again from finishing.
	maxDelay time.Duration
	// recheck is how soon a build is repeated unasked: once its stamps have settled, or after a transient error.
	recheck time.Duration
	// sweep is the time between looks that no event asked for, and poll the same where there are no events.
	sweep, poll time.Duration
	// readsBlockSaves tells that opening a file can fail a save by rename.
	readsBlockSaves bool
}

var usualTiming = timing{
	quiet: 100 * time.Millisecond, overdueQuiet: 5 * time.Millisecond, absence: 500 * time.Millisecond,
	stable: 2 * time.Second, maxDelay: time.Second, recheck: 2100 * time.Millisecond,
	sweep: 3 * time.Second, poll: DefaultPoll, readsBlockSaves: filestamp.ReaderBlocksSaves,
}

// DefaultPoll is the time between looks when the system cannot report changes.
const DefaultPoll = 500 * time.Millisecond

const (
	// burstSize is how many saves in quick succession are the work of a program, such as a switch of branches.
	burstSize = 8
	// longestRetry bounds the wait after repeated errors.
	longestRetry = 30 * time.Second
)

// change is what a look found out about one file.
type change struct {
	path string
	kind kind
	size int64
	// added tells that the look before did not find the file.
	added    bool
	partners partners
}

type kind int

const (
	replaced kind = iota // put in place whole
	written              // perhaps still being written
	emptied
	gone
)

// outcome is how a build ended.
type outcome int

const (
	concluded outcome = iota // built, or failed in a way that only a save can fix
	transient                // failed in a way that may pass, such as a full disk
	outdated                 // cancelled, or overtaken by a save
	premature                // a file has lost its faces, and is not yet stable
)

// settler decides when to build. It is a pure state machine: the time is an argument, and it touches no file.
type settler struct {
	timing
	// unbuilt holds the last change of each file since a build last started.
	unbuilt map[string]noted
	// since is when the first of them came, and saves counts them, with a file that only grows counting once.
	since time.Time
	saves int
	// changed holds when the files that are not yet stable last changed.
	changed map[string]time.Time
	// burst holds up to burstSize of the files that have changed without a quiet moment, until lastChange.
	burst      map[string]bool
	lastChange time.Time
	// repeat, unless zero, is when to build though nothing changes.
	repeat time.Time
	// owed tells that some change has had no result yet, and superseded since when builds have been given up.
	owed       bool
	superseded time.Time
	retry      time.Duration
	// heldUntil is when to ask again whether a writer still has an unbuilt file open.
	heldUntil time.Time
}

type noted struct {
	change
	at      time.Time
	growing bool
}

// newSettler returns a settler whose first build is due.
func newSettler(t timing, now time.Time) *settler {
	return &settler{timing: t, repeat: now, owed: true,
		unbuilt: map[string]noted{}, changed: map[string]time.Time{}, burst: map[string]bool{}}
}

func (s *settler) note(now time.Time, c change) {
	if now.Sub(s.lastChange) >= s.quiet {
		clear(s.burst)
	}
	if len(s.burst) < burstSize {
		s.burst[c.path] = true
	} else if c.kind == replaced {
		c.kind = written
	}
	if len(s.unbuilt) == 0 {
		s.since, s.saves = now, 0
	}
	before, again := s.unbuilt[c.path]
	if again {
		c.added = before.added
	}
	if c.kind == gone && c.added { // a temporary file, which no build has seen
		c.kind = replaced
	}
	growing := again && c.kind == written && before.kind == written && c.size > before.size
	if !growing {
		s.saves++
	}
	s.unbuilt[c.path] = noted{c, now, growing}
	s.changed[c.path], s.lastChange, s.heldUntil = now, now, time.Time{}
}

// due returns when the next build should start, unless there is nothing to build.
func (s *settler) due() (at time.Time, ok bool) {
	if len(s.unbuilt) == 0 {
		return s.repeat, !s.repeat.IsZero()
	}
	at = s.heldUntil
	for _, n := range s.unbuilt {
		if ready := s.ready(n); ready.After(at) {
			at = ready
		}
	}
	return at, true
}

func (s *settler) ready(n noted) time.Time {
	alone := len(n.partners.paths) > 0 && !slices.ContainsFunc(n.partners.paths, func(path string) bool {
		_, saved := s.unbuilt[path]
		return saved
	})
	switch {
	case alone && n.partners.part: // exporters write the file that describes it last
		return n.at.Add(s.stable)
	case alone && n.kind != emptied:
		return n.at.Add(s.absence)
	case n.kind == replaced && len(n.partners.paths) == 0:
		return n.at
	case n.kind == emptied:
		return n.at.Add(s.stable)
	case n.kind == gone:
		return n.at.Add(s.absence)
	case !n.growing && s.saves >= burstSize && n.at.Sub(s.since) >= s.maxDelay:
		// The saves leave no quiet moment. One long write is different: it is never cut short.
		return n.at.Add(s.overdueQuiet)
	}
	return n.at.Add(s.quiet)
}

// hold puts off a build that is due, since a writer has a file open. It reports whether the writer has stalled for long.
func (s *settler) hold(now time.Time, path string) (stalled bool) {
	stalled = now.Sub(s.unbuilt[path].at) >= s.stable
	s.heldUntil = now.Add(s.quiet)
	if stalled {
		s.heldUntil = now.Add(s.poll)
	}
	return stalled
}

// supersede reports whether the running build should give way to the changes just noted.
func (s *settler) supersede(now time.Time) bool {
	if !s.owed { // nobody waits for a recheck
		return true
	}
	if s.superseded.IsZero() {
		s.superseded = now
	}
	return !s.starved(now)
}

// starved reports whether builds have given way to saves for too long.
func (s *settler) starved(now time.Time) bool {
	return !s.superseded.IsZero() && now.Sub(s.superseded) >= s.maxDelay
}

// start notes that a build begins. It returns the files that are not yet stable, and whether nothing asked for it.
func (s *settler) start(now time.Time) (unstable map[string]time.Time, recheck bool) {
	s.owed = s.owed || len(s.unbuilt) > 0
	s.unbuilt, s.repeat = map[string]noted{}, time.Time{}
	maps.DeleteFunc(s.changed, func(_ string, at time.Time) bool { return now.Sub(at) >= s.stable })
	return maps.Clone(s.changed), !s.owed
}

// finish notes how the build ended. Racy tells that a file was so new that a write could have left its stamp as it was.
func (s *settler) finish(now time.Time, how outcome, racy bool) {
	switch how {
	case outdated:
		s.repeat = now.Add(s.quiet)
		return
	case premature:
		s.repeat = now.Add(s.stable)
		for _, at := range s.changed {
			if stable := at.Add(s.stable); stable.Before(s.repeat) {
				s.repeat = stable
			}
		}
		return
	case transient:
		s.retry = min(max(2*s.retry, s.recheck/4), longestRetry)
		s.repeat = now.Add(s.retry)
	case concluded:
		if racy && (s.owed || s.retry > 0) { // only once, since a file from the future never settles
			s.repeat = now.Add(s.recheck)
		}
		s.retry = 0
	}
	s.owed, s.superseded = false, time.Time{}
}
