package train_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"beamloom/adapters/registry"
	"beamloom/internal/must"
	"beamloom/orchestrator"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/train"
)

func TestModelsOnDetectedBoxes(t *testing.T) {
	dir := t.TempDir()
	scenario := must.Get(scenarios.Load("tiny", []string{
		"interval=500ms", "sensors.rsu=null", "sensors.roof=null", "radio.reflections=1", "radio.diffractions=0",
		"models.boxvote={epochs: 1}", "models.vbalu={epochs: 1}",
	}, registry.Default().Catalog()))
	must.Get(orchestrator.Generate(t.Context(), scenario, orchestrator.Options{Dir: dir, Engines: registry.Default()}))
	c, names := must.Get(train.Open(dir, "")), []string{"twin", "boxvote", "vbalu"}
	for _, name := range names {
		must.Get(c.Train(t.Context(), train.Options{Model: name, Settings: scenario.Models[name]}))
	}

	t.Run("the truth does not reach them", func(t *testing.T) {
		var whole, bare []train.Link
		for link, err := range c.Links(t.Context(), dataset.Test, c.Dataset.Columns()...) {
			must.Do(err)
			sample, own := *link.Sample, link.Vehicle(link.Receiver)
			own.VelocityMps = schema.Vec3{}
			sample.Vehicles, sample.Paths, sample.LOS, sample.Readings = []schema.Vehicle{own}, nil, false, map[string]dataset.Reading{}
			for name, reading := range link.Readings {
				sample.Readings[name] = dataset.Reading{Image: reading.Image}
			}
			whole, bare = append(whole, link), append(bare, train.Link{Sample: &sample})
		}
		for _, name := range names {
			model := must.Get(c.Load(name))
			told, untold := must.Get(model.Rank(t.Context(), whole, 10, 0)), must.Get(model.Rank(t.Context(), bare, 10, 0))
			if model.UsesGroundTruth() || len(told[0]) == 0 || !slices.EqualFunc(told, untold, slices.Equal) {
				t.Errorf("%s ranks %v with the truth in the rows, and %v without", name, told, untold)
			}
		}
	})

	t.Run("another detector makes them stale", func(t *testing.T) {
		must.Get(c.TrainDetector(t.Context(), must.Get(c.Settings("detector", []string{"seed=2"})), nil))
		for _, name := range names {
			if _, err := c.Load(name); !errors.Is(err, train.ErrStale) {
				t.Errorf("%s: got %v, want ErrStale", name, err)
			}
		}
		must.Do(os.RemoveAll(filepath.Join(dir, "models", "_detector")))
		if _, err := must.Get(train.Open(dir, "")).Load("twin"); !errors.Is(err, train.ErrStale) {
			t.Errorf("without a detector: got %v, want ErrStale", err)
		}
	})
}
