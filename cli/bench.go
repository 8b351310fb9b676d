package cli

import (
	"context"
	"errors"
	"fmt"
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
}

func benchCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "bench [GAME]",
		Short:   "Measure the engine, the network and training, each beside a peer",
		Example: "  dashgym bench GAME --json",
		Args:    takes(0, 1),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 {
			names = env.Names()
		}
		out := cmd.OutOrStdout()
		report := benchReport{runtime.GOMAXPROCS(0), nn.Kernels(), map[string][]bench.Comparison{}}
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
					fmt.Fprintf(out, "  %-8s %10s %-11s %6.2f times %s (%s)\n",
						c.Name, commas(c.Rate), c.Unit, c.Ratio, c.Peer, commas(c.PeerRate))
				}
			}
		}
		if asJSON {
			return printJSON(out, report)
		}
		return nil
	}
	return cmd
}

func benchmarks(game env.Definition) (all []func(context.Context) (bench.Comparison, error)) {
	if engine := contest.Of(game).Bench; engine != nil {
		all = append(all, func(ctx context.Context) (bench.Comparison, error) { return bench.Engine(ctx, engine) })
	}
	for _, measure := range []func(context.Context, env.Definition) (bench.Comparison, error){
		bench.Vector, bench.Network, bench.Dense, bench.Training, bench.Workers,
	} {
		all = append(all, func(ctx context.Context) (bench.Comparison, error) { return measure(ctx, game) })
	}
	return all
}
