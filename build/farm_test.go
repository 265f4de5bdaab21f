package build

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"navwatch/internal/farm"
	"navwatch/internal/testing/testfarm"
	"navwatch/internal/testing/testscene"
)

// startWorker returns a function that stops the worker, and says how many tiles it has built.
func startWorker(t *testing.T, url string) (stop func() int) {
	f, err := farm.Dial(t.Context(), url, farm.DefaultTimeouts)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var tiles atomic.Int64
	var running sync.WaitGroup
	running.Go(func() {
		defer f.Close()
		if err := f.Work(ctx, 2, func(event farm.Event) { tiles.Add(int64(event.Tiles)) }); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return func() int {
		cancel()
		running.Wait()
		return int(tiles.Load())
	}
}

const farmSettings = `
[[agent]]
name = "human"
max_drop = 3
[[agent]]
name = "twin"
[[brush]]
shape = "box"
op = "subtract"
center = [1, 0, 2]
size = [3, 4, 2]
yaw = 20
[[volume]]
area = "blocked"
shape = "prism"
points = [[-5, -2, -5], [-1, -2, -4], [-4, -2, 0]]
height = 5
`

func TestAFarmBuildEqualsALocalOneAndFillsTheTeamCache(t *testing.T) {
	for _, method := range []string{"voxels", "bsp"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			level, settings := testscene.Random(3, 16), "method = '"+method+"'"+farmSettings
			local, first, second := newProject(t, level, settings), newProject(t, level, settings), newProject(t, level, settings)
			onFarm := Options{Farm: testfarm.Start(t).URL}
			stop := startWorker(t, onFarm.Farm)
			want, got := local.build(Options{}), first.build(onFarm)
			if got.Digest != want.Digest || got.Counts != want.Counts || stop() != want.Built || !reflect.DeepEqual(first.world(), local.world()) {
				t.Errorf("the farm gives %+v, and one machine %+v", got, want)
			}
			if got = second.build(onFarm); got.Digest != want.Digest || got.Built != 0 || got.Cached != want.Tiles {
				t.Errorf("with no worker, an empty store gives %+v", got)
			}

			level = level.Edited(rand.New(rand.NewPCG(1, 2)), 16)
			local.save(level)
			second.save(level)
			stop = startWorker(t, onFarm.Farm)
			want, got = local.build(Options{}), second.build(onFarm)
			if got.Digest != want.Digest || got.Built == 0 || got.Counts != want.Counts || stop() != want.Built {
				t.Errorf("after an edit the farm gives %+v, and one machine %+v", got, want)
			}

			stop, onFarm.Full = startWorker(t, onFarm.Farm), true
			want, got = local.build(Options{Full: true}), second.build(onFarm)
			if got.Digest != want.Digest || got.Counts != want.Counts || stop() != want.Built {
				t.Errorf("a full build on the farm gives %+v, and on one machine %+v", got, want)
			}
		})
	}
}

func TestAFarmThatCannotBeReachedLeavesTheStoreAlone(t *testing.T) {
	server := testfarm.Start(t)
	server.Stop()
	p := newProject(t, testscene.Random(1, 8), "")
	_, err := Run(t.Context(), p.manifest, Options{Farm: server.URL})
	if _, noStore := os.Stat(p.manifest.Store); faultCode(err) != "farm_unreachable" || noStore == nil {
		t.Errorf("got %v, and for the store %v", err, noStore)
	}
	p.build(Options{})
	before := p.storeBytes()
	p.save(testscene.Random(2, 8))
	if _, err = Run(t.Context(), p.manifest, Options{Farm: server.URL}); err == nil || !bytes.Equal(p.storeBytes(), before) {
		t.Errorf("got %v, or the store has changed", err)
	}
}

func TestAFarmBuildWithinATinyBudgetEqualsALocalOne(t *testing.T) {
	t.Parallel()
	c, url := newCheckout(t, newDraft(rand.New(rand.NewPCG(1, 2)))), testfarm.Start(t).URL
	defer startWorker(t, url)()
	c.wantClean(map[string]*Report{"farm": c.resume(newSession(Options{Farm: url, Memory: 1}), "farm")})
}
