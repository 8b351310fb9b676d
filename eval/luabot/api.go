package luabot

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mathext/prng"

	"github.com/dashgym/dashgym/env/shelesnake"
	"github.com/dashgym/dashgym/internal/hashrand"
)

func (w *worker) openAPI() {
	twister := prng.NewMT19937()
	twister.Seed(hashrand.Uint64(w.Seed, uint64(w.Player)))
	random := rand.New(twister)
	w.state.SetFuncs(w.state.G.Global, map[string]lua.LGFunction{
		"log":         w.log,
		"random_int":  func(state *lua.LState) int { return randomInt(state, random) },
		"random_real": func(state *lua.LState) int { return randomReal(state, random) },
		"debugger":    w.debug,
	})
	w.state.SetGlobal("game", w.state.SetFuncs(w.state.NewTable(), map[string]lua.LGFunction{
		"params": func(state *lua.LState) int { return give(state, w.Player, w.Ticks, shelesnake.TeamSize) },
		"world":  func(state *lua.LState) int { return give(state, w.now.Tick) },
		"count":  func(state *lua.LState) int { return give(state, len(w.search(state))) },
		"status": w.status,
		"move":   w.move,
		"find":   w.find,
	}))
}

func give[T int | float64](state *lua.LState, values ...T) int {
	for _, value := range values {
		state.Push(lua.LNumber(value))
	}
	return len(values)
}

func finite(state *lua.LState, argument int) float64 {
	value := float64(state.CheckNumber(argument))
	if math.IsNaN(value) || math.IsInf(value, 0) {
		state.ArgError(argument, "want a finite number, not NaN or infinity")
	}
	return value
}

func vector(state *lua.LState, argument int) shelesnake.Point {
	return shelesnake.Point{X: finite(state, argument), Y: finite(state, argument+1)}
}

// robot reads the first argument as a robot's index, and returns it counted from 0.
func robot(state *lua.LState) int {
	i := float64(state.CheckNumber(1))
	if i != 1 && i != 2 && i != 3 {
		state.ArgError(1, "a robot's index is 1, 2 or 3, not "+state.Get(1).String())
	}
	return int(i) - 1
}

func (w *worker) status(state *lua.LState) int {
	i := robot(state)
	at := w.places[shelesnake.Fragments+(w.Player-1)*shelesnake.TeamSize+i]
	return give(state, at.X, at.Y, float64(w.now.Scores[i]))
}

func (w *worker) move(state *lua.LState) int {
	w.next.Headings[robot(state)] = shelesnake.Along(vector(state, 2))
	return 0
}

type filter struct{ fragments, mine, others bool }

var filters = map[string]filter{
	"f": {true, false, false}, "r": {false, true, true}, "rm": {false, true, false}, "ro": {false, false, true},
	"fr": {true, true, true}, "frm": {true, true, false}, "fro": {true, false, true},
}

type sighting struct {
	shelesnake.Point
	player   int
	distance float64
}

func (w *worker) search(state *lua.LState) (found []sighting) {
	centre, reach := vector(state, 1), float64(state.CheckNumber(3))
	if math.IsNaN(reach) {
		state.ArgError(3, "the distance is NaN")
	}
	wanted, ok := filters[state.CheckString(4)]
	if !ok {
		state.ArgError(4, "the filter is '"+shorten(state.CheckString(4))+"': want f, r, rm, ro, fr, frm or fro")
	}
	for i, at := range w.places {
		if math.Abs(at.X-centre.X) > reach {
			continue
		}
		player, keep := 0, wanted.fragments
		if i >= shelesnake.Fragments {
			player = (i-shelesnake.Fragments)/shelesnake.TeamSize + 1
			keep = wanted.mine && player == w.Player || wanted.others && player != w.Player
		}
		if distance := at.Minus(centre).Length(); keep && distance <= reach {
			found = append(found, sighting{at, player, distance})
		}
	}
	return found
}

func (w *worker) find(state *lua.LState) int {
	found := w.search(state)
	slices.SortStableFunc(found, func(a, b sighting) int { return cmp.Compare(a.distance, b.distance) })
	list := state.CreateTable(len(found), 0)
	for _, s := range found {
		item := state.CreateTable(0, 4)
		item.RawSetString("player", lua.LNumber(s.player))
		item.RawSetString("x", lua.LNumber(s.X))
		item.RawSetString("y", lua.LNumber(s.Y))
		item.RawSetString("dist", lua.LNumber(s.distance))
		list.Append(item)
	}
	state.Push(list)
	return 1
}

func randomInt(state *lua.LState, random *rand.Rand) int {
	low, high := math.Ceil(finite(state, 1)), math.Floor(finite(state, 2))
	if low > high || high-low >= 1<<53 {
		state.ArgError(2, "the interval is empty or too large")
	}
	return give(state, low+float64(random.Int64N(int64(high-low)+1)))
}

func randomReal(state *lua.LState, random *rand.Rand) int {
	low, high := finite(state, 1), finite(state, 2)
	if low > high {
		state.ArgError(2, "the interval is empty")
	}
	return give(state, min(low+random.Float64()*(high-low), math.Nextafter(high, low)))
}
