package search

import (
	"math"
	"unsafe"

	"github.com/dashgym/dashgym/env"
)

// This file has the statistics of a Monte Carlo tree search: which move to try next, and what has been proved.

const (
	// untriedPenalty is how much less than its node a move that has not been tried is taken to be worth. It is in units
	// of the spread of the returns, as the other constants are, so that rewards may have any size.
	untriedPenalty = 0.1
	// greed is what a move's worth counts for in the logits of the improved policy.
	greed = 10
	// maxTreeBytes is the size at which a tree stops growing, and its search ends.
	maxTreeBytes = 64 << 20
)

// A proof is the outcome of a move with best play, for the side that makes it. The better is the greater.
type proof int8

const (
	unproved proof = iota
	lost
	drawn // or, in a game with one side, played to the end
	won
)

func (p proof) forOtherSide() proof { return lost + won - p }

// A node is a decision of one seat. Its returns are that seat's side's.
type node struct {
	first, moves int32 // its edges; none if the episode has been cut short here
	seat         int32
	tries        int32 // simulations that have come here
	visits       int32 // those that have been backed up; the first is the node's own evaluation
	mean         float32
	low, high    float32
}

// An edge is a legal action at a node.
type edge struct {
	prior, mean   float32 // the mean return is exact once there is a proof
	tries, visits int32
	child         int32 // 0 for none, since that is the root
	action        int32
	proof         proof
	plies         uint16 // of the proof
}

// A tree has a node for each decision that a search has met. It holds no states: a simulation plays its moves again
// on one copy of the root, so its size does not depend on the game's.
type tree struct {
	nodes    []node
	edges    []edge
	memories []float32 // a recurrent network's after each node
	// known is for a game with chance, where a move has no one child. It finds a node by all that its seat has done and
	// seen since the root, so that no seat's choice can depend on what it could not know.
	known map[uint64]int32

	root    env.Game
	seat    int
	sides   int
	seed    uint64
	memory  []float32 // the seat's before the root
	noise   float32   // the share of the root's priors that is random
	sweep   int32     // if the root has no more moves than this, each is tried once before any is twice
	unpaid  float32   // the mean over the sides of the rewards to come, if the network's values include it
	proving bool
}

func (t *tree) clear() {
	t.nodes, t.edges, t.memories = t.nodes[:0], t.edges[:0], t.memories[:0]
	clear(t.known)
}

func (t *tree) full() bool {
	const perKnown = 32
	size := len(t.nodes)*int(unsafe.Sizeof(node{})) + len(t.edges)*int(unsafe.Sizeof(edge{})) + 4*len(t.memories) + perKnown*len(t.known)
	return size >= maxTreeBytes
}

func (t *tree) edgesOf(n *node) []edge { return t.edges[n.first:][:n.moves] }

// add makes a node whose priors are still to be set. With no legal action a seat plays action 0, as it does in a match.
func (t *tree) add(seat int, legal []bool, running bool) int32 {
	first := len(t.edges)
	for action, ok := range legal {
		if ok && running {
			t.edges = append(t.edges, edge{action: int32(action)})
		}
	}
	if running && len(t.edges) == first {
		t.edges = append(t.edges, edge{})
	}
	t.nodes = append(t.nodes, node{first: int32(first), moves: int32(len(t.edges) - first), seat: int32(seat)})
	return int32(len(t.nodes) - 1)
}

// spread is the range of the returns that have reached the root.
func (t *tree) spread() float32 {
	if len(t.nodes) == 0 || t.nodes[0].high <= t.nodes[0].low {
		return 1
	}
	return t.nodes[0].high - t.nodes[0].low
}

// choose is PUCT (Rosin, 2011). Simulations that are under way count as tries, which sends the next ones elsewhere.
func (t *tree) choose(n *node, spread, exploration float32) int32 {
	bonus := exploration * spread * float32(math.Sqrt(float64(n.tries)))
	untried := n.mean - untriedPenalty*spread
	best, highest := 0, float32(math.Inf(-1))
	edges := t.edgesOf(n)
	if n == &t.nodes[0] && n.tries <= n.moves && n.moves <= t.sweep {
		return n.first + n.tries - 1
	}
	for i := range edges {
		e := &edges[i]
		worth := e.mean
		if e.visits == 0 {
			worth = untried
		}
		if worth += bonus * e.prior / float32(1+e.tries); worth > highest && e.proof != lost {
			best, highest = i, worth
		}
	}
	return n.first + int32(best)
}

func (n *node) record(result float32) {
	if n.visits++; n.visits == 1 {
		n.low, n.high = result, result
	}
	n.mean += (result - n.mean) / float32(n.visits)
	if result < n.low {
		n.low = result
	} else if result > n.high {
		n.high = result
	}
}

// solution returns a node's best edge if that has been proved: because it wins, or because all have proofs.
func (t *tree) solution(n *node) *edge {
	var best *edge
	open := false
	edges := t.edgesOf(n)
	for i := range edges {
		if e := &edges[i]; e.proof == unproved {
			open = true
		} else if best == nil || e.outranks(best) {
			best = e
		}
	}
	if best == nil || open && best.proof != won {
		return nil
	}
	return best
}

// outranks compares two proved edges. It hastens a win, and puts off a loss in case the other side errs.
func (e *edge) outranks(other *edge) bool {
	switch {
	case e.proof != other.proof:
		return e.proof > other.proof
	case e.mean != other.mean:
		return e.mean > other.mean
	case e.proof != drawn && e.plies != other.plies:
		return e.plies < other.plies == (e.proof == won)
	}
	return e.prior > other.prior
}

// done reports whether more simulations could not change the root's choice, or would not fit.
func (t *tree) done() bool {
	return len(t.nodes) > 0 && (t.full() || t.solution(&t.nodes[0]) != nil)
}

// best returns the root's edge that has been proved best, or else the most visited of those not proved to lose.
func (t *tree) best() *edge {
	best := t.solution(&t.nodes[0])
	if best != nil {
		return best
	}
	edges := t.edgesOf(&t.nodes[0])
	for i := range edges {
		e := &edges[i]
		if e.proof != lost && (best == nil || e.visits > best.visits || e.visits == best.visits && e.tieBreak() > best.tieBreak()) {
			best = e
		}
	}
	return best
}

func (e *edge) tieBreak() float32 {
	if e.visits == 0 {
		return e.prior
	}
	return e.mean
}

// policy sets the root's improved policy, and returns its mean return. As in Gumbel AlphaZero (Danihelka et al., 2022),
// that adds each move's worth to its logit, which says more than the visits of a small search do. Only half of the
// prior's logit is kept, so that a move once thought bad can recover. Moves that are proved worse than another get 0.
func (t *tree) policy(probs []float32) (value float32) {
	clear(probs)
	root := &t.nodes[0]
	solution := t.solution(root)
	var total float32
	for _, e := range t.edgesOf(root) {
		worth := e.mean
		if e.visits == 0 {
			worth = root.mean
		}
		if solution == nil && e.proof != lost || solution != nil && e.proof == solution.proof && e.mean == solution.mean {
			weight := float32(math.Sqrt(float64(e.prior)+1e-9) * math.Exp(float64(greed*(worth-root.high)/t.spread())))
			probs[e.action], total, value = weight, total+weight, value+weight*worth
		}
	}
	for action := range probs {
		probs[action] /= total
	}
	return value / total
}

// keep makes a node the root, and drops all that is not below it. The spare tree lends the room.
func (t *tree) keep(root int32, spare *tree) {
	width := len(t.memories) / len(t.nodes)
	spare.clear()
	take := func(i int32) int32 {
		spare.nodes, spare.memories = append(spare.nodes, t.nodes[i]), append(spare.memories, t.memories[int(i)*width:][:width]...)
		return int32(len(spare.nodes) - 1)
	}
	for i := take(root); int(i) < len(spare.nodes); i++ {
		edges := t.edgesOf(&spare.nodes[i])
		spare.nodes[i].first = int32(len(spare.edges))
		for _, e := range edges {
			if e.child != 0 {
				e.child = take(e.child)
			}
			spare.edges = append(spare.edges, e)
		}
	}
	t.nodes, spare.nodes = spare.nodes, t.nodes
	t.edges, spare.edges = spare.edges, t.edges
	t.memories, spare.memories = spare.memories, t.memories
}
