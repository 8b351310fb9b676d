package ltg_test

import (
	"fmt"

	"github.com/dashgym/dashgym/env/ltg"
)

func ExampleCompile() {
	x := ltg.Var("x")
	twiceAndOne := ltg.Lambda(x, ltg.Apply(ltg.Succ, ltg.Apply(ltg.Dbl, x)))
	job, err := ltg.Compile(&ltg.NewState().Sides[0], 7, ltg.Apply(twiceAndOne, ltg.Number(1)))
	fmt.Printf("%q %v\n", job.Moves, err)
	// Output: ["2 7 succ" "1 K 7" "1 S 7" "2 7 dbl" "1 K 7" "1 S 7" "2 7 succ" "2 7 zero"] <nil>
}
