package scripted

import (
	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/jsdash"
)

func init() { agents.Register(jsdash.Name, "greedy", agents.AgentFunc(newGreedy)) }

// newGreedy plays JSDash by heading for the nearest diamond that is safe to reach. It finds that by playing the
// frames ahead, so it waits for boulders and butterflies, pushes boulders, and does not walk into a dead end.
func newGreedy(game env.Game, _ int) agents.Player {
	return &greedy{world: game.(*jsdash.Game).World()}
}

const (
	greedyHorizon = 100 // frames searched for a diamond
	greedyRevisit = 2   // times a place may be entered in one search, which is what allows waiting
	escapeFrames  = 8   // a state is safe if the player can live this much longer
	escapeMoves   = 5   // and get this far from where it is, so is not shut in
)

type greedy struct {
	world *jsdash.World
	plan  []jsdash.Move
	spare []*jsdash.World
}

type route struct {
	world *jsdash.World
	moves []jsdash.Move
}

func (g *greedy) Act() int {
	if len(g.plan) == 0 {
		g.plan = g.nearestDiamond()
	}
	move := g.plan[0]
	g.plan = g.plan[1:]
	return int(move)
}

// nearestDiamond searches breadth first. With no diamond in reach it returns moves that stay alive for a while.
func (g *greedy) nearestDiamond() []jsdash.Move {
	visits := map[int]int{}
	fallback := []jsdash.Move{jsdash.Stay}
	var cornered []jsdash.Move // the way to a diamond that is the last one that can be had
	queue := []route{{world: g.after(g.world, nil)}}
	defer func() {
		for _, r := range queue {
			g.spare = append(g.spare, r.world)
		}
	}()
	for head := 0; head < len(queue) && len(queue[head].moves) < greedyHorizon; head++ {
		from := queue[head]
		for move := range jsdash.Move(jsdash.Moves) {
			if !from.world.CanMove(move) || visits[from.world.Player+from.world.Offset(move)] >= greedyRevisit {
				continue
			}
			next := route{g.after(from.world, &move), append(from.moves[:len(from.moves):len(from.moves)], move)}
			took := next.world.DiamondsCollected > g.world.DiamondsCollected
			switch {
			case took && g.escapes(next.world, next.world.Player, escapeFrames):
				return next.moves
			case took && cornered == nil:
				cornered = next.moves
			case !took && next.world.Alive:
				visits[next.world.Player]++
				queue, fallback = append(queue, next), next.moves
				continue
			}
			g.spare = append(g.spare, next.world)
		}
	}
	if cornered != nil {
		return cornered
	}
	return fallback[:(len(fallback)+1)/2]
}

func (g *greedy) escapes(w *jsdash.World, origin, frames int) bool {
	distance := w.Distance(origin, w.Player)
	if !w.Alive || distance+frames < escapeMoves {
		return false
	}
	if frames == 0 || w.Decided() {
		return true
	}
	for move := range jsdash.Move(jsdash.Moves) {
		if w.CanMove(move) {
			next := g.after(w, &move)
			safe := g.escapes(next, origin, frames-1)
			g.spare = append(g.spare, next)
			if safe {
				return true
			}
		}
	}
	return false
}

// after returns a copy of the world, a frame later if there is a move.
func (g *greedy) after(w *jsdash.World, move *jsdash.Move) *jsdash.World {
	next := new(jsdash.World)
	if n := len(g.spare); n > 0 {
		next, g.spare = g.spare[n-1], g.spare[:n-1]
	}
	next.CopyFrom(w)
	if move != nil {
		next.Step(*move)
	}
	return next
}
