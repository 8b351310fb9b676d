package flood

import (
	"math/rand/v2"
	"testing"
)

var terrain = Terrain{0: Free, 1: Costly}

func TestWalksKnowTheirLengthAndFirstMoves(t *testing.T) {
	const w, up, right = 9, 1, 2
	kinds := []byte{
		w, w, w, w, w, w,
		w, 1, 0, w, 0, w,
		w, w, 0, w, w, w, // the start is the second cell of this row
		w, w, w, w, w, w,
	}
	var m Map
	m.Fill(kinds, 6, 13, &terrain)
	if k := m.To(8); k.Length != 2 || k.Moves() != up|right || k.CleanMoves() != right {
		t.Errorf("got %+v", k)
	}
	if m.To(10).Exists() || m.Reached() != 3 {
		t.Errorf("reached %d cells, the closed one by %+v", m.Reached(), m.To(10))
	}
}

func TestFillMatchesItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var fast, plain Map
	for range 300 {
		width, height := 3+random.IntN(90), 3+random.IntN(40)
		kinds := make([]byte, width*height)
		for i := range kinds {
			kinds[i] = []byte{0, 0, 0, 0, 0, 1, 2, 16}[random.IntN(8)]
			if x, y := i%width, i/width; x == 0 || y == 0 || x == width-1 || y == height-1 {
				kinds[i] = 2
			}
		}
		start := (1+random.IntN(height-2))*width + 1 + random.IntN(width-2)
		kinds[start] = 2
		fast.Fill(kinds, width, start, &terrain)
		plain.seed(kinds, width, start, &terrain)
		plain.spreadPortable(kinds, width, &terrain)
		for i := range kinds {
			if fast.To(i) != plain.To(i) {
				t.Fatalf("%d x %d, cell %d: %+v, want %+v", width, height, i, fast.To(i), plain.To(i))
			}
		}
	}
}
