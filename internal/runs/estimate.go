package runs

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Estimate is a mean over runs. Runs are few, so its interval is Student's: a bootstrap's would be far too narrow.
type Estimate struct {
	Mean float64     `json:"mean"`
	CI95 *[2]float64 `json:"ci95"` // nil if a single run leaves the spread unknown
}

// Mean estimates the score of a setting from the scores of its runs.
func Mean(scores []float64) Estimate {
	mean, variance := stat.MeanVariance(scores, nil)
	n := float64(len(scores))
	if n < 2 {
		return Estimate{Mean: mean}
	}
	return around(mean, variance/n, n-1)
}

// Difference estimates how much more one setting scores than another, by Welch's method.
func Difference(scores, baseline []float64) Estimate {
	a, varianceA := stat.MeanVariance(scores, nil)
	b, varianceB := stat.MeanVariance(baseline, nil)
	n, m := float64(len(scores)), float64(len(baseline))
	if n < 2 || m < 2 {
		return Estimate{Mean: a - b}
	}
	u, v := varianceA/n, varianceB/m
	share := u / (u + v)
	return around(a-b, u+v, 1/(share*share/(n-1)+(1-share)*(1-share)/(m-1)))
}

func around(mean, variance, degrees float64) Estimate {
	margin := 0.0
	if math.IsInf(variance, 0) {
		return Estimate{Mean: mean}
	} else if variance > 0 {
		margin = distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: degrees}.Quantile(0.975)
	}
	return Estimate{mean, &[2]float64{mean - margin, mean + margin}}
}
