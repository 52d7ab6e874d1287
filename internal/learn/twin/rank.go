package twin

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/beams"
	"beamloom/schema/dataset"
)

// Rank returns up to top pairs for each sight of a track. A sight's pairs do not depend on the later ones.
func (t *Twin) Rank(ctx context.Context, track []Sight, top int) ([][]int, error) {
	ranked, rater := make([][]int, len(track)), t.rater.Clone()
	for i, b := range t.follow(track) {
		worlds, weights := t.worlds(&b), slices.Repeat([]float64{1}, t.Worlds)
		// Each path may be cut by a vehicle that was not seen, or freed by one that is not there.
		bare := worlds[0]
		bare.vehicles = bare.vehicles[:1]
		worlds, weights = append(worlds, bare), append(weights, bareWeight*float64(t.Worlds))
		links := make([]*dataset.Sample, len(worlds))
		for w := range worlds {
			var err error
			if links[w], err = t.trace(ctx, &worlds[w]); err != nil {
				return nil, err
			}
		}
		for w := range t.Worlds {
			weight := 1.0
			for rest := *links[w]; len(rest.Paths) > 1 && len(links[w].Paths)-len(rest.Paths) < cuts; {
				rest.Paths, weight = rest.Paths[1:], weight*cutWeight
				links, weights = append(links, new(rest)), append(weights, weight)
			}
		}
		ranked[i] = cover(rater, links, weights, top)
	}
	return ranked, nil
}

// These are the odds of an empty street, and of a world without its strongest path, against the world as it was drawn.
var bareWeight, cutWeight, cuts = 0.01, 0.2, 2

// cover picks pairs so that each adds the most to the weighted sum, over the links, of the best rate so far.
func cover(rater *beams.Rater, links []*dataset.Sample, weights []float64, top int) []int {
	const candidatesOfEach = 2
	var candidates []int
	for _, link := range links {
		rater.Load(link)
		candidates = append(candidates, rater.Best(candidatesOfEach)...)
	}
	slices.Sort(candidates)
	candidates = slices.Compact(candidates)
	rates := make([][]float64, len(candidates))
	for i, link := range links {
		rater.Load(link)
		for c, pair := range candidates {
			rates[c] = append(rates[c], weights[i]*rater.Rate(pair))
		}
	}
	chosen, served, gains := make([]int, 0, top), make([]float64, len(links)), make([]float64, len(candidates))
	for len(chosen) < min(top, len(candidates)) {
		clear(gains)
		for c := range candidates {
			for i, rate := range rates[c] {
				gains[c] += max(0, rate-served[i])
			}
		}
		next := floats.MaxIdx(gains)
		if gains[next] == 0 {
			break
		}
		chosen = append(chosen, candidates[next])
		for i, rate := range rates[next] {
			served[i] = max(served[i], rate)
		}
	}
	// Once every link has its best, the rest follow by their rate on the first link that has paths.
	if at := slices.IndexFunc(links, func(link *dataset.Sample) bool { return len(link.Paths) > 0 }); at >= 0 {
		rater.Load(links[at])
		for _, pair := range rater.Best(min(top, rater.Pairs())) {
			if len(chosen) < top && !slices.Contains(chosen, pair) {
				chosen = append(chosen, pair)
			}
		}
	}
	return chosen
}
