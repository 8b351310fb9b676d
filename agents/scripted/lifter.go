package scripted

import (
	"slices"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/lifter"
)

func init() {
	agents.Register(lifter.Name, "greedy", agents.AgentFunc(func(game env.Game, _ int) agents.Player {
		route, _ := GreedyRoute(game.(*lifter.Game).Mine(), func() bool { return false })
		return agents.Follow(route, int(lifter.Abort))
	}))
}

const (
	greedyTries    = 40 // walks tried for one lambda
	greedyPatience = 30 // turns waited for rocks to settle
	escapeTurns    = 4  // a walk is safe if the robot can live this much longer
)

// GreedyRoute goes to the nearest lambda that is safe to reach, again and again, and then to the lift. It tries each
// walk before it takes it, and the route ends where the score was highest. It never copies the mine after the start, so
// it serves for maps of any size.
func GreedyRoute(start *lifter.Mine, stop func() bool) (route []int, score int) {
	d := digger{steps: make([]walkStep, len(start.Cells)), stop: stop}
	d.CopyFrom(start)
	best, score := 0, d.Score()
	for waited := 0; d.Outcome == lifter.Playing && waited < greedyPatience && !stop(); {
		if d.advance() {
			waited = 0
		} else if waited++; d.Still() || !d.try([]lifter.Command{lifter.Wait}) {
			break
		}
		if d.Score() > score {
			best, score = len(d.route), d.Score()
		}
	}
	return d.route[:best], score
}

type digger struct {
	lifter.Mine
	stop   func() bool
	route  []int
	banned []edge // that have failed on the way to this lambda
	steps  []walkStep
	search int32
	queue  []int
}

type edge struct {
	from int
	move lifter.Command
}

// A walkStep says how a search reached a place.
type walkStep struct {
	search, from int32
	move         lifter.Command
}

func (d *digger) advance() bool {
	d.banned = d.banned[:0]
	for range greedyTries {
		if walk := d.shortestWalk(); walk == nil || d.stop() {
			return false
		} else if d.try(walk) {
			return true
		}
	}
	return false
}

func (d *digger) shortestWalk() (walk []lifter.Command) {
	d.search++
	d.steps[d.Robot].search, d.queue = d.search, append(d.queue[:0], d.Robot)
	for i := 0; i < len(d.queue); i++ {
		at := d.queue[i]
		if cell := d.Cells[at]; cell == lifter.Lambda || cell == lifter.OpenLift {
			for ; at != d.Robot; at = int(d.steps[at].from) {
				walk = append(walk, d.steps[at].move)
			}
			slices.Reverse(walk)
			return walk
		}
		for move := range lifter.Wait {
			to := at + d.Offset(move)
			open := d.CanMove(at, move) || d.Cells[to] == lifter.Beard && d.Razors > 0
			if d.Cells[to] == lifter.Trampoline {
				to = d.Landing(to)
			}
			if open && d.steps[to].search != d.search && !slices.Contains(d.banned, edge{at, move}) {
				d.steps[to], d.queue = walkStep{d.search, int32(at), move}, append(d.queue, to)
			}
		}
	}
	return nil
}

// try takes the walk if it is safe, shaving on the way. Otherwise it bans the step that failed.
func (d *digger) try(walk []lifter.Command) bool {
	d.Remember()
	before := len(d.route)
	for i, move := range walk {
		from := d.Robot
		if move != lifter.Wait && d.Cells[from+d.Offset(move)] == lifter.Beard {
			d.play(lifter.Shave)
		}
		d.play(move)
		if d.Outcome == lifter.Dead || move != lifter.Wait && d.Robot == from || i == len(walk)-1 && !d.escapes(escapeTurns) {
			for d.Undo() {
				d.route = d.route[:before]
			}
			d.banned = append(d.banned, edge{from, move})
			return false
		}
	}
	return true
}

func (d *digger) play(command lifter.Command) {
	d.Step(command)
	d.route = append(d.route, int(command))
}

// escapes reports whether the robot can go on moving for so many turns, or has nothing left to move for.
func (d *digger) escapes(turns int) bool {
	if turns == 0 || d.Outcome != lifter.Playing {
		return d.Outcome != lifter.Dead
	}
	for move := range lifter.Wait {
		if d.CanMove(d.Robot, move) {
			d.Step(move)
			escaped := d.escapes(turns - 1)
			if d.Undo(); escaped {
				return true
			}
		}
	}
	return false
}
