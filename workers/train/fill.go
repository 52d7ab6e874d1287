package train

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"beamloom/internal/beams"
	"beamloom/internal/learn"
)

// numberedLink is a link with its row in its station's tables.
type numberedLink struct {
	Link
	row int
}

// fill writes the drafted tables in one pass over the shards. One goroutine reads, and each core decodes.
func (c *Corpus) fill(
	ctx context.Context, model string, design learn.Design, byStation map[string]*tables, columns []string,
) error {
	const run = 16 // links that are handed over at once
	group, ctx := errgroup.WithContext(ctx)
	waiting := make(chan []numberedLink, runtime.GOMAXPROCS(0))
	for range cap(waiting) {
		group.Go(func() error {
			f, err := c.newFiller(model, design, byStation)
			if err != nil {
				return err
			}
			for links := range waiting {
				for _, link := range links {
					if err := f.write(link); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(waiting)
		var gathered []numberedLink
		send := func() {
			select {
			case waiting <- gathered:
			case <-ctx.Done():
			}
			gathered = nil
		}
		rows := map[string]int{}
		for link, err := range c.Links(ctx, AllSplits, columns...) {
			if err != nil {
				return err
			}
			if byStation[link.Station] != nil && teaches(link) {
				gathered = append(gathered, numberedLink{link, rows[link.Station]})
				if rows[link.Station]++; len(gathered) == run {
					send()
				}
			}
		}
		send()
		return ctx.Err()
	})
	return group.Wait()
}

// filler is one goroutine's means to write rows.
type filler struct {
	byStation map[string]*tables
	features  map[string]learn.Feature
	watcher   *observer
	rater     *beams.Rater
	row       []float32
}

func (c *Corpus) newFiller(model string, design learn.Design, byStation map[string]*tables) (_ *filler, err error) {
	f := &filler{byStation: byStation, features: map[string]learn.Feature{}, rater: beams.NewRater(&c.Labels.Recipe)}
	for name, t := range byStation {
		if f.features[name], err = design.Feature(*t.site); err != nil {
			return nil, err
		}
	}
	f.watcher, err = c.newObserver(model, design)
	return f, err
}

func (f *filler) write(link numberedLink) error {
	t := f.byStation[link.Station]
	if t.features.drafted {
		feature := f.features[link.Station]
		feature.Encode(f.watcher.observe(t.site, link.Sample, 0), f.blankRow(feature.Size))
		if err := errors.Join(f.watcher.err, t.features.write(link.row, f.row)); err != nil {
			return err
		}
	}
	return errors.Join(f.writePairs(t.rates, link, f.rater.Rate), f.writePairs(t.powers, link, f.rater.SNR))
}

// writePairs gives a table a measure of each class, if that table is being written.
func (f *filler) writePairs(table *cachedRows, link numberedLink, measure func(pair int) float64) error {
	if table == nil || !table.drafted {
		return nil
	}
	f.rater.Load(link.Sample)
	row := f.blankRow(table.columns)
	for class, pair := range f.byStation[link.Station].site.Pairs {
		row[class] = float32(measure(pair))
	}
	return table.write(link.row, row)
}

func (f *filler) blankRow(size int) []float32 {
	f.row = slices.Grow(f.row[:0], size)[:size]
	clear(f.row)
	return f.row
}
