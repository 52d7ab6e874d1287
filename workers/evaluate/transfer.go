package evaluate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
	"beamloom/workers/labelled"
)

// transfer checks that models of one dataset can be scored on Options.On, if that is set.
func (r *Result) transfer(trained *labelled.Corpus, options Options) error {
	other := options.On
	if other == nil {
		return nil
	}
	r.On = other.Dataset.Dir
	ours, theirs := trained.Labels, other.Labels
	if !slices.Equal(trained.Dataset.Stations, other.Dataset.Stations) {
		return schema.BadInput("%s has the stations %+v, and those that the models learnt are expected: %+v",
			r.On, other.Dataset.Stations, trained.Dataset.Stations)
	}
	if !ours.SameBeams(&theirs.Recipe) {
		return schema.BadInput("%s has other arrays or codebooks than %s, so a pair's number means another pair there; "+
			"a pruned or seeded codebook differs between any two datasets", r.On, trained.Dataset.Dir)
	}
	if ours.Samples == theirs.Samples && options.Split != dataset.Test && !options.KeepRepeats {
		return schema.BadInput("%s has the episodes that the models learnt from: give --split test, or use a dataset "+
			"of another seed", r.On)
	}
	r.noteDifferences(trained, other)
	if trained.Dataset.Source == "raymobtime" && other.Dataset.Source == "raymobtime" {
		r.Published = challengeResults
		r.Notes = append(r.Notes, protocolNote(trained, other, options.Split))
	}
	return nil
}

// noteDifferences names what the models did not learn under. The scores are true all the same: arrays are spaced in
// wavelengths, so a pair points the same way at any carrier.
func (r *Result) noteDifferences(trained, other *labelled.Corpus) {
	for _, setting := range []struct {
		name, consequence string
		of                func(*labelled.Corpus) string
	}{
		{"carrier frequency", " Models that trace do so at the scored carrier.",
			func(c *labelled.Corpus) string { return fmt.Sprintf("%g GHz", c.Scenario.Radio.FrequencyHz/1e9) }},
		{"interval between snapshots", " Twins follow the scored interval; a network's BCT stays in the snapshots that it learnt.",
			func(c *labelled.Corpus) string { return fmt.Sprintf("%g ms", 1e3*c.Dataset.IntervalS) }},
		{"scene", " Models with a map keep their own.", func(c *labelled.Corpus) string {
			return cmp.Or(c.Dataset.Source, c.Scenario.Scene.Generator, filepath.Base(c.Scenario.Scene.File))
		}},
		{"criterion of the best pair", "", func(c *labelled.Corpus) string { return c.Labels.Criterion }},
		{"wavefront", "", func(c *labelled.Corpus) string { return cmp.Or(c.Labels.Wavefront, "plane") }},
		{"bandwidth", "", func(c *labelled.Corpus) string { return fmt.Sprintf("%g MHz", c.Labels.BandwidthHz/1e6) }},
	} {
		if learnt, scored := setting.of(trained), setting.of(other); learnt != scored {
			r.Notes = append(r.Notes, fmt.Sprintf("The %s differs: the models learnt with %s, and are scored with %s.%s",
				setting.name, learnt, scored, setting.consequence))
		}
	}
}

// Published is a result on the ITU challenge's task, in percent, for TableTops.
type Published struct {
	Model      string    `json:"model"`
	Inputs     string    `json:"inputs"`
	Accuracy   []float64 `json:"accuracy_percent"`
	Throughput []float64 `json:"throughput_ratio_percent"`
	Parameters string    `json:"parameters"`
}

// challengeResults are trained on s008 and tested on s009. docs/benchmarks.md has them too.
var challengeResults = []Published{
	{"Klautau et al. 2019, rerun by others", "LIDAR", []float64{31.6, 71.9, 83.9}, []float64{46.1, 76.1, 85.2}, "about 0.4 M"},
	{"Mashhadi et al. 2021", "LIDAR", []float64{52.4, 85.3, 91.2}, []float64{70.3, 90.8, 94.8}, "7460"},
	{"Salehi et al. 2022", "LIDAR, position, image", []float64{56.2, 85.5, 91.1}, nil, "2.6 M"},
	{"Zecchin et al. 2022", "LIDAR, position", []float64{59.5, 87.0, 92.2}, []float64{79.9, 94.6, 96.9}, "30872"},
	{"Zecchin's perceptron, unpublished", "position", []float64{60.4, 86.8, 92.6}, nil, "29666"},
	{"RayWise", "LIDAR, position", []float64{61.2, 87.0, 92.3}, nil, "158 k"},
}

func protocolNote(trained, other *labelled.Corpus, split string) string {
	const s008Train, s008Validation, s009 = 9234, 1960, 9638
	learnt, _ := label.Figures(trained.Labels) // without them, no size matches
	scored, _ := label.Figures(other.Labels)
	if split != labelled.AllSplits {
		scored.Links = scored.LinksBySplit[split]
	}
	sizes := [3]int{learnt.LinksBySplit[dataset.Train], learnt.LinksBySplit[dataset.Validation], scored.Links}
	switch {
	case sizes != [3]int{s008Train, s008Validation, s009}:
		return fmt.Sprintf("These rows do not rank against the published ones, which train on s008 (%d + %d links) and "+
			"test on s009 (%d): here the links are %d + %d and %d.", s008Train, s008Validation, s009, sizes[0], sizes[1], sizes[2])
	case trained.Dataset.Has("paths") || other.Dataset.Has("paths"):
		return "The sizes are those of s008 and s009. The published rows rest on the released labels, which differ from " +
			"any that are rebuilt from rays."
	}
	return "The sizes are those of the published protocol: training and selection on s008, and testing on s009."
}

// ChallengeTable lays our scores over all links beside the published ones.
func (r *Result) ChallengeTable() (header []string, rows [][]string) {
	percents := func(values []float64) string {
		if len(values) < len(TableTops) {
			return "-"
		}
		return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.1f", values), "[]"), " ", " / ")
	}
	add := func(p Published) {
		rows = append(rows, []string{p.Model, p.Inputs, percents(p.Accuracy), percents(p.Throughput), p.Parameters})
	}
	for _, method := range r.Methods {
		ours := Published{Model: method.Name, Inputs: method.Inputs, Parameters: "-"}
		if method.Parameters > 0 {
			ours.Parameters = fmt.Sprint(method.Parameters)
		}
		for _, top := range TableTops {
			if s, found := r.Find(method.Name, All, top, 0); found {
				ours.Accuracy = append(ours.Accuracy, 100*s.Accuracy)
				if s.Throughput != nil {
					ours.Throughput = append(ours.Throughput, 100**s.Throughput)
				}
			}
		}
		add(ours)
	}
	for _, published := range r.Published {
		published.Model += " (s008 to s009)"
		add(published)
	}
	return []string{"model", "inputs", "top-1 / 5 / 10 (%)", "throughput ratio (%)", "parameters"}, rows
}
