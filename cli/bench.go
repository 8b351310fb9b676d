package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/cli/internal/bench"
	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/env"
)

type benchReport struct {
	Cores   int                           `json:"cores"`
	Kernels string                        `json:"kernels"`
	Games   map[string][]bench.Comparison `json:"games"`
	Layers  []bench.Comparison            `json:"layers,omitempty"`
}

func benchCommand() *cobra.Command {
	var asJSON, layers bool
	cmd := &cobra.Command{
		Use:     "bench [GAME]",
		Short:   "Measure the engine, the network and training, each beside a peer",
		Example: "  dashgym bench GAME --json",
		Args:    takes(0, 1),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&layers, "layers", false, "measure the convolutional and the recurrent network, and no game but one that is named")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 && !layers {
			names = env.Names()
		}
		out := cmd.OutOrStdout()
		report := benchReport{Cores: runtime.GOMAXPROCS(0), Kernels: nn.Kernels(), Games: map[string][]bench.Comparison{}}
		for _, name := range names {
			game, err := lookupGame(name)
			if err != nil {
				return err
			}
			if !asJSON {
				fmt.Fprintf(out, "%s, on %d cores with %s kernels\n", name, report.Cores, report.Kernels)
			}
			for _, measure := range benchmarks(game) {
				c, err := measure(cmd.Context())
				if errors.Is(err, bench.ErrDoesNotApply) {
					continue
				} else if err != nil {
					return err
				}
				report.Games[name] = append(report.Games[name], c)
				if !asJSON {
					printComparison(out, c)
				}
			}
		}
		if layers {
			var err error
			if report.Layers, err = bench.Layers(cmd.Context()); err != nil {
				return err
			}
		}
		if asJSON {
			return printJSON(out, report)
		}
		for _, c := range report.Layers {
			printComparison(out, c)
		}
		return nil
	}
	return cmd
}

func printComparison(out io.Writer, c bench.Comparison) {
	fmt.Fprintf(out, "  %-13s %10s %-11s %6.2f times %s (%s)\n", c.Name, commas(c.Rate), c.Unit, c.Ratio, c.Peer, commas(c.PeerRate))
}

func benchmarks(game env.Definition) (all []func(context.Context) (bench.Comparison, error)) {
	if engine := contest.Of(game).Bench; engine != nil {
		all = append(all, func(ctx context.Context) (bench.Comparison, error) { return bench.Engine(ctx, engine) })
	}
	for _, measure := range []func(context.Context, env.Definition) (bench.Comparison, error){
		bench.Vector, bench.Network, bench.Dense, bench.Search, bench.Training, bench.Workers,
	} {
		all = append(all, func(ctx context.Context) (bench.Comparison, error) { return measure(ctx, game) })
	}
	return all
}
