package agents

import (
	"github.com/dashgym/dashgym/env"
)

// Against returns the game as one side sees it when the opponent takes all the others. A step lasts until that side has
// to act again. The side is the level's seed modulo their number. Of the optional abilities, only drawing is kept.
func Against(game env.Definition, opponent Agent) env.Definition {
	whole := game.New
	game.Replay, game.New = nil, func(settings env.Settings) (env.Game, error) {
		inner, err := whole(settings)
		if err != nil {
			return nil, err
		}
		s := &solo{game: inner, opponent: opponent, spec: inner.Spec()}
		s.actions, s.rewards, s.players = make([]int, s.spec.Seats), make([]float32, s.spec.Seats), make([]Player, s.spec.Seats)
		s.spec.Seats, s.spec.Counters = s.spec.TeamSize(), nil
		if drawer, ok := inner.(env.Drawer); ok {
			return drawnSolo{s, drawer}, nil
		}
		return s, nil
	}
	return game
}

type solo struct {
	game     env.Game
	opponent Agent
	spec     env.Spec
	first    int      // of the side's seats
	players  []Player // nil in those
	status   env.Status
	actions  []int
	rewards  []float32
}

type drawnSolo struct {
	*solo
	env.Drawer
}

func (s *solo) Spec() env.Spec         { return s.spec }
func (s *solo) Score(seat int) float64 { return s.game.Score(s.first + seat) }

func (s *solo) Observe(seat int, features []env.Feature, legal []bool) []env.Feature {
	return s.game.Observe(s.first+seat, features, legal)
}

func (s *solo) Reset(level env.Level) error {
	if err := s.game.Reset(level); err != nil {
		return err
	}
	sides, size := env.Teams(s.game), s.spec.Seats
	s.first, s.status = int(level.Seed%uint64(sides))*size, env.Running
	clear(s.players)
	for seat := range sides * size {
		if seat/size != s.first/size {
			s.players[seat] = s.opponent.Join(s.game, seat)
		}
	}
	s.await(nil)
	return nil
}

func (s *solo) Step(actions []int, rewards []float32) env.Status {
	clear(rewards)
	if s.status == env.Running { // it may have ended before the side's first turn
		copy(s.actions[s.first:], actions)
		s.step(rewards)
		s.await(rewards)
	}
	return s.status
}

func (s *solo) await(rewards []float32) {
	for s.status == env.Running {
		for seat := range s.spec.Seats {
			if env.Acting(s.game, s.first+seat) {
				return
			}
		}
		s.step(rewards)
	}
}

func (s *solo) step(rewards []float32) {
	for seat, player := range s.players {
		if player != nil && env.Acting(s.game, seat) {
			s.actions[seat] = player.Act()
		}
	}
	s.status = s.game.Step(s.actions, s.rewards)
	for seat := range rewards {
		rewards[seat] += s.rewards[s.first+seat]
	}
}
