package parallel

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryWorkerRunsOnceAndAtTheSameTime(t *testing.T) {
	var calls atomic.Int64
	_ = Each(3000, 4, func(item int) error {
		var all sync.WaitGroup
		workers := 1 + item%5
		all.Add(workers)
		return Do(workers, func(int) error {
			calls.Add(1)
			all.Done()
			all.Wait()
			return nil
		})
	})
	if calls.Load() != 9000 {
		t.Errorf("%d calls", calls.Load())
	}
}
