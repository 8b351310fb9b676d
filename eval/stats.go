package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dashgym/dashgym/internal/hashrand"
)

const (
	resamples = 2000
	// With more scores than this the normal interval is as good as the bootstrap's, at a fraction of the cost.
	maxBootstrapped = 5000
)

func mean(x []float64) float64 { return stat.Mean(x, nil) }

func quantile(p float64, sorted []float64) float64 {
	return stat.Quantile(p, stat.Empirical, sorted, nil)
}

// interquartileMean is the mean without the lowest and the highest quarter.
func interquartileMean(x []float64) float64 {
	quarter := len(x) / 4
	return mean(slices.Sorted(slices.Values(x))[quarter : len(x)-quarter])
}

// interval is a 95% percentile bootstrap interval of the mean. The same numbers give the same interval. If some
// are copies, games is how many count as evidence.
func interval(x []float64, games int) [2]float64 {
	if games = min(games, len(x)); games > maxBootstrapped {
		centre, deviation := stat.MeanStdDev(x, nil)
		margin := 1.96 * deviation / math.Sqrt(float64(games))
		return [2]float64{centre - margin, centre + margin}
	}
	random := hashrand.New()
	means := make([]float64, resamples)
	for i := range means {
		for range games {
			means[i] += x[random.IntN(len(x))]
		}
		means[i] /= float64(games)
	}
	slices.Sort(means)
	return [2]float64{quantile(0.025, means), quantile(0.975, means)}
}

// wilson is Wilson's 95% interval of a share.
func wilson(share float64, games int) [2]float64 {
	weight := 1.96 * 1.96 / float64(games)
	centre, margin := share+weight/2, math.Sqrt(weight*share*(1-share)+weight*weight/4)
	return [2]float64{max(0, (centre-margin)/(1+weight)), min(1, (centre+margin)/(1+weight))}
}
