// Package orchestrator makes a dataset from a scenario: it plans the shards, runs their episodes on a pool of workers,
// retries, resumes, and shares the work among the parts of a cluster job.
//
// Processes that share a folder never talk or lock. An episode is a pure function of the scenario and its number, a
// shard appears whole or not at all, and the first writer wins, so work that is done twice does no harm.
package orchestrator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"

	"beamloom/adapters/registry"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
	"beamloom/workers/simulate"
)

// Options says how a run is carried out. None of them changes a byte of the dataset.
type Options struct {
	Dir     string
	Engines *registry.Registry
	// Workers is how many episodes run at once. Zero means one for each core.
	Workers int
	// Part limits the run to one share of the shards, and leaves the labelling to a later run.
	Part *Part
	// Attempts is how often an episode is tried before it counts as failed. Zero means once.
	Attempts int

	// Stage announces each stage, such as "generating" in "episodes". Log takes one line of news. Both may be nil.
	Stage func(title, unit string) (progress schema.Progress, finish func())
	Log   func(format string, args ...any)

	holding holding
}

func (o Options) withDefaults() Options {
	o.Workers, o.Attempts = cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), max(o.Attempts, 1)
	if o.Stage == nil {
		o.Stage = func(string, string) (schema.Progress, func()) { return nil, func() {} }
	}
	if o.Log == nil {
		o.Log = func(string, ...any) {}
	}
	return o
}

// Result says what a run did.
type Result struct {
	Dir string `json:"dir"`
	// Episodes is the size of the whole dataset, and Simulated how many of them this run made.
	Episodes  int `json:"episodes"`
	Simulated int `json:"simulated"`
	// Complete is set when the dataset is whole and labelled. Only then are Links and Bytes known.
	Complete bool  `json:"complete"`
	Links    int   `json:"links,omitempty"`
	Bytes    int64 `json:"sample_bytes,omitempty"`
}

// run is one call of Generate or Prepare.
type run struct {
	Options
	stage     *simulate.Stage
	sources   sources
	identity  string
	simulator *simulate.Simulator // nil until an episode has to be made
	data      *dataset.Dataset    // nil until the folder holds one
	// begun is that dataset's scenario in today's keys, and unknownKeys those that today's program lacks.
	begun       json.RawMessage
	unknownKeys []scenarios.Difference
}

// Generate makes the episodes that the folder lacks, and labels the dataset.
func Generate(ctx context.Context, scenario *scenarios.Scenario, options Options) (*Result, error) {
	r, err := begin(ctx, scenario, options)
	if err != nil {
		return nil, err
	}
	simulated, err := r.simulate(ctx)
	err = errors.Join(err, r.closeEngines())
	if err != nil {
		return nil, err
	}
	result := &Result{Dir: r.Dir, Episodes: r.data.Episodes, Simulated: simulated}
	if r.Part != nil {
		r.tidyIfWhole()
		return result, nil
	}
	if err := r.label(ctx); err != nil {
		return nil, err
	}
	if err := r.remakeLabelSets(ctx); err != nil {
		return nil, err
	}
	result.Complete = true
	for _, shard := range r.data.Manifest.Shards {
		result.Links, result.Bytes = result.Links+shard.Rows, result.Bytes+shard.Bytes
	}
	return result, nil
}

// begin settles the world and refuses a folder that holds another scenario. It writes nothing.
func begin(ctx context.Context, scenario *scenarios.Scenario, options Options) (r *run, err error) {
	r = &run{Options: options.withDefaults()}
	r.data, err = dataset.Open(r.Dir)
	if err == nil {
		scenario = new(*scenario)
		err = r.readBegun(scenario)
	}
	if err != nil && !errors.Is(err, dataset.ErrNoDataset) {
		return nil, err
	}
	r.stage, err = simulate.Settle(ctx, scenario, r.Engines)
	if err != nil {
		return nil, err
	}
	for _, warning := range r.stage.Warnings() {
		r.Log("warning: %s", warning)
	}
	drivesOnMap := r.stage.World.Scene.Origin != nil && r.Engines.DrivesOnMaps(scenario.Traffic.Engine)
	r.sources, err = gatherSources(r.stage, drivesOnMap)
	if err != nil {
		return nil, err
	}
	r.identity = identify(r.stage, r.sources.inputs)
	if r.data == nil {
		return r, nil
	}
	return r, r.checkSameScenario()
}

// simulate opens the engines only if there is work for them, so a whole dataset needs neither simulator nor licence.
func (r *run) simulate(ctx context.Context) (simulated int, err error) {
	if r.data == nil {
		if err := r.restoreManifest(); err != nil {
			return 0, err
		}
	}
	if r.data == nil || r.data.Episodes < r.stage.Scenario.Episodes {
		if err := r.openEngines(ctx); err != nil {
			return 0, err
		}
	}
	if err := r.claimFolder(); err != nil {
		return 0, err
	}
	plan, err := r.plan(ctx)
	if err != nil || len(plan.tasks) == 0 {
		return 0, err
	}
	if err := r.openEngines(ctx); err != nil {
		return 0, err
	}
	if err := r.checkSameEngines(); err != nil {
		return 0, err
	}
	if err := r.recordArithmetic(); err != nil {
		return 0, err
	}
	return r.work(ctx, plan)
}

func (r *run) openEngines(ctx context.Context) (err error) {
	if r.data != nil {
		r.stage.BegunWith = r.data.RadioEngine()
	}
	if r.simulator != nil && r.simulator.RadioEngine() == r.stage.BegunWith {
		return nil
	}
	// Engines are open already if another process has just begun the dataset, and decided a fallback otherwise.
	if err := r.closeEngines(); err != nil {
		return err
	}
	r.simulator, err = simulate.Open(ctx, r.stage, r.Engines)
	if err != nil {
		return err
	}
	if asked, used := r.stage.Scenario.Radio.Engine, r.simulator.RadioEngine(); used != asked {
		r.Log("radio: all of this dataset is made with the fallback %s, since %s was not installed when it was begun", used, asked)
	}
	for _, note := range r.simulator.Notes() {
		r.Log("warning: %s", note)
	}
	r.stage.Scenario.Episodes, err = r.simulator.Episodes()
	return err
}

func (r *run) closeEngines() error {
	if r.simulator == nil {
		return nil
	}
	return r.simulator.Close()
}

// tidyIfWhole clears the journal, which a part that outlives the labelling would otherwise leave behind.
func (r *run) tidyIfWhole() {
	if data, err := dataset.Open(r.Dir); err == nil {
		if missing, err := data.Missing(); err == nil && len(missing) == 0 {
			journalOf(r.Dir).clear()
		}
	}
}

func (r *run) label(ctx context.Context) (err error) {
	// A smaller run on the same folder may have stored its own number of episodes since.
	r.data, err = dataset.Open(r.Dir)
	if err != nil {
		return err
	}
	if err := r.updateManifest(); err != nil {
		return err
	}
	progress, finish := r.Stage("labelling", "steps")
	defer finish()
	if _, err := label.Refresh(ctx, r.Dir, label.Options{Workers: r.Workers, Progress: progress}); err != nil {
		return fmt.Errorf("labelling: %w", err)
	}
	journalOf(r.Dir).clear()
	r.data, err = dataset.Open(r.Dir)
	if err != nil {
		return err
	}
	return r.describeGroups()
}

// describeGroups says which label set has whose links.
func (r *run) describeGroups() error {
	if len(r.data.Groups) == 0 {
		return nil
	}
	for _, group := range r.stage.Scenario.Receivers.AllGroups() {
		set, err := r.data.OpenLabelSet(dataset.LabelsOf(group))
		if err != nil {
			return err
		}
		if links := set.Links(); links > 0 {
			r.Log("the label set %s has the %d links of %s", set.Name, links, r.data.GroupInWords(group))
		} else if group != "" {
			r.Log("warning: no receiver is in the group %s; traffic.receiver_type chooses who receives", group)
		}
	}
	return nil
}
