package train

import (
	"context"

	"beamloom/internal/learn"
)

// Encoder makes the rows that a model's network takes. It is not safe for concurrent use.
type Encoder struct {
	corpus   *Corpus
	model    string
	design   learn.Design
	stations []*station

	watcher  *observer
	features map[string]learn.Feature
}

// NewEncoder lays out a model's inputs as training would, with the options of the dataset's scenario.
func (c *Corpus) NewEncoder(ctx context.Context, model string) (_ *Encoder, err error) {
	e := &Encoder{corpus: c, model: model}
	if e.design, err = learn.NewDesign(model, c.Scenario.Models[model]); err != nil {
		return nil, err
	}
	if e.watcher, err = c.newObserver(model, e.design); err != nil {
		return nil, err
	}
	if e.stations, err = c.survey(ctx); err != nil {
		return nil, err
	}
	if err = c.surveyStreets(ctx, e.watcher, e.stations); err != nil {
		return nil, err
	}
	return e.Clone()
}

// Clone returns an Encoder for another goroutine.
func (e *Encoder) Clone() (_ *Encoder, err error) {
	clone := *e
	clone.features = map[string]learn.Feature{}
	for _, s := range e.stations {
		if clone.features[s.site.Station], err = e.design.Feature(s.site); err != nil {
			return nil, err
		}
	}
	clone.watcher, err = e.corpus.newObserver(e.model, e.design)
	return &clone, err
}

// Columns lists the sample columns that Encode reads.
func (e *Encoder) Columns() []string { return e.watcher.columns }

// Size is the length of a station's rows, or 0 for a station without training links.
func (e *Encoder) Size(station string) int { return e.features[station].Size }

// Encode returns a link's row.
func (e *Encoder) Encode(link Link) ([]float32, error) {
	row := make([]float32, e.Size(link.Station))
	for _, s := range e.stations {
		if s.site.Station == link.Station {
			e.features[link.Station].Encode(e.watcher.observe(&s.site, link.Sample, 0), row)
		}
	}
	return row, e.watcher.err
}
