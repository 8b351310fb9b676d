package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// linger is how long a goroutine stays awake for what is likely to come next. Training forks and joins several times
// in a millisecond, and waking a thread that has gone to sleep takes a good part of that.
const linger = 100 * time.Microsecond

var (
	lingering atomic.Int64 // helpers that are free, less the tasks on their way to one
	handoff   = make(chan task, 1024)
)

type task struct{ work, done func() }

// start gives the task to a helper that is still awake, or to a new one.
func start(t task) {
	if claimHelper() {
		handoff <- t
	} else {
		go help(t)
	}
}

func claimHelper() bool {
	for free := lingering.Load(); free > 0; free = lingering.Load() {
		if lingering.CompareAndSwap(free, free-1) {
			return true
		}
	}
	return false
}

func help(t task) {
	for {
		t.work()
		free := lingering.Add(1) // before the caller goes on, so that its next task finds this helper
		t.done()
		if int(free) < runtime.GOMAXPROCS(0) { // any more would take a core from the work
			spin(func() bool { return len(handoff) > 0 })
		}
		if claimHelper() {
			return
		}
		t = <-handoff
	}
}

// failures counts the spins in a row that were in vain. On a busy machine most are, as the thread that is waited for has
// no core, and they then only take time from it.
var failures atomic.Int64

// spin waits a short while for the condition, without letting the thread sleep. It seldom yields, since that takes a
// lock which all threads share.
func spin(ready func() bool) {
	if ready() {
		return
	}
	const patience, retryEvery = 4, 16
	if n := failures.Load(); n >= int64(patience*runtime.GOMAXPROCS(0)) && n%retryEvery != 0 {
		failures.Add(1)
		return
	}
	for until := time.Now().Add(linger); time.Now().Before(until); runtime.Gosched() {
		for range 4000 {
			if ready() {
				failures.Store(0)
				return
			}
		}
	}
	failures.Add(1)
}
