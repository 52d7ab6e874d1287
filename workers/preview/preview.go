// Package preview draws one snapshot of a scenario and estimates what the whole run will cost, so that a mistake is
// seen before the run.
package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"beamloom/adapters/registry"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/simulate"
)

// Options says which snapshot to draw, and where.
type Options struct {
	// Title heads the picture.
	Title string
	// Out is the PNG file. An earlier preview there is replaced, and any other file is refused.
	Out     string
	Episode int
	// Snapshot is nil for the middle one of those that have a receiver.
	Snapshot *int
	// Workers is how many episodes the estimated run takes at once. Zero means one for each core.
	Workers int
	Engines *registry.Registry
}

// Result describes the picture.
type Result struct {
	File     string `json:"file"`
	Episode  int    `json:"episode"`
	Snapshot int    `json:"snapshot"`
	// Weather is the episode's, in words.
	Weather  string    `json:"weather,omitempty"`
	Links    []Link    `json:"links"`
	Estimate *Estimate `json:"estimate"`
	Warnings []string  `json:"warnings"`
}

// Link is one link of the snapshot.
type Link struct {
	Station  string `json:"station"`
	Receiver string `json:"receiver"`
	LOS      bool   `json:"los"`
	Blocker  string `json:"blocker"`
	Paths    int    `json:"paths"`
}

// preview is what is known so far, which can be drawn at any point.
type preview struct {
	Options
	Result
	stage    *simulate.Stage
	vehicles []schema.Vehicle
	aspects  []schema.Aspect
	rows     []dataset.Sample
	typeface *typeface
	// spellings says how each name is written in the picture.
	spellings map[string]string
}

// Run writes the picture. If the scene loads but the snapshot cannot be simulated, it still draws the stations in
// the scene, since a misplaced one is the usual cause, and then returns the error.
func Run(ctx context.Context, scenario *scenarios.Scenario, options Options) (*Result, error) {
	if err := checkOut(options.Out); err != nil {
		return nil, err
	}
	stage, err := simulate.Settle(ctx, scenario, options.Engines)
	if err != nil {
		return nil, err
	}
	p := &preview{Options: options, stage: stage, Result: Result{
		File: options.Out, Episode: options.Episode, Links: []Link{}, Warnings: append([]string{}, stage.Warnings()...)}}
	failure := p.simulate(ctx)
	if _, isRange := errors.AsType[outOfRange](failure); isRange || ctx.Err() != nil {
		return nil, errors.Join(failure, ctx.Err())
	}
	if failure != nil {
		p.Warnings = append(p.Warnings, failure.Error())
	}
	picture, err := p.draw(ctx)
	if err == nil {
		err = save(options.Out, picture)
	}
	if failure != nil && err == nil {
		return nil, fmt.Errorf("%w\n%s shows the scene and the stations", failure, options.Out)
	}
	return &p.Result, errors.Join(failure, err)
}

// outOfRange is a request for an episode or a snapshot that the scenario does not have.
type outOfRange struct{ error }

func (e outOfRange) Unwrap() error { return e.error }

func (p *preview) simulate(ctx context.Context) (err error) {
	simulator, err := simulate.Open(ctx, p.stage, p.Engines)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, simulator.Close()) }()
	episodes, err := simulator.Episodes()
	if err != nil {
		return err
	}
	if number := p.Options.Episode; number < 0 || number >= episodes {
		return outOfRange{schema.BadInput("there is no episode %d: the scenario has %d, from 0", number, episodes)}
	}
	start := time.Now()
	episode, err := simulator.Traffic(ctx, p.Options.Episode)
	if err != nil {
		return err
	}
	first := trial{episodes: 1, snapshots: len(episode.Snapshots), trafficS: time.Since(start).Seconds()}
	number, err := p.chooseSnapshot(episode)
	if err != nil {
		return err
	}
	p.Result.Snapshot, p.vehicles = number, episode.Snapshots[number].Vehicles
	p.aspects, p.Weather = episode.Snapshots[number].Aspects, p.stage.Scenario.WeatherIn(episode.Number).Words()
	if err := first.observe(ctx, simulator, episode, []int{number}); err != nil {
		return err
	}
	p.rows = slices.Clone(first.rows)
	if band := p.stage.Scenario.Labels.Band; band != "" {
		for i := range p.rows {
			p.rows[i].Paths = p.rows[i].OtherPaths[band]
		}
	}
	p.describeLinks()
	p.Estimate, err = estimate(ctx, simulator, first, episodes, p.Workers)
	return err
}

func hasReceiver(snapshot schema.Snapshot) bool {
	return slices.ContainsFunc(snapshot.Vehicles, func(v schema.Vehicle) bool { return v.Receiver })
}

func (p *preview) chooseSnapshot(episode schema.Episode) (int, error) {
	count := len(episode.Snapshots)
	if wanted := p.Options.Snapshot; wanted != nil {
		if *wanted < 0 || *wanted >= count {
			return 0, outOfRange{
				schema.BadInput("there is no snapshot %d: episode %d has %d, from 0", *wanted, episode.Number, count)}
		}
		return *wanted, nil
	}
	var linked []int
	for number, snapshot := range episode.Snapshots {
		if hasReceiver(snapshot) {
			linked = append(linked, number)
		}
	}
	if linked == nil {
		return count / 2, nil
	}
	return linked[len(linked)/2], nil
}

func (p *preview) describeLinks() {
	reached := map[string]bool{}
	for _, row := range p.rows {
		p.Links = append(p.Links, Link{row.Station, row.Receiver, row.LOS, row.Blocker, len(row.Paths)})
		reached[row.Station] = reached[row.Station] || len(row.Paths) > 0
	}
	if len(p.rows) == 0 {
		p.Warnings = append(p.Warnings, "this snapshot has no receiver")
		return
	}
	for _, group := range p.stage.Scenario.Receivers.GroupNames() {
		if !slices.ContainsFunc(p.rows, func(row dataset.Sample) bool { return row.Group == group }) {
			p.Warnings = append(p.Warnings, fmt.Sprintf("this snapshot has no receiver of the group %s, so its sensors are not shown", group))
		}
	}
	for _, name := range p.stage.Scenario.StationNames() {
		if !reached[name] {
			p.Warnings = append(p.Warnings, fmt.Sprintf("station %s has no path to any receiver in this snapshot", name))
		}
	}
}
