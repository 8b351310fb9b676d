package parallel

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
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

func TestComputeDoesEachItemOnceAndSharesNoThread(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for n := range 200 {
		var busy [3]atomic.Bool
		calls := make([]int, n)
		err := Compute(n, 16, func(thread, item int) error {
			if busy[thread].Swap(true) {
				t.Errorf("thread %d is in use twice", thread)
			}
			calls[item]++
			runtime.Gosched()
			busy[thread].Store(false)
			if item >= 50 {
				return errors.New(fmt.Sprint(item))
			}
			return nil
		})
		if (err != nil) != (n > 50) || err != nil && err.Error() != "50" {
			t.Fatalf("%d items gave the error %v", n, err)
		}
		for item, count := range calls {
			if count != 1 {
				t.Fatalf("item %d of %d was done %d times", item, n, count)
			}
		}
	}
}

func breaksAtThree(item int) error {
	if item == 3 {
		panic("broken")
	}
	return nil
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	for name, loop := range map[string]func() error{
		"Do":      func() error { return Do(4, breaksAtThree) },
		"Each":    func() error { return Each(9, 2, breaksAtThree) },
		"Compute": func() error { return Compute(9, 2, func(_, item int) error { return breaksAtThree(item) }) },
		"nested":  func() error { return Do(2, func(int) error { return Do(4, breaksAtThree) }) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if p, _ := recover().(Panic); p.Value != "broken" || !strings.Contains(string(p.Stack), "breaksAtThree") {
					t.Errorf("got %v", p)
				}
			}()
			_ = loop()
		})
	}
}
