// Package replay keeps a run's latest labelled samples, packed so tightly that they can be saved with every checkpoint.
package replay

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// MaxBytes limits a buffer, which holds fewer samples than it was asked to if they are large.
const MaxBytes = 128 << 20

const (
	version = 1 // of the saved form: this byte, and then the records
	// A label's probability is kept as 1 to 1+labelSteps, and 0 stands for an action that is not legal.
	labelSteps = math.MaxUint16 - 1
)

// A Buffer holds samples whose Label is a policy. It keeps their observations, labels and returns.
//
// A record is the count of the features (4 bytes), and then the features (2 each), the policy (2 each), the cells,
// and the return, the values and the channels (4 each), all little-endian.
type Buffer struct {
	spec       env.Spec
	symmetries []env.Symmetry
	capacity   int
	fixed      int // a record's bytes, but for its features

	data   []byte
	starts []int32 // of the records, oldest first

	unturned rollout.Sample
	drawn    []*rollout.Sample
}

// New returns an empty buffer for a game, of which the spec has the views in use.
func New(spec env.Spec, game env.Game, capacity int) (*Buffer, error) {
	b := &Buffer{spec: spec, capacity: capacity, data: []byte{version}}
	b.unturned = *b.newSample()
	seen := &b.unturned.Observation
	b.fixed = 4 + 2*spec.Actions + len(seen.Cells) + 4*(1+len(seen.Values)+len(seen.Channels))
	if symmetric, ok := game.(env.Symmetric); ok {
		b.symmetries = symmetric.Symmetries()
	}
	for _, symmetry := range b.symmetries {
		if err := symmetry.Check(spec); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Buffer) newSample() *rollout.Sample {
	return &rollout.Sample{Observation: env.NewObservation(b.spec), Label: make([]float32, b.spec.Actions)}
}

// Len returns how many samples the buffer holds.
func (b *Buffer) Len() int { return len(b.starts) }

// MostBytes returns a size that the saved buffer will not pass.
func (b *Buffer) MostBytes() int { return min(MaxBytes, 1+b.capacity*(b.fixed+2*b.spec.MaxActive)) }

// Add puts the samples in, and drops the oldest that no longer fit.
func (b *Buffer) Add(samples []*rollout.Sample) {
	for _, s := range samples {
		if len(b.data) > 2*MaxBytes {
			b.trim()
		}
		b.starts, b.data = append(b.starts, int32(len(b.data))), pack(b.data, s)
	}
	b.trim()
}

func (b *Buffer) trim() {
	first, _ := slices.BinarySearch(b.starts, int32(len(b.data)-MaxBytes+1))
	if first = max(first, len(b.starts)-b.capacity); first == 0 {
		return
	}
	from := b.starts[first]
	b.data, b.starts = slices.Delete(b.data, 1, int(from)), slices.Delete(b.starts, 0, first)
	for i := range b.starts {
		b.starts[i] -= from - 1
	}
}

func pack(data []byte, s *rollout.Sample) []byte {
	order := binary.LittleEndian
	data = order.AppendUint32(data, uint32(len(s.Features)))
	for _, feature := range s.Features {
		data = order.AppendUint16(data, feature)
	}
	for action, legal := range s.Legal {
		var code uint16
		if legal {
			code = 1 + uint16(min(s.Label[action], 1)*labelSteps+0.5)
		}
		data = order.AppendUint16(data, code)
	}
	data = append(data, s.Cells...)
	for _, numbers := range [...][]float32{{s.Return}, s.Values, s.Channels} {
		for _, x := range numbers {
			data = order.AppendUint32(data, math.Float32bits(x))
		}
	}
	return data
}

func unpack(s *rollout.Sample, data []byte) {
	order := binary.LittleEndian
	count := int(order.Uint32(data))
	s.Features, data = slices.Grow(s.Features[:0], count)[:count], data[4:]
	for i := range s.Features {
		s.Features[i] = order.Uint16(data[2*i:])
	}
	data = data[2*count:]
	for action := range s.Legal {
		code := order.Uint16(data[2*action:])
		s.Legal[action], s.Label[action] = code > 0, float32(max(code, 1)-1)/labelSteps
	}
	data = data[2*len(s.Legal):]
	data = data[copy(s.Cells, data):]
	s.Return, data = math.Float32frombits(order.Uint32(data)), data[4:]
	for _, numbers := range [...][]float32{s.Values, s.Channels} {
		for i := range numbers {
			numbers[i], data = math.Float32frombits(order.Uint32(data)), data[4:]
		}
	}
}

// Draw returns samples picked at random, each in one of the game's symmetries. They hold until the next call, and the
// buffer must not be empty unless the count is 0.
func (b *Buffer) Draw(count int, random *rand.Rand) []*rollout.Sample {
	for len(b.drawn) < count {
		b.drawn = append(b.drawn, b.newSample())
	}
	for _, s := range b.drawn[:count] {
		record, turn := b.data[b.starts[random.IntN(len(b.starts))]:], random.IntN(1+len(b.symmetries))
		if turn == 0 {
			unpack(s, record)
			continue
		}
		unpack(&b.unturned, record)
		symmetry := &b.symmetries[turn-1]
		symmetry.Apply(&s.Observation, &b.unturned.Observation)
		for action, p := range b.unturned.Label {
			s.Label[symmetry.Action(action)] = p
		}
		s.Return = b.unturned.Return
	}
	return b.drawn[:count]
}

// MarshalBinary returns the buffer's own bytes, which hold until the next Add.
func (b *Buffer) MarshalBinary() ([]byte, error) { return b.data, nil }

// UnmarshalBinary fills the buffer from what MarshalBinary returned.
func (b *Buffer) UnmarshalBinary(data []byte) error {
	if len(data) == 0 || data[0] != version || len(data) > MaxBytes {
		return errors.New("the buffer is of another version")
	}
	var starts []int32
	for at := 1; at < len(data); {
		count := -1
		if len(data)-at >= b.fixed {
			count = int(binary.LittleEndian.Uint32(data[at:]))
		}
		if count < 0 || len(data)-at < b.fixed+2*count {
			return errors.New("the buffer is cut short")
		}
		unpack(&b.unturned, data[at:])
		if err := b.unturned.Check(&b.spec); err != nil {
			return err
		}
		starts, at = append(starts, int32(at)), at+b.fixed+2*count
	}
	b.data, b.starts = slices.Clone(data), starts
	return nil
}
