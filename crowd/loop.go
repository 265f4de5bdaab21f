package crowd

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// loop runs a task for each agent on several cores. Unlike a parallel.Pool it allocates nothing.
type loop struct {
	agents  []*Agent
	task    func(*Agent)
	taken   atomic.Int64
	helpers sync.WaitGroup
	// help is made once, since a go statement with arguments allocates.
	help func()
}

// A worker takes a block of agents at a time, and is worth waking only for agentsPerWorker.
const block, agentsPerWorker = 32, 128

func (l *loop) run(agents []*Agent, workers int, task func(*Agent)) {
	most := len(agents) / agentsPerWorker
	if workers < 1 && most > 1 {
		workers = runtime.GOMAXPROCS(0)
	}
	if l.help == nil {
		l.help = func() {
			defer l.helpers.Done()
			l.work()
		}
	}
	l.agents, l.task = agents, task
	l.taken.Store(0)
	for range min(workers, most) - 1 {
		l.helpers.Add(1)
		go l.help()
	}
	l.work()
	l.helpers.Wait()
}

func (l *loop) work() {
	for {
		first := int(l.taken.Add(block)) - block
		if first >= len(l.agents) {
			return
		}
		for _, a := range l.agents[first:min(first+block, len(l.agents))] {
			l.task(a)
		}
	}
}
