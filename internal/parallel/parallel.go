// Package parallel runs loops on several goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Share returns the half-open range of n items that part i of parts takes.
func Share(n, parts, i int) (from, to int) {
	return n * i / parts, n * (i + 1) / parts
}

// Do calls work(0) to work(workers-1) at once and waits for all of them.
func Do(workers int, work func(worker int) error) error {
	errs := make([]error, workers)
	var group sync.WaitGroup
	var finished atomic.Int64
	group.Add(workers - 1)
	for w := 1; w < workers; w++ {
		start(task{func() { errs[w] = work(w) }, func() { finished.Add(1); group.Done() }})
	}
	errs[0] = work(0)
	spin(func() bool { return int(finished.Load()) == workers-1 })
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Each hands the items 0 to n-1 to whichever worker is free, and stops handing them out at the first error.
func Each(n, workers int, work func(item int) error) error {
	var next atomic.Int64
	return Do(max(1, min(workers, n)), func(int) error {
		for item := int(next.Add(1)) - 1; item < n; item = int(next.Add(1)) - 1 {
			if err := work(item); err != nil {
				next.Store(int64(n))
				return err
			}
		}
		return nil
	})
}
