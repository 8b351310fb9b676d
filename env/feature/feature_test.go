package feature_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
)

func Example() {
	var layout feature.Layout
	stake := layout.Range("stake", 0, 50)
	lead := layout.Counts("lead", -20, -5, 0, 5, 20)
	cell := layout.Window("cell", 2, "wall", "boulder")

	spec := layout.Spec(env.Spec{Name: "mine", Seats: 1, ActionNames: []string{"dig", "wait"}})
	fmt.Println(spec.Features, "features, of which", spec.MaxActive, "at once;", spec.Actions, "actions")
	for _, active := range []env.Feature{stake.Of(12), lead.Of(7), cell.At(-1, 2, 1)} {
		fmt.Println(active, spec.FeatureName(active))
	}
	// Output:
	// 107 features, of which 27 at once; 2 actions
	// 12 stake=12
	// 55 lead=5..19
	// 100 cell(-1,+2)=boulder
}

func TestEachFeatureHasTheNameOfWhatItStandsFor(t *testing.T) {
	var l feature.Layout
	wet, street, depth := l.Flag("wet"), l.Choice("street", "flop", "turn"), l.Range("depth", -2, 2)
	price, left := l.Buckets("price", 0.1, 0.25), l.Counts("left", 1, 2, 5)
	hand := l.Table("hand", feature.OneOf("", "weak", "strong"), feature.Span("rivals", 0, 2))
	board, window := l.Board("cell", 3, 2, "nought", "cross"), l.Window("near", 1, "rock")
	spec := l.Spec(env.Spec{})
	for want, got := range map[string]env.Feature{
		"wet": wet, "street=flop": street.At(-1), "street=turn": street.At(2),
		"depth<=-2": depth.Of(-9), "depth=-1": depth.Of(-1), "depth>=2": depth.Of(9),
		"price<0.1": price.Of(0), "price=0.1..0.25": price.Of(0.1), "price>=0.25": price.Of(0.25),
		"left<=0": left.Of(0), "left=1": left.Of(1), "left=2..4": left.Of(4), "left>=5": left.Of(5),
		"hand: weak, rivals>=2": hand.Of(0, 7), "hand: strong, rivals=0": hand.Of(1, 0),
		"cell(0,0)=nought": board.At(0, 0, 0), "cell(2,1)=cross": board.At(2, 1, 1),
		"near(-1,-1)=rock": window.At(-1, -1, 0), "near(+1,0)=rock": window.At(1, 0, 0),
	} {
		if name := spec.FeatureName(got); name != want {
			t.Errorf("feature %d is named %q, want %q", got, name, want)
		}
	}
	if spec.Features != 42 || len(spec.FeatureNames) != 42 || spec.MaxActive != 21 {
		t.Errorf("%d features with %d names, and %d at once", spec.Features, len(spec.FeatureNames), spec.MaxActive)
	}
	if n := testing.AllocsPerRun(10, func() { l.Spec(env.Spec{}); hand.Of(1, 1); price.Of(1) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAMistakenLayoutIsNamed(t *testing.T) {
	for want, declare := range map[string]func(*feature.Layout){
		"is empty":      func(l *feature.Layout) { l.Range("n", 1, 0) },
		"the limit is":  func(l *feature.Layout) { l.Board("cell", 256, 256, "wall") },
		"do not rise":   func(l *feature.Layout) { l.Counts("n", 2, 2) },
		"after Layout.": func(l *feature.Layout) { l.Spec(env.Spec{}); l.Flag("late") },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("want %q, got %s", want, got)
				}
			}()
			declare(new(feature.Layout))
		}()
	}
}
