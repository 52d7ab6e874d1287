package compare

import (
	"beamloom/internal/beams"
	"beamloom/schema/dataset"
)

// BeamFigures says how far the labels agree on some of the links. Links without beams in both datasets do not count.
type BeamFigures struct {
	// Links is "all" or "same paths".
	Links    string `json:"links"`
	SamePair Share  `json:"same_pair"`
	// FirstOnSecond is the rate that the first dataset's pairs earn on the second's channels, over that of the second's
	// own pairs, each summed over the links. It is nil without paths.
	FirstOnSecond *float64 `json:"rate_of_first_on_second"`
	SecondOnFirst *float64 `json:"rate_of_second_on_first"`

	earned, best [2]float64 // on the first's channels, and on the second's
}

// beamTally may be nil, and then counts nothing.
type beamTally struct {
	raters  []*beams.Rater // none without paths
	subsets []BeamFigures
}

func newBeamTally(first, second side, hasPaths bool, report *Report) *beamTally {
	a, b := &first.labels.Recipe, &second.labels.Recipe
	if !a.SameBeams(b) {
		report.Notes = append(report.Notes, "beams are not compared, since the codebooks differ, as pruned ones may; "+
			"give both datasets the same with beamloom label, and name that set with --labels")
		return nil
	}
	if a.Wavefront != b.Wavefront {
		report.Notes = append(report.Notes, "one label set has a spherical wavefront and the other a plane one, so their "+
			"beams may differ even on the same paths")
	}
	t := &beamTally{subsets: []BeamFigures{{Links: "all"}}}
	if hasPaths {
		t.raters, t.subsets = []*beams.Rater{beams.NewRater(a), beams.NewRater(b)}, append(t.subsets, BeamFigures{Links: "same paths"})
	}
	return t
}

func (t *beamTally) add(a, b *row, samePaths bool) {
	if t == nil || a.best == nil && b.best == nil {
		return
	}
	rows := [2]*row{a, b}
	var earned, best [2]float64
	for on, rater := range t.raters {
		if rows[on].best == nil {
			continue
		}
		rater.Load(&rows[on].Sample)
		rate := func(pair *dataset.Beams) float64 { return rater.Rate(pair.TxBeam*rater.ReceiverBeams() + pair.RxBeam) }
		best[on] = rate(rows[on].best)
		if rows[1-on].best != nil {
			earned[on] = rate(rows[1-on].best)
		}
	}
	for i := range t.subsets {
		if subset := &t.subsets[i]; i == 0 || samePaths {
			subset.SamePair.add(a.best != nil && b.best != nil && a.best.TxBeam == b.best.TxBeam && a.best.RxBeam == b.best.RxBeam)
			for on := range rows {
				subset.earned[on] += earned[on]
				subset.best[on] += best[on]
			}
		}
	}
}

func (t *beamTally) figures() []BeamFigures {
	if t == nil {
		return nil
	}
	for i := range t.subsets {
		subset := &t.subsets[i]
		subset.SecondOnFirst, subset.FirstOnSecond = subset.ratioOn(0), subset.ratioOn(1)
	}
	return t.subsets
}

func (f *BeamFigures) ratioOn(side int) *float64 {
	if f.best[side] == 0 {
		return nil
	}
	return new(f.earned[side] / f.best[side])
}
