package search

import (
	"math"
	"slices"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/chance"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// DefaultSimulations is a [TreeAgent]'s budget for a move, if it is given none.
const DefaultSimulations = 800

const (
	// largestBatch is the most leaves of one tree that are evaluated together. A small tree takes fewer, since each is
	// chosen without knowing what the others will find.
	largestBatch = 16
	// movesAhead is how many more moves a budget for a whole level is expected to last, at the least.
	movesAhead = 15
)

// A TreeAgent plays by Monte Carlo tree search, in any game that [CheckTree] accepts. Where there is no chance it
// keeps its tree from one move to the next.
type TreeAgent struct {
	TreeConfig
	// Simulations, if it is not 0, limits each move's.
	Simulations int
	// Budget limits the thinking for a level, of which each move takes a share. Its nodes are simulations.
	Budget Budget
	// Centred says that the network's value is a side's return less the mean over all sides, as AlphaZero's is.
	// Otherwise the search finds that mean by playouts, if the rewards have a fixed sum.
	Centred bool
}

// Join implements [agents.Agent].
func (a TreeAgent) Join(game env.Game, seat int) agents.Player {
	if a.Simulations == 0 && a.Budget.Nodes == 0 && a.Budget.Time == 0 && a.Budget.Slice == 0 {
		a.Simulations = DefaultSimulations
	}
	dice := agents.NewDice(game, seat)
	return &treePlayer{agent: a, game: game, seat: seat, seed: math.Float64bits(dice.Roll(nil)), simulator: newSimulator(a.TreeConfig, game)}
}

type treePlayer struct {
	*simulator
	agent TreeAgent
	game  env.Game
	seat  int
	seed  uint64

	tree, spare tree
	before      env.Game // the state at the last move
	played      *edge
	moves       int
	simulations int64
	spent       time.Duration
}

func (p *treePlayer) Act() int {
	started, t := time.Now(), &p.tree
	if root := p.findRoot(); root != 0 {
		t.keep(root, &p.spare)
	} else {
		t.clear()
	}
	p.before = p.game.(env.Copier).CopyTo(p.before)
	p.aim(t, p.before, p.seat, hashrand.Uint64(p.seed, uint64(p.moves)))
	if !p.agent.Centred && p.Network != nil && t.sides > 1 {
		t.unpaid = p.fixedSum()
		p.agent.Centred = t.unpaid == 0 && p.moves == 0
	}
	if len(t.nodes) == 0 {
		p.begin(t)
		p.finish()
	}
	if t.nodes[0].moves > 1 {
		p.think(started)
	}
	t.memory = append(t.memory[:0], t.memories[:p.width]...)
	p.played, p.moves, p.spent = t.best(), p.moves+1, p.spent+time.Since(started)
	return int(p.played.action)
}

func (p *treePlayer) think(started time.Time) {
	t, budget := &p.tree, p.agent.Budget
	simulations, thinking := int64(math.MaxInt32/2), time.Duration(math.MaxInt64)
	parts := int64(max(movesAhead, p.moves))
	if p.agent.Simulations > 0 {
		simulations = min(simulations, int64(p.agent.Simulations))
	}
	if budget.Nodes > 0 {
		simulations = min(simulations, (budget.Nodes-p.simulations+parts-1)/parts)
	}
	if budget.Time > 0 {
		thinking = (budget.Time - p.spent) / time.Duration(parts)
	}
	if budget.Slice > 0 {
		thinking = min(thinking, budget.Slice)
	}
	root := func() *node { return &t.nodes[0] }
	first := root().visits
	simulations = min(simulations, int64(math.MaxInt32-largestBatch-first))
	for left := simulations; left > 0 && !t.done() && time.Since(started) < thinking && !stopped(budget.Stop); {
		for range min(left, largestBatch, 1+int64(root().visits)/16) {
			p.begin(t)
		}
		p.finish()
		left = simulations - int64(root().visits-first)
	}
	p.simulations += int64(root().visits - first)
}

func stopped(stop <-chan struct{}) bool {
	select {
	case <-stop:
		return true
	default:
		return false
	}
}

// findRoot returns the node of the game's state, or 0 if the tree has none. A player is not told the others' moves, so
// it looks for those that lead to the same key and observation.
func (p *treePlayer) findRoot() int32 {
	if p.played == nil || p.played.child == 0 {
		return 0
	}
	t := &p.tree
	identify := func(game env.Game) uint64 {
		p.glance.See(game, p.seat)
		return chance.Digest(game.(env.Copier).Key(), &p.glance)
	}
	wanted := identify(p.game)
	var copies []env.Game // one for each depth
	var find func(from env.Game, seat int32, e *edge, depth int) int32
	find = func(from env.Game, seat int32, e *edge, depth int) int32 {
		if depth == len(copies) {
			copies = append(copies, nil)
		}
		game := from.(env.Copier).CopyTo(copies[depth])
		copies[depth], p.actions[seat] = game, int(e.action)
		game.Step(p.actions, p.rewards)
		p.actions[seat] = 0
		n := &t.nodes[e.child]
		if int(n.seat) == p.seat {
			if n.moves > 0 && identify(game) == wanted {
				return e.child
			}
			return 0
		}
		for _, next := range t.edgesOf(n) {
			if next.child != 0 {
				if found := find(game, n.seat, &next, depth+1); found != 0 {
					return found
				}
			}
		}
		return 0
	}
	return find(p.before, int32(p.seat), p.played, 0)
}

// fixedSum returns the mean over the sides of the rewards to come, if most of a few playouts agree on it, and else 0.
// It is 0.5 where one of two sides will get 1 and the other nothing.
func (p *treePlayer) fixedSum() float32 {
	const playouts, steps = 5, 500
	var sums []float32
	for i := range uint64(playouts) {
		p.copyRoot(&p.tree, ^i)
		sum, ended := p.playOut(&p.tree, steps)
		if !ended {
			return 0
		}
		sums = append(sums, sum)
	}
	slices.Sort(sums)
	for i, sum := range sums[playouts/2:] {
		if sum-sums[i] <= 1e-4*max(sum, -sum) {
			return sum
		}
	}
	return 0
}
