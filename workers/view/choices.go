package view

import (
	"context"
	"net/url"
	"slices"

	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
	"beamloom/workers/predict"
)

const choicesShown = 5

// choices returns, for each step of a track, a model's likeliest pairs and what they earn. A forecast is given at the step
// that it is for. The list is empty where there is none yet, or the model has no network for the sender.
func (c *catalog) choices(ctx context.Context, query url.Values, _ *reply) (any, error) {
	s, err := c.selectFrom(query)
	if err != nil {
		return nil, err
	}
	name := query.Get("model")
	if s.labels == nil || !slices.Contains(s.labels.models, name) {
		return nil, schema.BadInput("these labels have no trained model %q", name)
	}
	s.labels.modelMutex.Lock()
	defer s.labels.modelMutex.Unlock()
	corpus, err := s.labels.corpus()
	if err != nil {
		return nil, err
	}
	if s.labels.loaded[name] == nil {
		s.labels.loaded[name], err = predict.Load(corpus, name)
		if err != nil {
			return nil, err
		}
	}
	model, wanted := s.labels.loaded[name], linkIn(query)
	rows, err := c.episodeRows(s, func(sample *dataset.Sample) bool { return linkOf(sample.Key) == wanted },
		slices.Concat(model.Columns(), corpus.RateColumns())...)
	if err == nil && len(rows) > 0 {
		err = s.checkGroup(rows[0].Sample)
	}
	if err != nil {
		return nil, err
	}
	ahead, err := corpus.SnapshotsAhead(model.HorizonS)
	if err != nil {
		return nil, err
	}
	links := each(rows, func(r row) labelled.Link { return r.Link })
	ranked, err := model.Rank(ctx, links, choicesShown, 0)
	if err != nil {
		return nil, err
	}
	ranked = labelled.Delayed(labelled.HistoryOf(labelled.Keys(links)), ranked, ahead, nil)
	rater, choices := s.labels.rater().Until(ctx), make([][]pair, len(rows))
	for i, r := range rows {
		rater.Load(r.Sample)
		choices[i] = each(ranked[i], func(number int) pair {
			chosen := pair{TxBeam: number / rater.ReceiverBeams(), RxBeam: number % rater.ReceiverBeams()}
			if s.labels.HasRates() {
				chosen.Rate = new(rater.Rate(number))
			}
			return chosen
		})
	}
	return map[string]any{"steps": choices}, rater.Err()
}
