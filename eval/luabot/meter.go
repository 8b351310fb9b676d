package luabot

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	lua "github.com/yuin/gopher-lua"
)

const (
	checkInterval = 2 * time.Millisecond
	// leastRecount is the allocation between two counts of a program that is close to its limit.
	leastRecount = memoryLimit / 10
	// hiddenBytes is the heap at which a program is stopped whatever the count says.
	hiddenBytes = 400 << 20
)

var (
	outOfTime   = fmt.Sprintf(": it passed the time limit of %v a tick", tickLimit)
	outOfMemory = fmt.Sprintf(": it passed the memory limit of %d MB", memoryLimit>>20)
)

// A meter holds a program to its limits. The interpreter asks its context for Done before every instruction, which
// is the only hook that it has, so the meter poses as one. A timer says when it is time to look.
type meter struct {
	context.Context
	worker   *worker
	timer    *time.Timer
	due      atomic.Int64 // since when a check has been, in nanoseconds; 0 if none is
	running  atomic.Bool
	deadline time.Time
	recount  uint64 // the total of allocations at which the limit could have been passed
	lastSeen string // the file and line at the last check
}

func newMeter(w *worker) *meter {
	m := &meter{Context: context.Background(), worker: w, lastSeen: w.Name}
	m.timer = time.AfterFunc(time.Hour, m.ring)
	return m
}

func (m *meter) start(function *lua.LFunction) {
	if !function.IsG {
		m.lastSeen = fmt.Sprintf("%s:%d", function.Proto.SourceName, max(1, function.Proto.LineDefined))
	}
	m.deadline = time.Now().Add(tickLimit)
	m.resume()
}

func (m *meter) resume() {
	m.due.Store(0)
	m.running.Store(!m.worker.Lenient)
	m.timer.Reset(checkInterval)
}

func (m *meter) stop() {
	m.check()
	m.running.Store(false)
	m.timer.Stop()
}

// without does something that is not counted as the program's time.
func (m *meter) without(work func()) {
	left := time.Until(m.deadline)
	m.running.Store(false)
	work()
	m.deadline = time.Now().Add(left)
	m.resume()
}

// ring asks for a check. If the last has gone unanswered for a whole tick, the program is stuck in a library function,
// such as a pattern that backtracks, and its Lua stack is standing still.
func (m *meter) ring() {
	if !m.running.Load() {
		return
	}
	now := time.Now().UnixNano()
	if since := m.due.Load(); since == 0 {
		m.due.Store(now)
	} else if heap("/memory/classes/heap/objects:bytes") > 2*hiddenBytes {
		m.worker.fail(m.worker.where() + outOfMemory)
	} else if now-since > int64(2*tickLimit) {
		m.worker.fail(m.worker.where() + outOfTime)
	}
	m.timer.Reset(checkInterval)
}

func (m *meter) Done() <-chan struct{} {
	if m.due.Load() != 0 {
		m.check()
	}
	return nil
}

func (m *meter) check() {
	if m.due.Store(0); !m.running.Load() {
		return
	}
	if m.lastSeen = m.worker.where(); time.Now().After(m.deadline) {
		m.worker.fail(m.lastSeen + outOfTime)
	}
	if heap("/gc/heap/allocs:bytes") >= m.recount {
		m.without(m.count)
	}
}

func (m *meter) count() {
	used := sizeOf(m.worker.state)
	m.allow(float64(used))
	if heap("/memory/classes/heap/objects:bytes") > hiddenBytes {
		if runtime.GC(); heap("/memory/classes/heap/objects:bytes") > hiddenBytes {
			m.worker.fail(m.worker.where() + outOfMemory)
		}
	}
	m.recount = heap("/gc/heap/allocs:bytes") + uint64(max(memoryLimit-used, leastRecount))
}

func (m *meter) allow(bytes float64) {
	if bytes > memoryLimit {
		m.worker.fail(m.worker.where() + outOfMemory)
	}
}

func heap(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
