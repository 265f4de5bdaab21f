package watch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/source"
)

var epoch = time.Unix(1e9, 0)

// ms is the time so many milliseconds after the epoch.
func ms(n int) time.Time { return epoch.Add(time.Duration(n) * time.Millisecond) }

// idleSettler has done its first build long before the epoch.
func idleSettler() *settler {
	past := epoch.Add(-time.Hour)
	s := newSettler(usualTiming, past)
	s.start(past)
	s.finish(past, concluded, false)
	return s
}

const never = -1

func wantDue(t *testing.T, s *settler, want int) {
	t.Helper()
	got := never
	if at, ok := s.due(); ok {
		got = int(at.Sub(epoch).Milliseconds())
	}
	if got != want {
		t.Errorf("due at %d ms, want %d", got, want)
	}
}

func TestWhenABuildIsDue(t *testing.T) {
	type step struct {
		at int
		change
	}
	level := func(at int, k kind) step { return step{at, change{path: "level", kind: k, size: 1}} }
	series := func(count, gap int, of func(i int) change) (steps []step) {
		for i := range count {
			steps = append(steps, step{i * gap, of(i)})
		}
		return steps
	}
	for name, c := range map[string]struct {
		steps []step
		due   int
	}{
		"nothing":                     {nil, never},
		"rename-over":                 {[]step{level(0, replaced)}, 0},
		"in place":                    {[]step{level(0, written), level(60, written)}, 160},
		"left empty":                  {[]step{level(0, emptied)}, 2000},
		"empty and then filled":       {[]step{level(0, emptied), level(1300, written)}, 1400},
		"deleted":                     {[]step{level(0, gone)}, 500},
		"moved aside and replaced":    {[]step{level(0, gone), level(3, replaced)}, 3},
		"a temporary comes and goes":  {[]step{{0, change{path: "new", kind: written, added: true}}, {9, change{path: "new", kind: gone}}}, 9},
		"one file holds back another": {[]step{{0, change{path: "other", kind: emptied}}, level(9, replaced)}, 2000},
		"a crowd of renames":          {series(50, 1, func(i int) change { return change{path: fmt.Sprint(i), kind: replaced} }), 149},
		"one long write":              {series(101, 50, func(i int) change { return change{path: "level", kind: written, size: int64(i)} }), 5100},
		"saves without a pause":       {series(21, 50, func(int) change { return change{path: "level", kind: written, size: 1} }), 1005},
	} {
		t.Run(name, func(t *testing.T) {
			s := idleSettler()
			for _, step := range c.steps {
				s.note(ms(step.at), step.change)
			}
			wantDue(t, s, c.due)
		})
	}
}

func TestARacyBuildIsRecheckedOnce(t *testing.T) {
	s := newSettler(usualTiming, epoch)
	if _, recheck := s.start(epoch); recheck {
		t.Error("the first build counts as a recheck")
	}
	s.finish(ms(10), concluded, true)
	wantDue(t, s, 2110)
	if _, recheck := s.start(ms(2110)); !recheck || !s.supersede(ms(9000)) {
		t.Error("the repeat is no recheck, or does not give way")
	}
	s.finish(ms(2120), concluded, true)
	wantDue(t, s, never)
}

func TestPassingErrorsAreRetriedEverMoreSlowly(t *testing.T) {
	s, now := newSettler(usualTiming, epoch), 0
	for _, wait := range []int{525, 1050, 2100, 4200, 8400, 16800, 30000, 30000} {
		s.start(ms(now))
		s.finish(ms(now), transient, false)
		now += wait
		wantDue(t, s, now)
	}
	s.start(ms(now))
	s.finish(ms(now), concluded, true)
	wantDue(t, s, now+2100) // it was the first build to read the racy file
}

func TestAFacelessFileIsBuiltAgainOnceStable(t *testing.T) {
	s, file := idleSettler(), source.File{Path: "level"}
	s.note(epoch, change{path: file.Path, kind: replaced})
	if unstable, _ := s.start(epoch); (Request{unstable: unstable}).Settled(file) {
		t.Error("settled at once")
	}
	s.finish(ms(10), premature, true)
	wantDue(t, s, 2000)
	if unstable, recheck := s.start(ms(2000)); recheck || !(Request{unstable: unstable}).Settled(file) {
		t.Errorf("unstable %v, recheck %v", unstable, recheck)
	}
}

// However fast the saves come, results keep coming, and the last one has seen the last save.
func TestSavesNeverStarveTheOutput(t *testing.T) {
	const saving = 10_000
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		longestGap, takes, files := 10+rng.IntN(300), 1+rng.IntN(800), 1+rng.IntN(3)
		limit := 2*int(usualTiming.maxDelay.Milliseconds()) + 3*longestGap + 2*takes + 200
		s := idleSettler()
		var nextSave, saves, building, built, lastResult int
		ends := never
		for now := range saving + limit {
			if now == nextSave && now < saving {
				s.note(ms(now), change{path: fmt.Sprint(rng.IntN(files)), kind: kind(rng.IntN(2)), size: 1})
				saves, nextSave = saves+1, now+10+rng.IntN(longestGap)
				if ends != never && s.supersede(ms(now)) {
					s.finish(ms(now), outdated, false)
					ends = never
				}
			}
			if now == ends {
				s.finish(ms(now), concluded, false)
				ends, built, lastResult = never, building, now
			}
			if at, ok := s.due(); ok && ends == never && !at.After(ms(now)) {
				s.start(ms(now))
				ends, building = now+takes, saves
			}
			if now < saving && now-lastResult > limit {
				t.Fatalf("seed %d: no result from %d to %d ms", seed, lastResult, now)
			}
		}
		if built != saves {
			t.Errorf("seed %d: built %d of %d saves", seed, built, saves)
		}
	}
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		codes []string
		want  outcome
		shown int
	}{
		{nil, concluded, 0},
		{[]string{"source_empty"}, concluded, 1},
		{[]string{"source_empty", "source_changed"}, outdated, 0},
		{[]string{"source_unsettled"}, premature, 0},
		{[]string{"source_unsettled", "source_empty"}, concluded, 1},
		{[]string{"source_unreadable", "source_empty"}, transient, 2},
		{[]string{"store_io"}, transient, 1},
	} {
		var err error
		for _, code := range c.codes {
			err = errors.Join(err, diag.New(code, "problem"))
		}
		if how, problem := classify(err); how != c.want || len(diag.All(problem)) != c.shown {
			t.Errorf("%v: outcome %d with %v", c.codes, how, problem)
		}
	}
}
