package train

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Metrics are the figures of one update, by name. docs/training.md lists them.
type Metrics map[string]float64

// describe adds the figures of the episodes that ended in the rollout, and how well the value foresaw its returns.
func (r *rollout) describe(counters []string, metrics Metrics) {
	n := float64(len(r.episodes))
	metrics["episodes"] = n
	for _, e := range r.episodes {
		metrics["score"] += e.score / n
		metrics["episode_length"] += float64(e.steps) / n
		for i, name := range counters {
			metrics[name] += e.counters[i] / n
		}
	}
	targets, misses := make([]float64, len(r.samples)), make([]float64, len(r.samples))
	for i := range r.samples {
		targets[i], misses[i] = float64(r.samples[i].target), float64(r.samples[i].advantage)
	}
	if variance := stat.PopVariance(targets, nil); variance > 0 {
		metrics["explained_variance"] = 1 - stat.PopVariance(misses, nil)/variance
	}
}

// jsonLine is the line of metrics.jsonl for an update.
func (p Progress) jsonLine() []byte {
	line := fmt.Appendf(nil, `{"steps":%d,"seconds":%.3f`, p.Steps, p.Seconds)
	quoted := func(text string) []byte {
		data, _ := json.Marshal(text) // a string always can be
		return data
	}
	if p.Stage != "" {
		line = fmt.Appendf(line, `,"stage_name":%s`, quoted(p.Stage))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Metrics)) {
		if value := p.Metrics[name]; !math.IsNaN(value) && !math.IsInf(value, 0) {
			line = fmt.Appendf(line, `,%s:%.6g`, quoted(name), value)
		}
	}
	return append(line, "}\n"...)
}
