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

// interval is a 95% percentile bootstrap interval of the mean. The same numbers give the same interval.
func interval(x []float64) [2]float64 {
	if len(x) > maxBootstrapped {
		centre, deviation := stat.MeanStdDev(x, nil)
		margin := 1.96 * deviation / math.Sqrt(float64(len(x)))
		return [2]float64{centre - margin, centre + margin}
	}
	random := hashrand.New()
	means := make([]float64, resamples)
	for i := range means {
		for range x {
			means[i] += x[random.IntN(len(x))]
		}
		means[i] /= float64(len(x))
	}
	slices.Sort(means)
	return [2]float64{quantile(0.025, means), quantile(0.975, means)}
}
