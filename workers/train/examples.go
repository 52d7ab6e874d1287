package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"beamloom/internal/beams"
	"beamloom/internal/learn"
)

// tables are one station's cached features and rates.
type tables struct {
	site            *learn.Site
	features, rates *cachedRows
	powers          *cachedRows // nil unless the targets need them
}

// prepare gives each station its rows, from the cache or from one pass over the shards. The caller calls release,
// also after an error.
func (c *Corpus) prepare(
	ctx context.Context, model string, design learn.Design, watcher *observer, stations []*station,
) (release func(), err error) {
	var opened []*cachedRows
	release = func() {
		for _, cache := range opened {
			cache.close()
		}
	}
	if err := c.surveyStreets(ctx, watcher, stations); err != nil {
		return release, err
	}
	options, err := featureOptions(design)
	if err != nil {
		return release, err
	}
	program, err := programStamp()
	if err != nil {
		return release, err
	}
	dir := filepath.Join(c.Dataset.Dir, c.modelsFolder(), "_cache")
	byStation := map[string]*tables{}
	var columns []string
	for i, s := range stations {
		bare := s.site
		bare.Street = nil // so that all models share the rates
		open := func(slot string, size int, options any, madeFrom []string) (*cachedRows, error) {
			cache, err := openCache(dir, fmt.Sprintf("%s_%d", slot, i), s.rows(), size,
				c.Labels.Fingerprint, program, bare, options)
			if err == nil {
				if opened = append(opened, cache); cache.drafted {
					columns = append(columns, madeFrom...)
				}
			}
			return cache, err
		}
		t := &tables{site: &s.site}
		if s.feature, err = design.Feature(s.site); err != nil {
			return release, err
		}
		slot, key := model, options
		if s.feature.Shared != "" {
			slot, key = s.feature.Shared, nil
		}
		if boxes := watcher.about.Boxes; boxes != learn.NoBoxes {
			slot += "_" + string(boxes)
		}
		if t.features, err = open(slot, s.feature.Size, []any{key, watcher.detectorID}, watcher.columns); err != nil {
			return release, err
		}
		if t.rates, err = open("rates", len(s.site.Pairs), nil, c.RateColumns()); err != nil {
			return release, err
		}
		if design.Schedule().NeedsPowers() {
			if t.powers, err = open("powers", len(s.site.Pairs), nil, c.RateColumns()); err != nil {
				return release, err
			}
			s.Powers = t.powers
		}
		s.Features, s.Rates, byStation[s.site.Station] = t.features, t.rates, t
	}
	if len(columns) > 0 {
		if err := c.fill(ctx, model, design, byStation, columns); err != nil {
			return release, err
		}
	}
	for _, cache := range opened {
		err = errors.Join(err, cache.commit())
	}
	return release, err
}

// programStamp changes with every build, so that someone at work on a feature never trains on its older form.
func programStamp() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

// RateColumns lists the sample columns from which a beams.Rater works out rates.
func (c *Corpus) RateColumns() []string { return beams.ColumnsOf(&c.Labels.Recipe) }

// HasRates is false for an import that names only the best pairs. A beams.Rater then gives the best pair 1 and all
// others 0, so that a ratio of rates is an accuracy.
func (c *Corpus) HasRates() bool { return c.Labels.HasRates() }

// featureOptions are a design's options without those of fitting, which change no feature.
func featureOptions(design learn.Design) (map[string]any, error) {
	var options, fitting map[string]any
	for value, into := range map[any]*map[string]any{design: &options, design.Schedule(): &fitting} {
		text, err := json.Marshal(value)
		if err = errors.Join(err, json.Unmarshal(text, into)); err != nil {
			return nil, err
		}
	}
	for key := range fitting {
		delete(options, key)
	}
	return options, nil
}
