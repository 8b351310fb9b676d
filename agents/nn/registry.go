package nn

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/dashgym/dashgym/env"
)

// A Design builds a network from a [Builder]'s layers and Gorgonia's own ops, and returns the node that the head is to
// read. It is called for every graph, with various numbers of rows, and has to make the same layers each time.
type Design func(b *Builder) *gorgonia.Node

var registry = struct {
	sync.Mutex
	designs map[string]Design
}{designs: map[string]Design{}}

// Register lets a [Shape] name the design. A checkpoint holds only the name and the weights, so a program that opens one
// has to register the same design first. It panics if the name is empty or taken.
func Register(name string, design Design) {
	registry.Lock()
	defer registry.Unlock()
	if name == "" || registry.designs[name] != nil {
		panic(fmt.Sprintf("nn: the network's name %q is empty or already registered", name))
	}
	registry.designs[name] = design
}

func lookup(name string) (Design, error) {
	registry.Lock()
	defer registry.Unlock()
	if design := registry.designs[name]; design != nil {
		return design, nil
	}
	known := "none"
	if len(registry.designs) > 0 {
		known = strings.Join(slices.Sorted(maps.Keys(registry.designs)), ", ")
	}
	return nil, fmt.Errorf("this program has no network called %q (it registers %s): use the program that registers it with nn.Register",
		name, known)
}

// registered lays out a registered network by building its graph once.
func (l *layout) registered(s Shape) error {
	if _, err := lookup(s.Name); err != nil {
		return err
	}
	return building(s, func() {
		b := newBuilder(&pass{network: &Network{shape: s}}, tapeRows[0])
		b.record(b.network())
		*l = *b.layout
	})
}

// designed adds a registered network's layers and the head.
func (b *Builder) designed() *gorgonia.Node {
	shape := b.Shape()
	design, err := lookup(shape.Name)
	must(err)
	x := design(b)
	head := b.apply(b.layout.head(b.columns("the head", x), shape.Actions), x)

	names := map[string]bool{}
	for _, p := range b.layout.parts {
		if names[p.name] || strings.HasPrefix(p.name, "adam.") { // that is how a checkpoint tells the optimiser's tensors
			panic(fmt.Errorf("the name of the tensor %s is taken", p.name))
		}
		names[p.name] = true
	}
	if shape.Memory > 0 && !slices.ContainsFunc(b.layout.steps, func(s step) bool { _, is := s.layer.(recurrent); return is }) {
		panic(errors.New("it has no recurrent layer, so its memory must be 0"))
	}
	same := func(a, b part) bool { return a.name == b.name && a.start == b.start && slices.Equal(a.shape, b.shape) }
	if n := b.pass.network; n.weights != nil && !slices.EqualFunc(n.parts, b.layout.parts, same) {
		panic(errors.New("its design made other weights than the first time"))
	}
	return head
}

// trial differentiates a registered network on a blank observation. Some of Gorgonia's ops fail only when they run, and
// that should not be in the middle of a game.
func (n *Network) trial() (err error) {
	if n.shape.Name == "" {
		return nil
	}
	defer blame(n.shape, &err)
	g := &Graph{pass: pass{network: n, grad: aligned(len(n.weights))}}
	if err := g.build(tapeRows[0]); err != nil {
		return err
	}
	cells := n.shape.Grid.Height * n.shape.Grid.Width
	blank := &env.Observation{
		Values: make([]float32, n.shape.Values), Cells: make([]uint8, cells), Channels: make([]float32, cells*n.shape.Grid.Channels),
	}
	batch := Batch{[]*env.Observation{blank}, [][]float32{make([]float32, n.shape.Memory)}}
	_, err = g.DifferentiateAll(batch, func(int, Outputs, Outputs) float32 { return 0 })
	must(err)
	return nil
}
