// Package compare measures how far two datasets of the same episodes agree: in paths, power, beams and sweeps.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Options chooses what is compared.
type Options struct {
	// Labels names the label set of both datasets. Empty means the default one.
	Labels   string
	Progress schema.Progress
}

// Report is the agreement of a first and a second dataset. A part is nil or empty if one of them lacks its data.
type Report struct {
	// Episodes counts those that both datasets have, and Links the rows of them.
	Episodes int            `json:"episodes"`
	Links    int            `json:"links"`
	Paths    *PathFigures   `json:"paths"`
	Beams    []BeamFigures  `json:"beams"`
	Sweeps   []SweepFigures `json:"sweeps"`
	// Notes says what could not be compared, and why.
	Notes []string `json:"notes"`
}

// row is one link of one dataset.
type row struct {
	dataset.Sample
	best *dataset.Beams
}

// side is one of the two datasets.
type side struct {
	*dataset.Dataset
	labels *dataset.LabelSet
}

// Run compares the episodes that two datasets share. It refuses datasets whose vehicles or antennas differ.
func Run(ctx context.Context, firstDir, secondDir string, options Options) (*Report, error) {
	first, firstErr := openSide(firstDir, options.Labels)
	second, secondErr := openSide(secondDir, options.Labels)
	if err := errors.Join(firstErr, secondErr); err != nil {
		return nil, err
	}
	report := &Report{Episodes: min(first.Episodes, second.Episodes)}
	if whose := first.GroupInWords(first.Group()); whose != "" {
		report.Notes = append(report.Notes, "only the links of "+whose+" are compared; --labels chooses another group")
	}
	var paths *pathTally
	columns := []string{"tx_position_m", "rx_position_m", "tx_yaw_rad", "rx_yaw_rad", "vehicles"}
	if first.Has("paths") && second.Has("paths") {
		paths, columns = newPathTally(), append(columns, "paths")
	} else {
		report.Notes = append(report.Notes, "paths and rates are not compared, since a dataset has no paths")
	}
	beams, sweeps := newBeamTally(first, second, paths != nil, report), newSweepTallies(first, second, report)
	for _, sweep := range sweeps {
		columns = append(columns, "lidar_"+sweep.Sensor)
	}
	options.Progress.Report(0, report.Episodes)
	sweeping, ctx := errgroup.WithContext(ctx)
	sweeping.SetLimit(2 * runtime.GOMAXPROCS(0))
	err := eachPair(first.rows(report.Episodes, columns), second.rows(report.Episodes, columns), func(a, b *row) error {
		options.Progress.Report(a.Episode, report.Episodes)
		report.Links++
		beams.add(a, b, paths.add(a.Paths, b.Paths))
		for _, sweep := range sweeps {
			sweeping.Go(func() error { return sweep.add(a, b) })
		}
		return ctx.Err()
	})
	err = cmp.Or(sweeping.Wait(), err)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", firstDir, secondDir, err)
	}
	options.Progress.Report(report.Episodes, report.Episodes)
	report.Paths, report.Beams = paths.figures(), beams.figures()
	for _, sweep := range sweeps {
		report.Sweeps = append(report.Sweeps, sweep.SweepFigures)
	}
	return report, nil
}

func openSide(dir, labels string) (s side, err error) {
	s.Dataset, err = dataset.Open(dir)
	if err != nil {
		return s, err
	}
	_, err = s.Whole()
	if err != nil {
		return s, err
	}
	if labels == "" {
		labels = dataset.DefaultLabels
	}
	s.labels, err = s.Labels(labels)
	if err != nil {
		return s, err
	}
	s.Dataset, err = s.For(&s.labels.Recipe)
	return s, err
}

// rows streams the first episodes, each sample with its label.
func (s side) rows(episodes int, columns []string) iter.Seq2[*row, error] {
	columns = slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return !s.Has(column) })
	return func(yield func(*row, error) bool) {
		nextLabel, stop := iter.Pull2(s.labels.All())
		defer stop()
		for sample, err := range s.Samples(append(columns, "episode")...) {
			label, labelErr, _ := nextLabel()
			err = errors.Join(err, labelErr)
			if err == nil && label.Key != sample.Key {
				err = fmt.Errorf("the labels of %s do not follow its samples; run beamloom verify", s.Dir)
			}
			if err == nil && sample.Episode >= episodes || !yield(&row{sample, label.Best}, err) {
				return
			}
		}
	}
}

func eachPair(first, second iter.Seq2[*row, error], visit func(a, b *row) error) error {
	next, stop := iter.Pull2(second)
	defer stop()
	for a, err := range first {
		b, otherErr, _ := next()
		err = errors.Join(err, otherErr)
		if err == nil {
			err = checkSameInstant(a, b)
		}
		if err == nil {
			err = visit(a, b)
		}
		if err != nil {
			return err
		}
	}
	b, err, more := next()
	if more && err == nil {
		return checkSameInstant(b, nil)
	}
	return err
}

// checkSameInstant allows for the rounding of a text file in between.
func checkSameInstant(a, b *row) error {
	near := func(p, q schema.Vec3) bool { return p.Sub(q).Length() <= 0.01 }
	var fault string
	switch {
	case b == nil || a.Key != b.Key:
		fault = "the link is not in both"
	case !near(a.TxPositionM, b.TxPositionM) || !near(a.RxPositionM, b.RxPositionM):
		fault = "the antennas are in other places"
	case len(a.Vehicles) > 0 && len(b.Vehicles) > 0 && !slices.EqualFunc(a.Vehicles, b.Vehicles,
		func(v, w schema.Vehicle) bool { return near(v.CenterM, w.CenterM) && near(v.SizeM, w.SizeM) }):
		fault = "the vehicles differ"
	default:
		return nil
	}
	return schema.BadInput("these are not the same episodes: in episode %d, snapshot %d, from %s to %s, %s; "+
		"make both with the same seed, traffic and stations", a.Episode, a.Snapshot, a.Station, a.Receiver, fault)
}

// Share is a count out of a total.
type Share struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}

func (s *Share) add(counts bool) {
	s.Of++
	if counts {
		s.Count++
	}
}

func (s Share) String() string {
	if s.Of == 0 {
		return "none"
	}
	// Rounding down keeps 100% for when it is true.
	return fmt.Sprintf("%.3f%% (%d of %d)", float64(100_000*s.Count/s.Of)/1000, s.Count, s.Of)
}
