// Package label is the second pass over a dataset: it turns stored paths into label sets and writes the dataset card.
package label

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"beamloom/internal/papers"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Options says which label set to make, and how.
type Options struct {
	// Name and Sets are for Run. The set is made from the dataset's scenario with Sets, each KEY=VALUE, on top.
	Name string
	Sets []string
	// Workers is the number of shards labelled at once. Zero means one for each CPU.
	Workers int
	// Progress counts shards, once for each pass over them.
	Progress schema.Progress
}

// Result describes a label set.
type Result struct {
	Name        string  `json:"name"`
	Fingerprint string  `json:"fingerprint"`
	Figures     Summary `json:"figures"`
	// Paper is the study that the set follows, if any.
	Paper *papers.Paper `json:"-"`
}

// Run makes one label set, in place of any of that name.
func Run(ctx context.Context, dir string, options Options) (*Result, error) {
	name := cmp.Or(options.Name, dataset.DefaultLabels)
	j, err := openJob(dir, options)
	if err != nil {
		return nil, err
	}
	own := j.ownSet(name)
	if own != nil && len(options.Sets) > 0 {
		return nil, schema.BadInput("the label set %q follows the dataset's scenario: give --name for another", name)
	}
	if err := j.data.NeedRadio("label"); err != nil {
		return nil, err
	}
	scenario, err := scenarios.OfDataset(j.data, j.data.Scenario, options.Sets, nil)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkPatternFiles(j.traced, scenario), checkGroupOfChanges(j.traced, scenario)); err != nil {
		return nil, err
	}
	if own == nil && j.isEmpty(scenario.Labels.Group) {
		return nil, schema.BadInput("this set would be for %s, and %s has none; --set labels.group=NAME chooses among %s",
			j.data.GroupInWords(scenario.Labels.Group), dir, strings.Join(j.data.Groups, ", "))
	}
	set, err := j.label(ctx, name, cmp.Or(own, scenario))
	if err != nil {
		return nil, err
	}
	return j.finish(set)
}

// isEmpty reports whether a group is known to have no receiver.
func (j *job) isEmpty(group string) bool {
	set, err := j.data.Labels(dataset.LabelsOf(group))
	return len(j.data.Groups) > 0 && err == nil && set.Links() == 0
}

// Refresh brings a whole dataset up to date. It makes the default label set and each group's from the dataset's
// scenario, redoes any set that is stale or damaged, and completes the manifest and the card. It returns the default set.
func Refresh(ctx context.Context, dir string, options Options) (*Result, error) {
	j, err := openJob(dir, options)
	if err != nil {
		return nil, err
	}
	main, err := j.refresh(ctx, dataset.DefaultLabels, j.traced)
	if err != nil {
		return nil, err
	}
	for _, group := range j.data.Groups {
		if _, err := j.refresh(ctx, group, j.ownSet(group)); err != nil {
			return nil, err
		}
	}
	names, err := j.data.LabelSetNames()
	if err != nil {
		return nil, err
	}
	var faults error // a set that cannot be redone holds up neither the others nor the manifest
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return j.ownSet(name) != nil }) {
		faults = errors.Join(faults, j.refreshNamed(ctx, name))
	}
	result, err := j.finish(main)
	return result, errors.Join(faults, err)
}

// job is the labelling of one dataset.
type job struct {
	data    *dataset.Dataset
	shards  []dataset.Shard
	samples string // their digest
	traced  *scenarios.Scenario
	options Options
}

func openJob(dir string, options Options) (j *job, err error) {
	j = &job{options: options}
	j.data, err = dataset.Open(dir)
	if err != nil {
		return nil, err
	}
	j.shards, err = j.data.Whole()
	if err != nil {
		return nil, err
	}
	j.samples, err = j.data.SamplesDigest()
	if err != nil {
		return nil, err
	}
	j.traced, err = scenarios.OfDataset(j.data, j.data.Scenario, nil, nil)
	if err != nil {
		return nil, err
	}
	return j, j.data.RecoverLabelSets()
}

// ownSet is the scenario of a label set that generate makes, or nil for any other name.
func (j *job) ownSet(name string) *scenarios.Scenario {
	for _, group := range j.traced.Receivers.AllGroups() {
		if name == dataset.LabelsOf(group) {
			scenario := *j.traced
			scenario.Labels.Group = group
			return &scenario
		}
	}
	return nil
}

func (j *job) refreshNamed(ctx context.Context, name string) error {
	set, err := j.data.OpenLabelSet(name)
	if errors.Is(err, dataset.ErrNoLabelSet) {
		return nil // somebody else's folder
	}
	if err != nil {
		return errors.Join(err, errors.New("make that set again with label --name "+name))
	}
	scenario, err := withSettings(j.data.Scenario, set.Settings)
	if err != nil {
		return err
	}
	scenario.TakeCodebooks(&set.Recipe)
	_, err = j.refresh(ctx, name, scenario)
	return err
}

func (j *job) refresh(ctx context.Context, name string, scenario *scenarios.Scenario) (*dataset.LabelSet, error) {
	if set := j.current(name, scenario); set != nil {
		return set, nil
	}
	set, err := j.label(ctx, name, scenario)
	if err != nil {
		// A rival run that finished first clears our draft away.
		if rivals := j.current(name, scenario); rivals != nil {
			return rivals, nil
		}
	}
	return set, err
}

// current returns the label set if it needs no work, and otherwise nil.
func (j *job) current(name string, scenario *scenarios.Scenario) *dataset.LabelSet {
	set, err := j.data.OpenLabelSet(name)
	if err != nil || set.Samples != j.samples || !bytes.Equal(set.Settings, settingsOf(scenario)) || !set.Intact(j.shards) {
		return nil
	}
	return set
}

func (j *job) label(ctx context.Context, name string, scenario *scenarios.Scenario) (*dataset.LabelSet, error) {
	if err := errors.Join(j.data.CheckLabelSetName(name), checkChanges(j.traced, scenario), scenario.CheckLabelling()); err != nil {
		return nil, err
	}
	view, err := j.data.For(&dataset.Recipe{Band: scenario.Labels.Band, Group: scenario.Labels.Group})
	if err != nil {
		return nil, err
	}
	passes := &passes{job: new(*j)}
	passes.data = view
	recipe, err := passes.settleRecipe(ctx, scenario)
	if err != nil {
		return nil, err
	}
	draft, err := j.data.DraftLabels(name, *recipe)
	if err != nil {
		return nil, err
	}
	defer draft.Abort()
	summary, err := passes.writeLabels(ctx, recipe, draft)
	if err != nil {
		return nil, err
	}
	figures, err := json.Marshal(summary)
	if err != nil {
		return nil, err
	}
	return draft.Commit(figures)
}

func (j *job) finish(set *dataset.LabelSet) (*Result, error) {
	if err := j.data.Finish(); err != nil {
		return nil, err
	}
	if err := writeCard(j.data); err != nil {
		return nil, err
	}
	// This comes last, since a temporary goes only once its file is in place.
	if err := j.data.RemoveLeftovers(); err != nil {
		return nil, err
	}
	view, err := j.data.For(&set.Recipe)
	if err != nil {
		return nil, err
	}
	figures, err := Figures(set)
	return &Result{set.Name, set.Fingerprint, figures, papers.FollowedBy(&view.Manifest, &set.Recipe)}, err
}
