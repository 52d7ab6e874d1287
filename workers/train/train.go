package train

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"beamloom/internal/learn"
	"beamloom/internal/learn/archive"
	"beamloom/schema"
	"beamloom/workers/detect"
)

// ErrNoTracks is in the error for a model of the beam coherence time on a dataset of single snapshots.
var ErrNoTracks = errors.New("raise traffic.snapshots")

// Options says what to fit.
type Options struct {
	Model string
	// Name is what the result is stored and scored as. It defaults to Model.
	Name string
	// Settings lies over the model's defaults, as learn.NewMethod takes it.
	Settings any
	Jobs     Jobs
}

// Jobs is told of each long job as it begins, and of what its progress counts. It may be nil.
type Jobs func(job, unit string) (progress schema.Progress, finish func())

func (j Jobs) begin(job, unit string) (schema.Progress, func()) {
	if j == nil {
		return nil, func() {}
	}
	return j(job, unit)
}

// Train fits a model other than the detector, and stores it. It returns at once if that very model is stored, and
// otherwise continues from a checkpoint of it if there is one. A stored model of the same name stays until the new one
// is finished. A model that takes detected boxes gets a detector first, if the dataset has none.
func (c *Corpus) Train(ctx context.Context, options Options) (*learn.Stored, error) {
	name := cmp.Or(options.Name, options.Model)
	method, err := learn.NewMethod(options.Model, options.Settings)
	if err != nil {
		return nil, err
	}
	if name != options.Model && (slices.Contains(learn.Names(), name) || name == "fixed-bct" || name == "true-bct") {
		return nil, schema.BadInput("the name %s belongs to another model than %s", name, options.Model)
	}
	if err := checkName(name); err != nil {
		return nil, err
	}
	design, hasNetworks := method.(learn.Design)
	survey := sync.OnceValues(func() ([]*station, error) {
		if hasNetworks {
			return c.survey(ctx)
		}
		_, err := c.newTwin(name, method) // which has nothing to learn, and is stored as its options
		return nil, err
	})
	watcher, err := c.observerWith(func() (*detect.Detector, error) {
		if _, err := survey(); err != nil {
			return nil, err // before the minutes that a detector takes
		}
		return c.provideBoxes(ctx, options.Jobs)
	}, options.Model, method)
	if err != nil {
		return nil, err
	}
	stored := &learn.Stored{
		Format: learn.Format, Model: options.Model, Fingerprint: c.Labels.Fingerprint, Build: schema.Version(),
		Detector: watcher.detectorID,
	}
	if stored.Options, err = json.Marshal(method); err != nil {
		return nil, err
	}
	switch finished, err := learn.Load(c.onDisk(c.modelFile(name))); {
	case err == nil && sameRecipe(finished, stored):
		return finished, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, schema.BadInput("%w; move it away to train %s again", err, name)
	}
	stations, err := survey()
	if err != nil {
		return nil, err
	}
	if hasNetworks {
		progress, finish := options.Jobs.begin("training "+name, "epochs")
		err := c.fit(ctx, name, design, watcher, stations, stored, progress)
		if finish(); err != nil {
			return nil, err
		}
	}
	if err := c.store(c.modelFile(name), stored); err != nil {
		return nil, err
	}
	if err := os.Remove(c.onDisk(c.checkpointFile(name))); !errors.Is(err, fs.ErrNotExist) {
		return stored, err
	}
	return stored, nil
}

func sameRecipe(a, b *learn.Stored) bool {
	return a.Format == b.Format && a.Model == b.Model && a.Fingerprint == b.Fingerprint && a.Detector == b.Detector &&
		bytes.Equal(a.Options, b.Options)
}

func (c *Corpus) fit(
	ctx context.Context, name string, design learn.Design, watcher *observer, stations []*station, stored *learn.Stored,
	progress schema.Progress,
) error {
	release, err := c.prepare(ctx, stored.Model, design, watcher, stations)
	defer release()
	if err != nil {
		return err
	}
	var lessons []lesson
	for _, s := range stations {
		lessons = append(lessons, s.lessons(design.Describe())...)
	}
	if len(lessons) == 0 {
		return schema.BadInput("%s needs tracks of %d snapshots or more, and the training split has none: %w",
			name, learn.BCTFrames, ErrNoTracks)
	}
	for _, l := range lessons {
		stored.Fits = append(stored.Fits, l.fit)
	}
	// A checkpoint that is damaged or of another recipe only costs its epochs.
	resumed, err := learn.Load(c.onDisk(c.checkpointFile(name)))
	if err == nil && sameRecipe(resumed, stored) && len(resumed.Fits) == len(lessons) {
		stored.Fits = resumed.Fits
	}
	report := func() {
		done := 0
		for _, fit := range stored.Fits {
			done += len(fit.Curve)
		}
		progress.Report(done, len(lessons)*design.Schedule().Epochs)
	}
	report()
	checkpoint := func() error { return c.store(c.checkpointFile(name), stored) }
	for i, fit := range stored.Fits {
		if err := fit.Continue(ctx, design, lessons[i].Examples, checkpoint, report); err != nil {
			return err
		}
	}
	return nil
}

const modelSuffix = ".zip"

func (c *Corpus) modelsFolder() string { return path.Join("models", c.Labels.Name) }

func (c *Corpus) modelFile(name string) string { return path.Join(c.modelsFolder(), name+modelSuffix) }

func (c *Corpus) checkpointFile(name string) string {
	return path.Join(c.modelsFolder(), "_"+name+".checkpoint")
}

func (c *Corpus) onDisk(file string) string {
	return filepath.Join(c.Dataset.Dir, filepath.FromSlash(file))
}

func (c *Corpus) store(file string, stored *learn.Stored) error {
	data, err := archive.Encode(stored)
	if err != nil {
		return err
	}
	return c.Dataset.WriteFile(file, data)
}
