// Package labelled reads a whole dataset together with one of its label sets.
package labelled

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"beamloom/internal/beams"
	"beamloom/internal/formats/scenefile"
	"beamloom/internal/papers"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Corpus is a whole dataset with one of its label sets, in that set's band and with that set's group of receivers.
type Corpus struct {
	Dataset  *dataset.Dataset
	Labels   *dataset.LabelSet
	Scenario *scenarios.Scenario
	Shards   []dataset.Shard
}

// ErrEmptyGroup is in the error for a label set whose group has no receiver.
var ErrEmptyGroup = errors.New("the label set has no link")

// Open opens a dataset with the named label set, or the default one for "".
func Open(dir, labels string) (*Corpus, error) {
	d, err := dataset.Open(dir)
	if err != nil {
		return nil, err
	}
	c := &Corpus{Dataset: d}
	c.Shards, err = d.Whole()
	if err != nil {
		return nil, err
	}
	c.Labels, err = d.Labels(cmp.Or(labels, dataset.DefaultLabels))
	if err != nil {
		return nil, err
	}
	if len(d.Groups) > 0 && c.Labels.Links() == 0 {
		return nil, schema.BadInput("%w: %q is for %s, and %s has none; each group (%s) has a label set of its own name, which --labels chooses",
			ErrEmptyGroup, c.Labels.Name, d.GroupInWords(c.Labels.Group), dir, strings.Join(d.Groups, ", "))
	}
	c.Dataset, err = d.For(&c.Labels.Recipe)
	if err != nil {
		return nil, err
	}
	c.Scenario, err = scenarios.FromResolved(c.Dataset.Scenario, nil, nil)
	return c, err
}

// LoadScene loads a dataset's static scene, once it has passed its checksums. For an import without one, the error
// wraps fs.ErrNotExist.
func LoadScene(d *dataset.Dataset) (*schema.Scene, error) {
	path, err := d.SceneFile()
	if err != nil {
		return nil, err
	}
	// The dataset may be somebody else's, and its scene must not name files outside its folder.
	return scenefile.LoadConfined(path)
}

// RateColumns lists the sample columns from which a beams.Rater works out rates.
func (c *Corpus) RateColumns() []string { return beams.ColumnsOf(&c.Labels.Recipe) }

// HasRates is false for an import that names only the best pairs. A beams.Rater then gives the best pair 1 and all
// others 0, so that a ratio of rates is an accuracy.
func (c *Corpus) HasRates() bool { return c.Labels.HasRates() }

// SplitRule says how the dataset came by its splits, for a message about an empty one.
func (c *Corpus) SplitRule() string {
	if c.Dataset.SourceSplits {
		return "the dataset keeps the splits of its source, and 'import --split' sets others"
	}
	rule := fmt.Sprintf("every 10 episodes are split 8/1/1, and the dataset has %d", c.Dataset.Episodes)
	if whose := c.Dataset.GroupInWords(c.Dataset.Group()); whose != "" {
		rule += ", which need not all have " + whose
	}
	return rule
}

// Paper is the study that the dataset follows with these labels, or nil.
func (c *Corpus) Paper() *papers.Paper {
	return papers.FollowedBy(&c.Dataset.Manifest, &c.Labels.Recipe)
}

// ShardOf is the shard that holds an episode.
func (c *Corpus) ShardOf(episode int) dataset.Shard {
	return c.Shards[slices.IndexFunc(c.Shards, func(s dataset.Shard) bool { return episode <= s.Last })]
}

// VehicleSizesM lists the scenario's kinds of vehicle.
func (c *Corpus) VehicleSizesM() (sizesM [][3]float64) {
	for _, kind := range c.Scenario.VehicleTypes() {
		sizesM = append(sizesM, kind.SizeM.Array())
	}
	return sizesM
}

// Link is a sample with its label.
type Link struct {
	*dataset.Sample
	Label *dataset.Label
}

// BestPair is the label's pair number. The link must have beams.
func (l Link) BestPair() int { return l.Label.Best.TopPairs[0] }

// BestRate is what the ATRR divides by. Where labels go by power, a runner-up may have the higher rate.
func (l Link) BestRate() float64 {
	if len(l.Label.Best.TopRates) == 0 {
		return 1 // see Corpus.HasRates
	}
	return slices.Max(l.Label.Best.TopRates)
}

// FromStation tells a station's link from one between two vehicles, which no model covers.
func (c *Corpus) FromStation(key dataset.Key) bool {
	_, found := c.Labels.Stations[key.Station]
	return found
}

// AllSplits stands for every split.
const AllSplits = "all"

// InSplit reports whether a label belongs to a split, or the split is AllSplits.
func InSplit(label *dataset.Label, split string) bool {
	return split == AllSplits || label.Split == split
}

// A batch ends with the episode in which it passes either limit.
const batchLinks, batchArrayBytes = 1024, 32 << 20

// Links streams the links of a split in the dataset's order, with the sample columns named.
func (c *Corpus) Links(ctx context.Context, split string, columns ...string) iter.Seq2[Link, error] {
	// Naming no column would read them all.
	columns = slices.Compact(slices.Sorted(slices.Values(append([]string{"episode"}, columns...))))
	return func(yield func(Link, error) bool) {
		for _, shard := range c.Shards {
			for link, err := range c.shardLinks(shard, split, columns) {
				err = errors.Join(err, ctx.Err())
				if !yield(link, err) || err != nil {
					return
				}
			}
		}
	}
}

// Batches is Links in batches of whole episodes.
func (c *Corpus) Batches(ctx context.Context, split string, columns ...string) iter.Seq2[[]Link, error] {
	return func(yield func([]Link, error) bool) {
		var batch []Link
		arrayBytes := 0
		for link, err := range c.Links(ctx, split, columns...) {
			if err != nil {
				yield(nil, err)
				return
			}
			if (len(batch) >= batchLinks || arrayBytes >= batchArrayBytes) && batch[len(batch)-1].Episode != link.Episode {
				if !yield(batch, nil) {
					return
				}
				batch, arrayBytes = nil, 0
			}
			batch = append(batch, link)
			for _, array := range link.Arrays {
				arrayBytes += len(array)
			}
			for _, reading := range link.Readings {
				arrayBytes += len(reading.Image) + len(reading.Sweep)
			}
		}
		if len(batch) > 0 {
			yield(batch, nil)
		}
	}
}

func (c *Corpus) shardLinks(shard dataset.Shard, split string, columns []string) iter.Seq2[Link, error] {
	return func(yield func(Link, error) bool) {
		labels, err := c.Labels.Read(shard)
		if err != nil {
			yield(Link{}, err)
			return
		}
		samples, err := c.Dataset.OpenSamples(shard, columns...)
		if err != nil {
			yield(Link{}, err)
			return
		}
		defer samples.Close()
		row := 0
		for sample, err := range samples.All() {
			if err == nil && (samples.Len() != len(labels) || sample.Key != labels[row].Key) {
				err = fmt.Errorf("%s: the samples and labels differ in row %d; run 'beamloom verify'", shard.Name(), row)
			}
			if err != nil {
				yield(Link{}, err)
				return
			}
			if label := &labels[row]; InSplit(label, split) && !yield(Link{&sample, label}, nil) {
				return
			}
			row++
		}
	}
}
