//go:build integration && unix

package integration

import (
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"navwatch/internal/testing/testfarm"
)

func cpuSeconds(p *os.ProcessState) float64 { return (p.UserTime() + p.SystemTime()).Seconds() }

// ownCPUSeconds stands for the embedded server's CPU time, and overstates it by reading the workers' events.
func ownCPUSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// BenchmarkFarm builds the 512 m town locally, on a new farm of three workers, and from that farm's cache. It reports
// the median CPU time of each kind of process.
func BenchmarkFarm(b *testing.B) {
	world := farmWorld(b, 512)
	for _, method := range []string{"bsp", "voxels"} {
		b.Run(method, func(b *testing.B) {
			samples := map[string][]float64{}
			for b.Loop() {
				for unit, value := range measureFarm(b, world, method) {
					samples[unit] = append(samples[unit], value)
				}
			}
			for unit, values := range samples {
				slices.Sort(values)
				b.ReportMetric(values[len(values)/2], unit)
			}
			b.Logf("coordinator/local %.3f, all/local %.3f", samples["coordinator/local"], samples["all/local"])
			b.ReportMetric(0, "ns/op")
		})
	}
}

func measureFarm(b *testing.B, world, method string) map[string]float64 {
	alone := startBuild(b, checkout(b, world, method))
	want := alone.report(b)

	runtime.GC()
	before := ownCPUSeconds(b)
	s := testfarm.Start(b)
	defer s.Stop()
	pool := []*workerProcess{startWorker(b, s.URL), startWorker(b, s.URL), startWorker(b, s.URL)}
	coordinating := startBuild(b, checkout(b, world, method), "--farm", s.URL)
	got := coordinating.report(b)
	var workers, longest, allJobs float64
	for _, w := range pool {
		for _, event := range w.end(os.Interrupt) {
			longest, allJobs = max(longest, event.Seconds), allJobs+event.Seconds
		}
		workers += cpuSeconds(w.ProcessState)
	}
	server := ownCPUSeconds(b) - before

	fetching := startBuild(b, checkout(b, world, method), "--farm", s.URL)
	fetched := fetching.report(b)
	if got.Digest != want.Digest || got.Built != want.Built || fetched.Digest != want.Digest || fetched.Built != 0 {
		b.Fatalf("one machine gives %+v, the farm %+v and its cache %+v", want, got, fetched)
	}
	local, coordinator := cpuSeconds(alone.ProcessState), cpuSeconds(coordinating.ProcessState)
	return map[string]float64{
		"local-cpu-s": local, "coordinator-cpu-s": coordinator, "workers-cpu-s": workers, "server-cpu-s": server,
		"coordinator/local": coordinator / local, "all/local": (coordinator + workers + server) / local,
		"fetch-cpu-s": cpuSeconds(fetching.ProcessState), "longest-job/all-jobs": longest / allJobs,
		"input-MB": float64(s.Bytes("OBJ_navwatch-inputs")) / 1e6, "result-MB": float64(s.Bytes("OBJ_navwatch-results")) / 1e6,
	}
}
