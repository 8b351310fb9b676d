package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/eval/plot"
	"github.com/dashgym/dashgym/internal/atomicfile"
)

func plotCommand() *cobra.Command {
	var chart plot.Chart
	var out, axis string
	cmd := &cobra.Command{
		Use:   "plot RUN... --out FILE.png|.svg",
		Short: "Draw learning curves",
		Args:  takes(1, math.MaxInt),
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "the picture's `file`, .png or .svg")
	cmd.Flags().StringVar(&chart.Metric, "metric", "score", "any figure in metrics.jsonl")
	cmd.Flags().StringVarP(&axis, "x", "x", "steps", "what runs across: steps or time")
	cmd.Flags().Float64Var(&chart.Smoothing, "smooth", 0.04, "the `share` of a curve that each smoothed point covers")
	cmd.RunE = func(cmd *cobra.Command, runs []string) error {
		chart.Runs, chart.ByTime = runs, axis == "time"
		chart.Format = strings.ToLower(strings.TrimPrefix(filepath.Ext(out), "."))
		switch {
		case chart.Format != "png" && chart.Format != "svg":
			return usagef("--out is %q: want a file that ends in .png or .svg", out)
		case axis != "steps" && axis != "time":
			return usagef("--x is %q: want steps or time", axis)
		case !(chart.Smoothing >= 0 && chart.Smoothing <= 1):
			return usagef("--smooth is %v: want 0 to 1", chart.Smoothing)
		}
		picture, err := chart.Render()
		if err != nil {
			return err
		}
		if err := atomicfile.Write(out, picture); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s.\n", out)
		return nil
	}
	return cmd
}
