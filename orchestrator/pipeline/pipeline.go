// Package pipeline goes from a scenario to a report: it generates, trains, scores and writes.
package pipeline

import (
	"context"
	"errors"

	"beamloom/orchestrator"
	"beamloom/scenarios"
	"beamloom/schema/dataset"
	"beamloom/workers/evaluate"
	"beamloom/workers/features"
	"beamloom/workers/labelled"
	"beamloom/workers/models"
	"beamloom/workers/report"
	"beamloom/workers/train"
)

// Options says how to run a scenario.
type Options struct {
	Generate orchestrator.Options
	// Models are trained in place of the scenario's.
	Models []string
	// Sets are the changes that the command line made to the scenario, as KEY=VALUE.
	Sets    []string
	Watcher train.Watcher
	// Generated, if set, is told of the whole dataset before any model is trained.
	Generated func(*orchestrator.Result)
}

// Outcome is what a run made.
type Outcome struct {
	Generated *orchestrator.Result
	// Reports has one for each group of receivers that has links, and none while other parts of the dataset are missing.
	Reports []*Report
}

// Report is a written report.
type Report struct {
	Corpus *labelled.Corpus
	// Scores is nil if no model is trained or there is no link to test on.
	Scores *evaluate.Result
	Page   string
}

// Run does what is left of a run. A dataset that is too small to learn from still gets its report.
func Run(ctx context.Context, scenario *scenarios.Scenario, options Options) (outcome Outcome, err error) {
	if _, _, err := Choose(scenario, options.Models); err != nil { // before the hours of simulation
		return outcome, err
	}
	outcome.Generated, err = orchestrator.Generate(ctx, scenario, options.Generate)
	if err != nil || !outcome.Generated.Complete {
		return outcome, err
	}
	if options.Generated != nil {
		options.Generated(outcome.Generated)
	}
	for _, group := range scenario.Receivers.AllGroups() {
		made, err := learnAndReport(ctx, scenario, group, options)
		if err == nil {
			outcome.Reports = append(outcome.Reports, made)
		} else if !errors.Is(err, labelled.ErrEmptyGroup) {
			return outcome, err
		}
	}
	return outcome, nil
}

// learnAndReport works on the label set of one group of receivers.
func learnAndReport(ctx context.Context, scenario *scenarios.Scenario, group string, options Options) (*Report, error) {
	corpus, err := labelled.Open(options.Generate.Dir, dataset.LabelsOf(group))
	if err != nil {
		return nil, err
	}
	if whose := corpus.Dataset.GroupInWords(group); whose != "" {
		options.Watcher.Noticef("the models of %s", whose)
	}
	names, skipped, err := choose(scenario, dataset.SensorsOf(scenario.SensorList(), group), options.Models, false)
	if err != nil {
		return nil, err
	}
	for _, reason := range skipped {
		options.Watcher.Noticef("not trained: %s", reason)
	}
	if err := trainAll(ctx, corpus, scenario, names, options); err != nil {
		return nil, err
	}
	return ScoreAndReport(ctx, corpus, corpus.Dataset.Dir, evaluate.Options{Watcher: options.Watcher})
}

// ScoreAndReport scores the trained models and the files of predictions, if there are any, and writes the report into a folder.
// Of what is asked, it takes the predictions, the horizon, the history and the watcher.
func ScoreAndReport(
	ctx context.Context, corpus *labelled.Corpus, dir string, asked evaluate.Options,
) (*Report, error) {
	trained, err := models.Of(corpus.Dataset, corpus.Labels).Names()
	if err != nil {
		return nil, err
	}
	made, unscored := &Report{Corpus: corpus}, error(nil)
	if len(trained)+len(asked.Predictions) > 0 {
		options := evaluate.ReportOptions(corpus)
		options.Predictions, options.HorizonS, options.History, options.Watcher = asked.Predictions, asked.HorizonS, asked.History, asked.Watcher
		made.Scores, unscored = evaluate.Run(ctx, corpus, options)
	}
	if errors.Is(unscored, evaluate.ErrNothingToScore) || errors.Is(unscored, features.ErrNothingToLearn) {
		asked.Watcher.Noticef("not scored: %v", unscored)
	} else if unscored != nil {
		return nil, unscored
	}
	made.Page, err = report.WriteTo(ctx, dir, corpus, made.Scores, unscored)
	return made, err
}
