package gym

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dashgym/dashgym/env"
)

// A worker is a process and the environments in it, which several goroutines may use.
type worker struct {
	layout  *layout
	guests  atomic.Int32  // the single games that are in an episode here
	numbers atomic.Uint32 // given to environments so far

	mutex   sync.Mutex
	process *process
	orders  []byte
}

// An order is a reset that has yet to be sent.
type order struct {
	Number   uint32       `json:"number"`
	Seed     uint64       `json:"seed"`
	Settings env.Settings `json:"settings"`
}

func (w *worker) idle() bool { return w.guests.Load() == 0 }

func (w *worker) dead() bool {
	select {
	case <-w.process.exited:
		return true
	default:
		return false
	}
}

func (w *worker) describe(p *pool) error {
	answer, err := w.askJSON(describeKind, p)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(answer, w.layout); err != nil {
		return err
	}
	if err := w.layout.arrange("gym:" + p.ID); err != nil {
		return err
	}
	if p.layout != nil && p.layout.size != w.layout.size {
		return errors.New("its spaces differ from one process to the next")
	}
	return nil
}

func (w *worker) askJSON(kind byte, request any) ([]byte, error) {
	content, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	return w.process.ask(kind, content)
}

// reset carries out the games' orders.
func (w *worker) reset(games ...*game) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	orders := make([]order, len(games))
	for i, g := range games {
		orders[i] = g.order
	}
	answer, err := w.askJSON(resetKind, orders)
	if err != nil {
		err = fmt.Errorf("reset: %w", err)
	}
	return w.deliver(games, answer, err)
}

// step plays each game's action.
func (w *worker) step(games ...*game) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.orders = w.orders[:0]
	for _, g := range games {
		w.orders = binary.LittleEndian.AppendUint32(w.orders, g.order.Number)
		w.orders = binary.LittleEndian.AppendUint32(w.orders, uint32(g.action))
	}
	answer, err := w.process.ask(stepKind, w.orders)
	return w.deliver(games, answer, err)
}

// deliver gives each game its record. After an error all of them fail, and keep records that are safe to read.
func (w *worker) deliver(games []*game, answer []byte, err error) error {
	size := w.layout.size
	for i := 0; err == nil && i < len(games); i++ {
		if err = w.layout.check(answer[i*size:][:size]); err == nil {
			copy(games[i].record, answer[i*size:])
		}
	}
	if err == nil {
		return nil
	}
	err = games[0].pool.blame(err)
	for _, g := range games {
		g.err = err
	}
	return err
}

// drop closes environments.
func (w *worker) drop(numbers ...uint32) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	_, err := w.askJSON(closeKind, numbers)
	return err
}
