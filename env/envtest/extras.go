package envtest

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/env"
)

// checkExtras checks the optional abilities of a game whose episode has ended.
func checkExtras(def env.Definition, game env.Game, history [][]int) error {
	spec := game.Spec()
	if counter, ok := game.(env.Counter); ok {
		counter.Count(0, make([]float64, len(spec.Counters)))
	} else if len(spec.Counters) > 0 {
		return errors.New("the spec names counters, but the game has no Count")
	}
	if drawer, ok := game.(env.Drawer); ok {
		if p := drawer.Draw(); len(p.Tiles) == 0 || len(p.Tiles) != p.Width*p.Height {
			return fmt.Errorf("a picture of %d x %d has %d tiles", p.Width, p.Height, len(p.Tiles))
		}
	}
	if gridder, ok := game.(env.Gridder); ok {
		if grid, width := gridder.Grid(0, nil); width < 1 || len(grid)%width != 0 {
			return fmt.Errorf("a grid of %d cells has the width %d", len(grid), width)
		}
	}
	for seat := range spec.Seats {
		if explainer, ok := game.(env.Explainer); ok && seat/spec.TeamSize() < env.Teams(game) && explainer.Cause(seat) == "" {
			return fmt.Errorf("the episode has ended, but seat %d's Cause is empty", seat)
		}
	}
	if recorder, ok := game.(env.Recorder); ok {
		return checkRecord(def, recorder.Record(history), len(history))
	}
	return nil
}

func checkRecord(def env.Definition, record any, steps int) error {
	if def.Replay == nil {
		return errors.New("the game makes records, but its definition has no Replay")
	}
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	playback, err := def.Replay(text)
	if err != nil {
		return fmt.Errorf("its own record does not replay: %w", err)
	}
	const maxSteps = 10_000_000
	replayed := 0
	for replayed <= maxSteps && playback.Next() {
		replayed++
	}
	if replayed < steps || replayed > maxSteps { // it may show one step as several
		return fmt.Errorf("an episode of %d steps replays in %d", steps, replayed)
	}
	return nil
}
