// Package parallel runs loops on several goroutines. If the work panics, the panic is raised again as a [Panic] on the
// calling goroutine, once the other workers have finished.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A Panic is what a worker panicked with, and where.
type Panic struct {
	Value any
	Stack []byte
}

func (p Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Share returns the half-open range of n items that part i of parts takes.
func Share(n, parts, i int) (from, to int) {
	return n * i / parts, n * (i + 1) / parts
}

// Do calls work(0) to work(workers-1) at once and waits for all of them.
func Do(workers int, work func(worker int) error) error {
	g := newGroup(workers)
	for w := 1; w < workers; w++ {
		start(task{func() { g.run(w, work) }, func() { g.finish(1) }})
	}
	g.run(0, work)
	g.finish(1)
	return g.wait(workers <= runtime.GOMAXPROCS(0))
}

// Each hands the items 0 to n-1 to whichever worker is free, and stops handing them out at the first error.
func Each(n, workers int, work func(item int) error) error {
	var next atomic.Int64
	return Do(max(1, min(workers, n)), func(int) error {
		defer next.Store(int64(n))
		for item := int(next.Add(1)) - 1; item < n; item = int(next.Add(1)) - 1 {
			if err := work(item); err != nil {
				return err
			}
		}
		return nil
	})
}

// Threads returns how many of the workers can run at the same time.
func Threads(workers int) int { return max(1, min(workers, runtime.GOMAXPROCS(0))) }

// Compute does the items 0 to n-1, which must only compute and never wait, on at most Threads(workers) goroutines. No
// two calls of work at one time get the same thread, a number below that. It returns the error of the first item that
// has one.
func Compute(n, workers int, work func(thread, item int) error) error {
	g := newGroup(n)
	var next atomic.Int64
	// The caller waits for the items and not for the helpers, so a helper that is slow to wake delays nothing.
	take := func(thread int) (taken int) {
		for item := int(next.Add(1)) - 1; item < n; item = int(next.Add(1)) - 1 {
			g.run(item, func(item int) error { return work(thread, item) })
			taken++
		}
		return taken
	}
	for thread, threads := 1, Threads(min(workers, n)); thread < threads; thread++ {
		var taken int
		start(task{func() { taken = take(thread) }, func() { g.finish(taken) }})
	}
	g.finish(take(0))
	return g.wait(true)
}

// A group collects the results of some pieces of work.
type group struct {
	errs     []error
	panicked atomic.Pointer[Panic]
	left     atomic.Int64
	asleep   sync.WaitGroup
}

func newGroup(pieces int) *group {
	g := &group{errs: make([]error, pieces)}
	g.left.Store(int64(pieces))
	g.asleep.Add(min(pieces, 1))
	return g
}

func (g *group) run(piece int, work func(piece int) error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case Panic:
			g.panicked.CompareAndSwap(nil, &value)
		default:
			g.panicked.CompareAndSwap(nil, &Panic{value, debug.Stack()})
		}
	}()
	g.errs[piece] = work(piece)
}

func (g *group) finish(pieces int) {
	if pieces > 0 && g.left.Add(int64(-pieces)) == 0 {
		g.asleep.Done()
	}
}

// wait stays awake for a while if told that no other worker needs its core.
func (g *group) wait(awake bool) error {
	if awake {
		spin(func() bool { return g.left.Load() == 0 })
	}
	g.asleep.Wait()
	if p := g.panicked.Load(); p != nil {
		panic(*p)
	}
	for _, err := range g.errs {
		if err != nil {
			return err
		}
	}
	return nil
}
