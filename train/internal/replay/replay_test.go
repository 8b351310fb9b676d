package replay

import (
	"reflect"
	"slices"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

var spec = env.Spec{Actions: 3, Features: 300, MaxActive: 2, Values: 2, Grid: env.GridSpec{Height: 1, Width: 2, Channels: 2}}

type mirrored struct{ env.Game }

func (mirrored) Symmetries() []env.Symmetry {
	return []env.Symmetry{{Actions: []int{1, 2, 0}, Values: []int{1, 0}, Cells: []int{1, 0}}}
}

func sample(n int) *rollout.Sample {
	return &rollout.Sample{Return: float32(n), Label: []float32{1, 0, 0}, Observation: env.Observation{
		Features: []env.Feature{299, 7}[:n%3], Legal: []bool{true, true, false}, Values: []float32{1, 2}, Channels: []float32{1, 2, 3, 4},
	}}
}

func TestABufferKeepsTheLatestInEverySymmetry(t *testing.T) {
	first, _ := New(spec, mirrored{}, 3)
	for n := range 10 {
		first.Add([]*rollout.Sample{sample(n)})
	}
	saved, _ := first.MarshalBinary()
	b, _ := New(spec, mirrored{}, 3)
	if err := b.UnmarshalBinary(saved); err != nil || len(saved) > b.MostBytes() {
		t.Fatal(len(saved), err)
	}
	met := map[[2]float32]bool{}
	for _, s := range b.Draw(100, hashrand.New()) {
		want := sample(int(s.Return))
		if met[[2]float32{s.Return, s.Values[0]}] = true; s.Values[0] == 2 {
			want.Label, want.Legal, want.Values, want.Channels = []float32{0, 1, 0}, []bool{false, true, true}, []float32{2, 1}, []float32{3, 4, 1, 2}
		}
		if s.Return < 7 || !reflect.DeepEqual(s, want) {
			t.Fatalf("got %+v, want %+v", s, want)
		}
	}
	if len(met) != 6 {
		t.Errorf("three samples in two forms gave %v", met)
	}
}

func FuzzUnmarshal(f *testing.F) {
	b, _ := New(spec, nil, 3)
	b.Add([]*rollout.Sample{sample(1), sample(2)})
	f.Add(slices.Clone(b.data))
	f.Add(slices.Clone(b.data[:len(b.data)-1]))
	f.Fuzz(func(t *testing.T, data []byte) {
		if b.UnmarshalBinary(data) != nil || b.Len() == 0 {
			return
		}
		for _, s := range b.Draw(10, hashrand.New()) {
			if err := s.Check(&spec); err != nil {
				t.Error(err)
			}
		}
	})
}
