package detect

import (
	"math/rand/v2"
	"runtime"

	"golang.org/x/sync/errgroup"

	"beamloom/schema"
)

// Album is a list of photos that is read one at a time, so that it need not fit in memory.
type Album interface {
	Len() int
	// Read may reuse the photo's buffers. It is safe for concurrent use.
	Read(index int, photo *Photo) error
}

// batcher turns photos into one network's batch.
type batcher interface {
	// sizes gives the lengths of a batch of so many photos.
	sizes(photos int) (features, targets int)
	fill(indexes []int, random *rand.Rand, features, targets []float32) error
}

// reader reads an album's photos as the networks take them, on one core.
type reader struct {
	*Detector
	album Album
	photo Photo
	marker
}

// read appends the photo's true boxes, in the roof's frame.
func (r *reader) read(index int, into *exposure, truths []schema.Box) ([]schema.Box, error) {
	if err := r.album.Read(index, &r.photo); err != nil {
		return nil, err
	}
	into.load(&r.views[r.photo.Camera], r.photo.RGB)
	for _, box := range r.photo.Boxes {
		truths = append(truths, into.toRoof(box))
	}
	return truths, nil
}

// readers has one for each core.
type readers []reader

const mostReaders = 4

func newReaders(d *Detector, album Album) (readers, error) {
	all := make(readers, min(runtime.GOMAXPROCS(0), mostReaders))
	for i := range all {
		own, err := d.reader()
		if err != nil {
			return nil, err
		}
		all[i] = reader{Detector: own, album: album}
	}
	return all, nil
}

// share gives each reader its run of so many jobs.
func (all readers) share(jobs int, do func(r *reader, first, end int) error) error {
	var group errgroup.Group
	for i := range all {
		group.Go(func() error { return do(&all[i], jobs*i/len(all), jobs*(i+1)/len(all)) })
	}
	return group.Wait()
}

type keypointBatcher struct{ readers }

func (k keypointBatcher) sizes(photos int) (features, targets int) {
	d := k.readers[0]
	return photos * d.views[0].inputs(), photos * d.views[0].cells() * d.fleet.outputs()
}

func (k keypointBatcher) fill(indexes []int, _ *rand.Rand, features, targets []float32) error {
	inputs, outputs := k.sizes(1)
	return k.share(len(indexes), func(r *reader, first, end int) error {
		e := &r.exposures[0]
		for row := first; row < end; row++ {
			truths, err := r.read(indexes[row], e, nil)
			if err != nil {
				return err
			}
			e.describe(&e.picture, rowOf(features, row, inputs))
			r.mark(e.view, r.fleet, truths, rowOf(targets, row, outputs))
		}
		return nil
	})
}
