package jsdash

import (
	"bytes"
	"slices"

	"github.com/dashgym/dashgym/env/internal/flood"
)

// Reach finds what the player is walled off from. It keeps its memory from one call to the next.
type Reach struct {
	walks  flood.Map
	places []int
}

// passing lets walks through whatever is on the move, since it will soon be gone or be a diamond.
var passing = func() (t flood.Terrain) {
	for kind := range t {
		if c := Cell(kind); c.IsOpen() || c >= FallingBoulder {
			t[kind] = flood.Free
		}
	}
	return t
}()

// Buried returns the places of the resting diamonds that no walk leads to. They hold until the next call.
func (r *Reach) Buried(w *World) []int {
	r.walks.Fill(w.codes(), w.Width, w.Player, &passing)
	r.places = slices.DeleteFunc(w.appendPlaces(r.places[:0], Diamond), func(i int) bool { return r.walks.To(i).Exists() })
	return r.places
}

// appendPlaces appends the places of one kind of cell other than steel.
func (w *World) appendPlaces(places []int, kind Cell) []int {
	codes := w.codes()
	for i := 0; ; {
		skip := bytes.IndexByte(codes[i+1:], byte(kind))
		if skip < 0 {
			return places
		}
		i += 1 + skip
		places = append(places, i)
	}
}
