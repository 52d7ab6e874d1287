package pipeline

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"beamloom/internal/learn"
	"beamloom/internal/learn/archive"
	"beamloom/internal/learn/neural"
	"beamloom/scenarios"
	"beamloom/workers/features"
	"beamloom/workers/labelled"
	"beamloom/workers/train"
)

func trainAll(ctx context.Context, corpus *labelled.Corpus, scenario *scenarios.Scenario, names []string, options Options) error {
	for _, round := range rounds(scenario, names) {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, name := range round {
			group.Go(func() error { return trainOne(ctx, corpus, scenario, name, options) })
		}
		if err := group.Wait(); errors.Is(err, features.ErrNothingToLearn) {
			options.Watcher.Noticef("not trained: %v", err)
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// rounds puts together the models that may be fitted at once, a core to each. The others have a round of their own: the
// first, which shows whether there is anything to learn, the detector, and those that fill all cores or much memory.
func rounds(scenario *scenarios.Scenario, names []string) (rounds [][]string) {
	var small []string
	for i, name := range names {
		method, _ := learn.NewMethod(name, scenario.Models[name]) // whose fit reports the error
		design, hasNetworks := method.(learn.Design)
		if i > 0 && hasNetworks && design.Describe().Inputs.Cameras == "" && design.Describe().Inputs.Lidar == "" && neural.OnCPU() {
			small = append(small, name)
		} else {
			rounds = append(rounds, []string{name})
		}
	}
	// They follow the second name, which is the detector if they need one.
	return slices.Insert(rounds, min(2, len(rounds)), small)
}

func trainOne(ctx context.Context, corpus *labelled.Corpus, scenario *scenarios.Scenario, name string, options Options) (err error) {
	fit := train.Options{
		Model: name, Settings: scenario.Models[name], Origin: originOf(name, options.Sets), Unasked: true,
		Engines: options.Generate.Engines, Watcher: options.Watcher,
	}
	if name == learn.DetectorName {
		_, err = train.FitDetector(ctx, corpus, fit)
	} else {
		_, err = train.Fit(ctx, corpus, fit)
	}
	if errors.Is(err, train.ErrNoTracks) && !slices.Contains(options.Models, name) {
		options.Watcher.Noticef("not trained: %v", err)
		return nil
	}
	return err
}

func originOf(model string, sets []string) archive.Origin {
	for _, set := range sets {
		key, _, _ := strings.Cut(set, "=")
		if key == "models" || strings.HasPrefix(key+".", "models."+model+".") {
			return archive.ByRun
		}
	}
	return archive.ByScenario
}
