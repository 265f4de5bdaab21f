package api

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
)

func newService(t testing.TB, scene testscene.Scene) *Service {
	t.Helper()
	s, err := NewService(teststore.Build(t, scene, ""), "")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var floor = testscene.Scene{testscene.Box("floor", geom.Vec{-5, -1, -5}, geom.Vec{5, 0, 5})}

const (
	ask   = `{"op":"nearest","at":[0.1,0.3,-0.00000001]}`
	reply = `{"generation":1,"found":true,"point":[0.1,0,0],"area":"ground"}` + "\n"
)

func TestBatchTakesAnyLineEndingAndSkipsAnOverlongLine(t *testing.T) {
	in := "\uFEFF" + ask + "\r\n\r\n \n" + strings.Repeat("x", 3*MaxRequest) + "\n" + ask + "\n" + strings.Repeat(" ", MaxRequest) + ask + "\n" + ask
	refusal := `{"generation":1,"error":"the line is longer than 1048576 bytes; write one request on each line"}` + "\n"
	var out strings.Builder
	if err := newService(t, floor).Batch(t.Context(), strings.NewReader(in), &out, nil); err != nil {
		t.Fatal(err)
	}
	if want := reply + refusal + reply + refusal + reply; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestBatchAnswersBeforeItWaitsAndStopsWhenCancelled(t *testing.T) {
	s := newService(t, floor)
	in, requests := io.Pipe()
	defer requests.Close()
	answers, out := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Batch(ctx, in, out, nil) }()

	lines := bufio.NewReader(answers)
	// The start of the next request must not hold back the answer to this one.
	for _, chunk := range []string{ask + "\n" + ask[:5], ask[5:] + "\n"} {
		if _, err := io.WriteString(requests, chunk); err != nil {
			t.Fatal(err)
		}
		if got, err := lines.ReadString('\n'); got != reply {
			t.Fatalf("got %s, %v", got, err)
		}
	}
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBatchReportsBrokenOutput(t *testing.T) {
	answers, out := io.Pipe()
	answers.Close()
	if err := newService(t, floor).Batch(t.Context(), strings.NewReader(ask), out, nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestRoundingFollowsTheResolution(t *testing.T) {
	for resolution, want := range map[float64]float64{0.2 / 256: 1234.56789, 20.0 / 256: 1234.568, 1e4: 1235} {
		if got := roundingFor(resolution).number(1234.567891234); got != want {
			t.Errorf("at a resolution of %v: got %v, want %v", resolution, got, want)
		}
	}
}

func BenchmarkBatchOfPaths(b *testing.B) {
	const size, count = 128, 1000
	s, r := newService(b, testscene.Random(1, size)), rand.New(rand.NewPCG(1, 0))
	across := func() float64 { return size * (r.Float64() - 0.5) }
	var requests strings.Builder
	for range count {
		fmt.Fprintf(&requests, `{"op":"path","from":[%.3f,0,%.3f],"to":[%.3f,0,%.3f]}`+"\n", across(), across(), across(), across())
	}
	for b.Loop() {
		if err := s.Batch(b.Context(), strings.NewReader(requests.String()), io.Discard, nil); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/path")
}

func TestAnOpenBatchFollowsBuildsAndOutlivesItsStore(t *testing.T) {
	project := teststore.New(t, "")
	s, err := NewService(project.Build(floor), "")
	if err != nil {
		t.Fatal(err)
	}
	in, requests := io.Pipe()
	defer requests.Close()
	answers, out := io.Pipe()
	warnings := make(chan error, 8)
	go s.Batch(t.Context(), in, out, func(err error) { warnings <- err }) //nolint:errcheck // it ends with the test
	lines := bufio.NewReader(answers)
	raised := strings.NewReplacer(":1,", ":2,", "0.1,0,0", "0.1,1,0").Replace(reply)
	for i, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, reply},
		{func() { project.Build(testscene.Scene{floor[0].Moved(geom.Vec{0, 1, 0})}) }, raised},
		{func() { os.Remove(project.Manifest.Store) }, raised},
		{func() {}, raised},
		{func() { project.Build(floor) }, reply},
	} {
		step.change()
		fmt.Fprintln(requests, ask)
		if got, err := lines.ReadString('\n'); got != step.want {
			t.Fatalf("step %d: got %s, %v", i, got, err)
		}
	}
	if len(warnings) != 1 {
		t.Errorf("%d warnings", len(warnings))
	}
}
