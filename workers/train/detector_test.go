package train_test

import (
	"errors"
	"slices"
	"testing"

	"beamloom/adapters/registry"
	"beamloom/orchestrator"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/train"
	. "beamloom/workers/train/traintest" //nolint:staticcheck // Must reads best unqualified
)

func TestModelsOnDetectedBoxes(t *testing.T) {
	dir := t.TempDir()
	scenario := Must(scenarios.Load("tiny", []string{
		"interval=500ms", "sensors.rsu=null", "sensors.roof=null", "radio.reflections=1", "radio.diffractions=0",
		"models.boxvote={epochs: 1}", "models.vbalu={epochs: 1}",
	}, registry.Default().Catalog()))(t)
	Must(orchestrator.Generate(t.Context(), scenario, orchestrator.Options{Dir: dir, Engines: registry.Default()}))(t)
	c, names := Must(train.Open(dir, ""))(t), []string{"twin", "boxvote", "vbalu"}
	for _, name := range names {
		Must(c.Train(t.Context(), train.Options{Model: name, Settings: scenario.Models[name]}))(t)
	}

	t.Run("the truth does not reach them", func(t *testing.T) {
		var whole, bare []train.Link
		for link, err := range c.Links(t.Context(), dataset.Test, c.Dataset.Columns()...) {
			Must(0, err)(t)
			sample, own := *link.Sample, link.Vehicle(link.Receiver)
			own.VelocityMps = schema.Vec3{}
			sample.Vehicles, sample.Paths, sample.LOS, sample.Readings = []schema.Vehicle{own}, nil, false, map[string]dataset.Reading{}
			for name, reading := range link.Readings {
				sample.Readings[name] = dataset.Reading{Image: reading.Image}
			}
			whole, bare = append(whole, link), append(bare, train.Link{Sample: &sample})
		}
		for _, name := range names {
			model := Must(c.Load(name))(t)
			told, untold := Must(model.Rank(t.Context(), whole, 10, 0))(t), Must(model.Rank(t.Context(), bare, 10, 0))(t)
			if model.UsesGroundTruth() || len(told[0]) == 0 || !slices.EqualFunc(told, untold, slices.Equal) {
				t.Errorf("%s ranks %v with the truth in the rows, and %v without", name, told, untold)
			}
		}
	})

	t.Run("another detector makes them stale", func(t *testing.T) {
		Must(c.TrainDetector(t.Context(), Must(c.Settings("detector", []string{"seed=2"}))(t), nil))(t)
		for _, name := range names {
			if _, err := c.Load(name); !errors.Is(err, train.ErrStale) {
				t.Errorf("%s: got %v, want ErrStale", name, err)
			}
		}
	})
}
