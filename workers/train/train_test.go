package train_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"beamloom/internal/learn"
	"beamloom/internal/must"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/train"
	"beamloom/workers/train/traintest"
)

func wantBadInput(t *testing.T, err error, text string) {
	t.Helper()
	if _, isInput := errors.AsType[*schema.InputError](err); !isInput || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want bad input with %q", err, text)
	}
}

func modelPath(c *train.Corpus, name string) string {
	return filepath.Join(c.Dataset.Dir, "models", "default", name)
}

func showing(progress schema.Progress) train.Jobs {
	return func(string, string) (schema.Progress, func()) { return progress, func() {} }
}

var quick = train.Options{Model: learn.Position, Settings: map[string]any{"epochs": 6, "batch": 32}}

func TestEachStationLearnsItsOwnTrainingPairs(t *testing.T) {
	c := traintest.Street(t, 10)
	stored := must.Get(c.Train(t.Context(), quick))
	want := map[string][]int{}
	for label, err := range c.Labels.All() {
		if must.Do(err); label.Split == dataset.Train && label.Best != nil {
			want[label.Station] = append(want[label.Station], label.Best.TopPairs[0])
		}
	}
	if len(stored.Fits) != 2 {
		t.Fatalf("got %d networks for two stations", len(stored.Fits))
	}
	for _, fit := range stored.Fits {
		if pairs := slices.Compact(slices.Sorted(slices.Values(want[fit.Site.Station]))); !slices.Equal(fit.Site.Pairs, pairs) {
			t.Errorf("%s has the classes %v, want %v", fit.Site.Station, fit.Site.Pairs, pairs)
		}
	}
	if west := stored.Fits[1].Site; west.AlongM != [2]float64{-30, 2} || west.LeftM != [2]float64{-19, -4} {
		t.Errorf("west's grid must lie in its zone, got %+v", west)
	}
	if east := stored.Fits[0].Site; east.AlongM[0] > -13 || east.AlongM[1] < 14.5 || east.LeftM[0] > 13 || east.LeftM[1] < 13 {
		t.Errorf("east has no zone, so its site must cover the receivers, got %+v", east)
	}
}

func TestAnInterruptedRunResumesToTheSameBytes(t *testing.T) {
	c := traintest.Street(t, 10)
	must.Get(c.Train(t.Context(), quick))
	whole := must.Get(os.ReadFile(modelPath(c, "position.zip")))
	must.Do(os.Remove(modelPath(c, "position.zip")))

	ctx, cancel := context.WithCancel(t.Context())
	options := quick
	options.Jobs = showing(func(done, _ int) {
		if done == 8 { // within the second station
			cancel()
		}
	})
	if _, err := c.Train(ctx, options); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
	if names := must.Get(c.Trained()); len(names) > 0 {
		t.Errorf("an unfinished model counts as trained: %v", names)
	}
	// A cache that was cut short is made again.
	for _, cache := range must.Get(filepath.Glob(modelPath(c, "_cache/*"))) {
		must.Do(os.Truncate(cache, 100))
	}
	var reports []int
	options.Jobs = showing(func(done, _ int) { reports = append(reports, done) })
	for range 2 {
		must.Get(c.Train(t.Context(), options))
	}
	if !slices.Equal(reports, []int{8, 9, 10, 11, 12}) {
		t.Errorf("got progress %v, want the last four epochs once", reports)
	}
	if !bytes.Equal(whole, must.Get(os.ReadFile(modelPath(c, "position.zip")))) {
		t.Error("the resumed model differs from the unbroken one")
	}
	if left := must.Get(filepath.Glob(modelPath(c, "*.checkpoint"))); len(left) > 0 {
		t.Errorf("the checkpoint was left: %v", left)
	}
}

func TestAGrownDatasetRefusesItsOldModel(t *testing.T) {
	c := traintest.Street(t, 10)
	must.Get(c.Train(t.Context(), quick))
	caches := must.Get(filepath.Glob(modelPath(c, "_cache/*")))
	c = traintest.Extend(t, c.Dataset, 15)
	_, err := c.Load(learn.Position)
	if wantBadInput(t, err, "train it again"); !errors.Is(err, train.ErrStale) {
		t.Errorf("got %v, want ErrStale", err)
	}
	must.Get(c.Train(t.Context(), quick))
	must.Get(c.Load(learn.Position))
	now := must.Get(filepath.Glob(modelPath(c, "_cache/*")))
	if len(now) != len(caches) || slices.ContainsFunc(now, func(name string) bool { return slices.Contains(caches, name) }) {
		t.Errorf("the caches %v must give way to new ones, got %v", caches, now)
	}
}

func TestTrainingRefuses(t *testing.T) {
	c := traintest.Street(t, 1, "sensors=null")
	for want, options := range map[string]train.Options{
		"split 8/1/1":              quick,
		"the models are position":  {Model: "vbalaa"},
		"needs a camera":           {Model: "vbala"},
		"cannot name a model":      {Model: learn.Position, Name: "../x"},
		"belongs to another model": {Model: learn.Position, Name: "vbala"},
	} {
		_, err := c.Train(t.Context(), options)
		wantBadInput(t, err, want)
	}
	_, err := traintest.Street(t, 1).Train(t.Context(), train.Options{Model: "boxvote"})
	wantBadInput(t, err, "split 8/1/1") // and no detector is trained for it
	must.Do(c.Dataset.WriteFile("models/default/position.zip", []byte("someone's notes")))
	_, err = c.Train(t.Context(), quick)
	wantBadInput(t, err, "move it away")
}

func TestSettingsAreCheckedLikeAScenario(t *testing.T) {
	c := traintest.Street(t, 1)
	design := must.Get(learn.NewDesign("vbala", must.Get(c.Settings("vbala", []string{"batch=7", "models.vbala.seed=3"}))))
	if got := design.Schedule(); got.Batch != 7 || got.Seed != 3 || got.Epochs != 5 {
		t.Errorf("got %+v, want the two changes over the scenario's 5 epochs", got)
	}
	for set, want := range map[string]string{"epoch=3": "epochs", "epochs=0": "1", "radio.paths=3": "only the options"} {
		_, err := c.Settings("vbala", []string{set})
		wantBadInput(t, err, want)
	}
}

func TestChoose(t *testing.T) {
	seeing, blind := must.Get(scenarios.Load("tiny", nil, nil)), must.Get(scenarios.Load("tiny", []string{"sensors=null"}, nil))
	everything := slices.Insert(slices.DeleteFunc(learn.Names(), func(name string) bool { return name == "detector" }), 1, "detector")
	for _, c := range []struct {
		scenario        *scenarios.Scenario
		requested, want []string
		skipped         int
	}{
		{seeing, nil, []string{"position", "vbala"}, 0},
		{seeing, []string{"vbala-corrected"}, []string{"position", "detector", "vbala-corrected"}, 0},
		{seeing, []string{"detector"}, []string{"position", "detector"}, 0},
		{seeing, []string{"all"}, everything, 0},
		{blind, nil, []string{"position"}, 1},
	} {
		names, skipped, err := train.Choose(c.scenario, c.requested)
		if err != nil || !slices.Equal(names, c.want) || len(skipped) != c.skipped {
			t.Errorf("%v: got %v, skipping %v, %v", c.requested, names, skipped, err)
		}
	}
	_, _, err := train.Choose(blind, []string{"vbala"})
	wantBadInput(t, err, "needs a camera")
}
