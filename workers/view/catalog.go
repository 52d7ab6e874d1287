package view

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"sync"

	"beamloom/internal/beams"
	"beamloom/internal/sketch"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
	"beamloom/workers/models"
	"beamloom/workers/predict"
)

// catalog is one state of the dataset. It is safe for concurrent use.
type catalog struct {
	*dataset.Dataset
	version, placeVersion string
	shards                []dataset.Shard
	labelSets             []*labelSet
	notes                 []string
	place                 func() *place
	// directions has the rays of each sensor that is a LIDAR, by its name.
	directions map[string]func() []schema.Vec3
	// linked has the answers of linkedEpisodes, by shard.
	linked sync.Map
}

// labelSet is a set that fits the samples, with the models that learnt from it.
type labelSet struct {
	*dataset.LabelSet
	// rater is only ever cloned.
	rater  func() *beams.Rater
	models []string

	modelMutex sync.Mutex // held while a model loads or runs
	loaded     map[string]*predict.Model
	corpus     func() (*labelled.Corpus, error)
}

func openCatalog(dir, version, sceneVersion string, previous *catalog) (*catalog, error) {
	d, err := dataset.Open(dir)
	if err != nil {
		return nil, err
	}
	c := &catalog{Dataset: d, version: version, placeVersion: d.Identity + sceneVersion, notes: []string{}}
	c.shards, err = d.Shards()
	if err != nil {
		return nil, err
	}
	if previous != nil && previous.placeVersion == c.placeVersion {
		c.place = previous.place
	} else {
		c.place = sync.OnceValue(func() *place { return loadPlace(d) })
	}
	c.directions = map[string]func() []schema.Vec3{}
	for _, sensor := range d.Sensors {
		c.directions[sensor.Name] = sync.OnceValue(func() []schema.Vec3 { return sensor.Lidar.Directions() })
	}
	return c, c.openLabelSets()
}

// openLabelSets passes over the sets that cannot be shown, and says why.
func (c *catalog) openLabelSets() error {
	if c.written() < c.Episodes {
		return nil // labels depend on the whole dataset, so any that are there are about to change
	}
	names, err := c.LabelSetNames()
	if err != nil {
		return err
	}
	for _, name := range names {
		stored, err := c.Labels(name)
		if err != nil {
			c.notes = append(c.notes, fmt.Sprintf("The labels %s are not shown: %v", name, err))
			continue
		}
		set := &labelSet{LabelSet: stored.WithBlanks(), loaded: map[string]*predict.Model{},
			corpus: sync.OnceValues(func() (*labelled.Corpus, error) { return labelled.Open(c.Dir, name) }),
			rater:  sync.OnceValue(func() *beams.Rater { return beams.NewRater(&stored.Recipe) })}
		set.models, err = models.Of(c.Dataset, stored).PairModels()
		if err != nil {
			return err
		}
		c.labelSets = append(c.labelSets, set)
	}
	return nil
}

func (c *catalog) written() (episodes int) {
	for _, shard := range c.shards {
		episodes += shard.Last - shard.First + 1
	}
	return episodes
}

// selection is what a request is about. Labels is nil if it asks for none.
type selection struct {
	episode int
	shard   dataset.Shard
	labels  *labelSet
}

func (c *catalog) selectFrom(query url.Values) (selection, error) {
	episode, err := wholeNumber(query, "episode")
	if err != nil {
		return selection{}, err
	}
	return c.selectEpisode(episode, query.Get("labels"))
}

func (c *catalog) selectEpisode(episode int, labels string) (selection, error) {
	s := selection{episode: episode}
	at := slices.IndexFunc(c.shards, func(h dataset.Shard) bool { return h.First <= s.episode && s.episode <= h.Last })
	switch {
	case at < 0 && s.episode < c.Episodes:
		return s, schema.BadInput("episode %d has not been written yet", s.episode)
	case at < 0:
		return s, schema.BadInput("there is no episode %d: the dataset has %d, from 0", s.episode, c.Episodes)
	}
	s.shard = c.shards[at]
	if labels != "" {
		at = slices.IndexFunc(c.labelSets, func(set *labelSet) bool { return set.Name == labels })
		if at < 0 {
			return s, schema.BadInput("the dataset has no current label set %q", labels)
		}
		s.labels = c.labelSets[at]
	}
	return s, nil
}

// inBandOf returns the dataset with the paths that the selected labels were made from.
func (c *catalog) inBandOf(s selection) (*dataset.Dataset, error) {
	if s.labels == nil {
		return c.Dataset, nil
	}
	return c.InBand(s.labels.Band)
}

// labelsFor keeps a set that labels this group, and otherwise takes the group's own, if there is one.
func (c *catalog) labelsFor(group string, wanted *labelSet) *labelSet {
	if wanted == nil || wanted.Group == group {
		return wanted
	}
	if at := slices.IndexFunc(c.labelSets, func(set *labelSet) bool { return set.Name == dataset.LabelsOf(group) }); at >= 0 {
		return c.labelSets[at]
	}
	return nil
}

// checkGroup refuses a link that the selected labels do not cover.
func (s selection) checkGroup(sample *dataset.Sample) error {
	if s.labels != nil && s.labels.Group != sample.Group {
		return schema.BadInput("the label set %q is for another group of receivers than that of %s", s.labels.Name, sample.Receiver)
	}
	return nil
}

// present leaves out the columns that an import lacks, and adds the group's. The result always names one, since none
// would mean all.
func (c *catalog) present(columns ...string) []string {
	if len(c.Groups) > 0 {
		columns = append(slices.Clip(columns), dataset.GroupColumn)
	}
	return append(slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		return slices.Contains(c.Absent, column)
	}), "episode")
}

func (c *catalog) hasPositions() bool { return c.Has("tx_position_m") && c.Has("rx_position_m") }

type overview struct {
	Name         string         `json:"name"`
	Version      string         `json:"version"`
	PlaceVersion string         `json:"placeVersion"`
	Episodes     int            `json:"episodes"`
	Written      int            `json:"written"`
	Shards       [][2]int       `json:"shards"`
	IntervalS    float64        `json:"intervalS"`
	LabelSets    []labelSummary `json:"labelSets"`
	Notes        []string       `json:"notes"`
	Absent       []string       `json:"absent"`
	// Detected says that the vehicles and boxes are a detector's.
	Detected   bool       `json:"detected"`
	Ramp       [][3]uint8 `json:"ramp"`
	RayRangeDB float64    `json:"rayRangeDB"`
}

type labelSummary struct {
	Name      string `json:"name"`
	Group     string `json:"group"`
	Criterion string `json:"criterion"`
	// HasRates is false for an import that names only the best pairs, or none.
	HasRates bool     `json:"hasRates"`
	Models   []string `json:"models"`
}

func (c *catalog) overview(context.Context, url.Values, *reply) (any, error) {
	dir, err := filepath.Abs(c.Dir)
	return overview{
		Name: filepath.Base(dir), Version: c.version, PlaceVersion: c.placeVersion, IntervalS: c.IntervalS,
		Episodes: c.Episodes, Written: c.written(), Notes: c.notes, Absent: append([]string{}, c.Absent...),
		Shards: each(c.shards, func(s dataset.Shard) [2]int { return [2]int{s.First, s.Last} }),
		LabelSets: each(c.labelSets, func(s *labelSet) labelSummary {
			return labelSummary{s.Name, s.Group, s.Criterion, s.HasRates(), append([]string{}, s.models...)}
		}),
		Detected: c.Has(dataset.DetectionsColumn), Ramp: sketch.Ramp, RayRangeDB: sketch.RayRangeDB,
	}, err
}
