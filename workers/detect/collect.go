package detect

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"beamloom/adapters/registry"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
)

// collection is the pictures that a detector learns from.
type collection struct {
	*spool
	train, heldOut album
	source         string
}

// supply gives the episodes that pictures are taken from.
type supply struct {
	source   string
	episodes int
	// play is safe for concurrent use. Its samples have the cameras' pictures and boxes.
	play func(ctx context.Context, episode int, emit func(dataset.Sample) error) error
}

// collect prefers episodes of the detector's own. What cannot be simulated here comes from the dataset's training
// split, which leaves the scores of the other splits sound.
func (r *rig) collect(ctx context.Context, options Options, engines *registry.Registry) (*collection, error) {
	s, err := r.openStudio(ctx, options, engines)
	if err == nil {
		defer s.Close()
		return r.photograph(ctx, options, s.supply)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if absent := r.data.Need("the detector", r.columns("boxes_")...); absent != nil {
		return nil, schema.BadInput("%w, since it cannot simulate episodes of its own: %v", absent, err)
	}
	stored, failed := r.trainingEpisodes(options.Episodes, slices.Concat(r.columns("camera_"), r.columns("boxes_"))...)
	if failed != nil {
		return nil, failed
	}
	stored.source = r.excuse("the pictures of "+stored.source, err)
	return r.photograph(ctx, options, stored)
}

// excuse words a source that is not the detector's own. It is stored, so it leaves out where the dataset lies.
func (r *rig) excuse(source string, cause error) string {
	return fmt.Sprintf("%s, since it cannot simulate its own: %s", source,
		strings.ReplaceAll(cause.Error(), r.data.Path("scene"), "scene"))
}

func (r *rig) splitOf(sample *dataset.Sample) string {
	if r.data.SourceSplits {
		return sample.SourceSplit
	}
	return label.SplitOf(r.data.Seed, sample.Episode)
}

// withSplit adds what splitOf reads to the columns.
func (r *rig) withSplit(columns ...string) []string {
	if r.data.SourceSplits {
		return append(columns, "source_split")
	}
	return append(columns, "episode")
}

// trainingEpisodes supplies the dataset's first training episodes, with these columns.
func (r *rig) trainingEpisodes(most int, columns ...string) (supply, error) {
	shards, err := r.data.Whole()
	if err != nil {
		return supply{}, err
	}
	type place struct {
		shard   dataset.Shard
		episode int
	}
	var places []place
	for i := 0; i < len(shards) && len(places) < most; i++ {
		samples, err := r.data.ReadSamples(shards[i], r.withSplit()...)
		if err != nil {
			return supply{}, err
		}
		for _, sample := range samples {
			if p := (place{shards[i], sample.Episode}); r.splitOf(&sample) == dataset.Train && !slices.Contains(places, p) {
				places = append(places, p)
			}
		}
	}
	places = places[:min(len(places), most)]
	if len(places) < 2 {
		return supply{}, schema.BadInput("the detector cannot simulate episodes of its own here and needs 2 of the "+
			"training split, of which %s has %d", r.data.Dir, len(places))
	}
	columns = r.withSplit(columns...)
	play := func(ctx context.Context, episode int, emit func(dataset.Sample) error) error {
		return r.eachSample(ctx, places[episode].shard, columns, func(sample dataset.Sample) error {
			if sample.Episode != places[episode].episode || r.splitOf(&sample) != dataset.Train {
				return nil
			}
			return emit(sample)
		})
	}
	return supply{fmt.Sprintf("%d episodes of the training split", len(places)), len(places), play}, nil
}

func (r *rig) eachSample(ctx context.Context, shard dataset.Shard, columns []string, visit func(dataset.Sample) error,
) error {
	reader, err := r.data.OpenSamples(shard, columns...)
	if err != nil {
		return err
	}
	defer reader.Close()
	for sample, err := range reader.All() {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = visit(sample)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func inParallel(ctx context.Context, count int, do func(ctx context.Context, index int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i)
		})
	}
	return group.Wait()
}

// heldOutEvery is the stride of the episodes that choose the epoch.
const heldOutEvery = 10

func (r *rig) photograph(ctx context.Context, options Options, from supply) (*collection, error) {
	s, err := newSpool(r.data.Path(r.own(folder)))
	if err != nil {
		return nil, err
	}
	taken := make([][]entry, from.episodes)
	err = inParallel(ctx, from.episodes, func(ctx context.Context, episode int) (err error) {
		taken[episode], err = r.photographEpisode(ctx, options, from, episode, s)
		if err != nil {
			err = fmt.Errorf("the detector's episode %d: %w", episode, err)
		}
		return err
	})
	c := &collection{spool: s, train: album{spool: s}, heldOut: album{spool: s}, source: from.source}
	for episode, entries := range taken {
		if episode%heldOutEvery == 0 {
			c.heldOut.entries = append(c.heldOut.entries, entries...)
		} else {
			c.train.entries = append(c.train.entries, entries...)
		}
	}
	if err == nil && min(c.train.Len(), c.heldOut.Len()) == 0 {
		err = schema.BadInput("the detector's episodes gave no pictures with a receiver; raise its episodes")
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return c, nil
}

func (r *rig) photographEpisode(ctx context.Context, options Options, from supply, episode int, s *spool,
) (entries []entry, err error) {
	// A camera that faces the houses would otherwise fill a quarter of each batch with nothing to learn.
	const emptyShare = 0.2
	random, seen := schema.Random(options.Seed, "empty pictures", episode), map[dataset.Key]bool{}
	err = from.play(ctx, episode, func(sample dataset.Sample) error {
		if seen[r.sight(&sample)] {
			return nil
		}
		seen[r.sight(&sample)] = true
		for _, camera := range r.camerasOf(&sample) {
			boxes := sample.Readings[r.cameras[camera].Name].Boxes
			if len(boxes) == 0 && len(entries) > 0 && random.Float64() >= emptyShare {
				continue
			}
			photo, err := r.photoOf(&sample, camera)
			if err != nil {
				return err
			}
			photo.Boxes = boxes
			e, err := s.add(photo)
			entries = append(entries, e)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return entries, err
}
