package ltg

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/envtest"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/textfile"
)

func TestConformance(t *testing.T) {
	def := Definition()
	def.Stages = def.Stages[:2]
	if err := envtest.Check(def, env.Settings{"feature_version": "2", "varied": "0.5", "cut": "400"}); err != nil {
		t.Error(err)
	}
	for _, actions := range []string{"macros", "raw"} {
		if err := envtest.Check(def, env.Settings{"actions": actions, "cut": map[string]string{"macros": "600", "raw": "20"}[actions]}); err != nil {
			t.Error(err)
		}
	}
}

func TestTheRefereesRecordsReplayExactly(t *testing.T) {
	text, err := os.ReadFile("../../../shared/ltg/matches.jsonl")
	if err != nil {
		t.Skip("the refereed records are not here:", err)
	}
	for _, line := range textfile.Lines(string(text)) {
		var want result
		p, err := replay([]byte(line))
		if err != nil || json.Unmarshal([]byte(line), &want) != nil {
			t.Fatalf("%.50s: %v", line, err)
		}
		for p.Next() {
			continue
		}
		if !reflect.DeepEqual(p.Result(), want) {
			t.Errorf("%.50s: got %.300v", line, fmt.Sprint(p.Result()))
		}
	}
}

// evaluate is what a term means, with no compiler and no limit between applications.
func evaluate(m *machine, t Term) (Value, bool) {
	switch t := t.(type) {
	case Card:
		return Value{card: t}, true
	case Number:
		return numberValue(int(t)), true
	}
	f, ok := evaluate(m, t.(application).f)
	if !ok {
		return f, false
	}
	x, ok := evaluate(m, t.(application).x)
	if m.applications = 0; !ok {
		return x, false
	}
	return m.apply(f, x)
}

func TestCards(t *testing.T) {
	n := func(n int) Term { return Number(n) }
	for _, c := range []struct {
		term    Term
		sign    int
		result  string
		me, foe int32 // the vitality of my slot 1 and of the foe's slot 254; my slot 2 and the foe's 255 are dead
	}{
		{Apply(Succ, n(65535)), 1, "65535", 10000, 10000}, {Apply(Dbl, n(40000)), 1, "65535", 10000, 10000},
		{Apply(Dbl, Zero), 1, "0", 10000, 10000}, {Apply(K, Zero, S), 1, "zero", 10000, 10000}, {Apply(Put, K), 1, "I", 10000, 10000},
		{Apply(Succ, K), 1, "error", 10000, 10000}, {Apply(Zero, I), 1, "error", 10000, 10000}, {Apply(Inc, n(256)), 1, "error", 10000, 10000},
		{Apply(Get, n(2)), 1, "error", 10000, 10000}, {Apply(Copy, n(255)), 1, "K", 10000, 10000}, {Apply(Attack, K, K), 1, "attack(K)(K)", 10000, 10000},
		{Apply(Inc, n(1)), 1, "I", 10001, 10000}, {Apply(Inc, n(1)), -1, "I", 9999, 10000},
		{Apply(Dec, n(1)), 1, "I", 10000, 9999}, {Apply(Dec, n(1)), -1, "I", 10000, 10001},
		{Apply(Attack, n(1), n(1), n(15)), 1, "I", 9985, 9987}, {Apply(Attack, n(1), n(1), n(15)), -1, "I", 9985, 10013},
		{Apply(Attack, n(1), K, n(15)), 1, "error", 9985, 10000}, {Apply(Attack, n(1), n(1), n(10001)), 1, "error", 10000, 10000},
		{Apply(Help, n(1), n(1), n(15)), 1, "I", 10001, 10000}, {Apply(Help, n(1), n(1), n(8192)), -1, "I", 0, 10000},
		{Apply(Help, n(1), n(1), n(10000)), 1, "I", 0, 10000}, {Apply(Revive, n(2), Get, n(2)), 1, "I", 10000, 10000},
		{Apply(Zombie, n(1), I), 1, "error", 10000, 10000}, {Apply(Zombie, Zero, S, Copy, n(255)), 1, "S", 10000, 10000},
		{Apply(S, I, Inc, n(1)), 1, "error", 10001, 10000},
	} {
		s := NewState()
		m := &machine{me: &s.Sides[0], foe: &s.Sides[1], sign: c.sign}
		m.me.setVitality(2, 0)
		m.foe.setVitality(255, 0)
		m.foe.Field[255] = Value{card: K}
		result := "error"
		if v, ok := evaluate(m, c.term); ok {
			result = v.Text(99)
		}
		if result != c.result || m.me.Vitality[1] != c.me || m.foe.Vitality[254] != c.foe {
			t.Errorf("%v, sign %d: %s, %d, %d", c.term, c.sign, result, m.me.Vitality[1], m.foe.Vitality[254])
		}
	}
}

// run has the first player play the moves while the second idles.
func run(s *State, moves ...Move) (ok bool) {
	ok = true
	for _, move := range moves {
		ok = s.Play(move) && ok
		s.Play(Move{true, I, 100})
	}
	return ok
}

func TestTheLimitOnApplications(t *testing.T) {
	s := NewState()
	run(s, compile(&s.Sides[0], 0, Apply(S, Dec, Apply(S, Get, I)), nil).Moves...)
	if run(s, Move{false, Zero, 0}) || s.Sides[1].Vitality[255] != 9800 || s.Sides[0].Field[0] != (Value{}) {
		t.Errorf("the loop left %d and %s", s.Sides[1].Vitality[255], s.Sides[0].Field[0].Text(99))
	}
}

func TestZombiesRunOnceInOrder(t *testing.T) {
	s := NewState()
	me := &s.Sides[0]
	for slot, term := range map[int]Term{3: Apply(Revive, Number(200)), 70: Apply(Inc, Number(9)), 200: Apply(Inc, Number(8)), 201: Apply(Revive, Number(201))} {
		me.Field[slot], _ = evaluate(new(machine), Lambda(ignored, term))
		me.setVitality(slot, -1)
	}
	me.Field[5] = Value{card: K}
	me.setVitality(5, 0)
	if s.Play(Move{true, I, 5}) || me.Field[5] != (Value{}) {
		t.Error("a move on a dead slot must fail and clear it")
	}
	got := []int32{me.Vitality[3], me.Vitality[9], me.Vitality[8], me.Vitality[200], me.Vitality[201], int32(me.Alive)}
	if !slices.Equal(got, []int32{0, 9999, 10000, 1, 0, 252}) || me.Field[70] != (Value{}) || me.Field[200] == (Value{}) {
		t.Error(got)
	}
}

func TestEndingsAndPoints(t *testing.T) {
	for _, c := range []struct{ alive0, alive1, played, points int }{
		{5, 0, 9, 6}, {0, 5, 9, 0}, {0, 0, 9, 1}, {5, 4, 2 * MaxTurns, 2}, {4, 4, 2 * MaxTurns, 1}, {5, 0, 2 * MaxTurns, 6}, {5, 4, 2*MaxTurns - 1, -1},
	} {
		s := State{Sides: [2]Side{{Alive: c.alive0}, {Alive: c.alive1}}, Played: c.played}
		if s.over() != (c.points >= 0) || s.over() && s.points(0) != c.points {
			t.Errorf("%+v: over %t, %d points", c, s.over(), s.points(0))
		}
	}
}

// double makes S x x of the x in slot 0.
var double = []Move{
	{true, Put, 1}, {false, Zero, 1}, {true, Get, 1}, {true, S, 1}, {true, K, 1}, {true, S, 1}, {false, Get, 1}, {false, Zero, 1},
	{true, Put, 0}, {false, Zero, 0}, {true, Succ, 0}, {true, Get, 0},
}

func TestFieldsThatDoubleAreSharedAndPrintedShort(t *testing.T) {
	s := NewState()
	if allocations := testing.AllocsPerRun(5000, func() { run(s, double...) }); allocations > 10 || len(s.Sides[0].Field[0].Text(maxFieldText)) != maxFieldText {
		t.Errorf("%v allocations for each doubling, to %s", allocations, s.Sides[0].Field[0].Text(40))
	}
}

func terms(depth int) *rapid.Generator[Term] {
	return rapid.Custom(func(t *rapid.T) Term {
		switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
		case kind == 0:
			return Number(rapid.SampledFrom([]int{0, 1, 2, 7, 66, 255, 8192}).Draw(t, "number"))
		case kind == 1 || depth == 0:
			return rapid.SampledFrom([]Card{I, S, K, K, S, Succ, Dbl, Put, Attack}).Draw(t, "card")
		}
		return Apply(terms(depth-1).Draw(t, "f"), terms(depth-1).Draw(t, "x"))
	})
}

func TestCompiledMovesBuildTheTermWhateverTheSlotsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := NewState()
		me := &s.Sides[0]
		me.setVitality(rapid.IntRange(4, 6).Draw(t, "dead"), 0)
		for range 12 {
			term, slot, scratch := terms(3).Draw(t, "term"), rapid.IntRange(0, 3).Draw(t, "slot"), *s
			want, ok := evaluate(&machine{me: &scratch.Sides[0], foe: &scratch.Sides[1], sign: 1}, term)
			if !ok {
				continue
			}
			kept := me.Field[(slot+1)%4]
			job, err := Compile(me, slot, term, (slot+1)%4)
			text := func(v Value) string { return strings.ReplaceAll(v.Text(9999), "zero", "0") }
			if err != nil || !run(s, job.Moves...) || text(me.Field[slot]) != text(want) || me.Field[(slot+1)%4] != kept {
				t.Fatalf("%v gave %s, want %s: %v", job.Moves, text(me.Field[slot]), text(want), err)
			}
		}
	})
}

func TestALambdaWaitsToBeCalled(t *testing.T) {
	s, x, y := NewState(), Var("x"), Var("y")
	m := &machine{me: &s.Sides[0], foe: &s.Sides[1], sign: 1}
	f := Lambda(x, Lambda(y, Apply(Inc, x, Dbl, Apply(Succ, y))))
	if _, ok := evaluate(m, Apply(f, Number(3))); !ok || m.me.Vitality[3] != startVitality {
		t.Error("the body ran before its last argument came")
	}
	if v, _ := evaluate(m, Apply(f, Number(3), Number(20))); v.Text(9) != "42" || m.me.Vitality[3] != startVitality+1 {
		t.Errorf("it gave %s", v.Text(9))
	}
	for _, bad := range []Term{x, Number(-1), Card(99), nil} {
		if _, err := Compile(m.me, 0, Apply(K, bad)); err == nil {
			t.Errorf("%v compiles", bad)
		}
	}
}

func TestAMacroEndsWhenItsSlotIsKilled(t *testing.T) {
	s := NewState()
	job := s.Survey(0).BuildSweep(8192)()
	if _, ok := job.Next(); !ok {
		t.Fatal("it does not start")
	}
	if s.Sides[0].setVitality(0, 0); len(job.Moves) == 0 {
		t.Fatal("it is too short to be broken")
	}
	if move, ok := job.Next(); ok {
		t.Errorf("it goes on with %v", move)
	}
}

func TestEveryMacroHasItsEffect(t *testing.T) {
	for _, macro := range macros[1:] {
		s := NewState()
		for player := range s.Sides {
			for slot, vitality := range map[int]int{20: 1, 21: 0, 22: 0, 40: 100, 50: 5000} {
				s.Sides[player].setVitality(slot, vitality)
			}
			s.Sides[player].Field[22], _ = evaluate(new(machine), sweep(Number(1), Zero))
			s.Sides[player].Field[30] = s.Sides[player].Field[22]
		}
		run(s, s.Survey(0).BuildSweep(4096)().Moves...)
		run(s, s.Survey(0).BuildPayload(100)().Moves...)
		before, order := s.Sides, macro.order(s.Survey(0))
		if order == nil {
			t.Fatalf("%s cannot be done", macro.name)
		}
		run(s, order().Moves...)
		if builds := strings.HasPrefix(macro.name, "s") || strings.HasPrefix(macro.name, "payload"); builds && macro.order(s.Survey(0)) != nil ||
			!builds && before[0].Vitality == s.Sides[0].Vitality && before[1] == s.Sides[1] {
			t.Errorf("%s has not done its work", macro.name)
		}
	}
}

func TestOpeningsCountAsTurnsAndCanBeTurnedOff(t *testing.T) {
	for most, settings := range map[int]env.Settings{10: nil, 0: {"openings": "0"}} {
		game, _ := newGame(settings)
		turns := map[int]bool{}
		for seed := range uint64(100) {
			if err := game.Reset(env.Level{Seed: seed}); err != nil {
				t.Fatal(err)
			}
			turns[game.(*Game).State().Turn()] = true
		}
		if len(turns) != most+1 || !turns[most] {
			t.Errorf("matches start after the turns %v", turns)
		}
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(`{"version":1,"moves":["2 0 zero","1 succ 255","1 K 0"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := replay([]byte(text))
		for err == nil && p.Next() {
			p.(env.Drawer).Draw()
		}
		if move, err := ParseMove(text); err == nil && MoveNumbered(move.number()) != move {
			t.Errorf("%v changes when it is numbered", move)
		}
	})
}

func BenchmarkWholeMatch(b *testing.B) {
	random := hashrand.New()
	for name, move := range map[string]func(int) Move{
		"random":   func(int) Move { return MoveNumbered(random.IntN(Moves)) },
		"doubling": func(played int) Move { return double[played/2%len(double)] },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for s := NewState(); !s.over(); {
					s.Play(move(s.Played))
				}
			}
		})
	}
}
