// Package replay is the traffic engine that plays back a CSV of poses or SUMO's floating-car XML.
package replay

import (
	"context"
	"slices"
	"strings"

	"beamloom/adapters"
	"beamloom/internal/traffic"
	"beamloom/schema"
)

// Options are the engine's scenario keys. All but File are for floating-car XML, since a CSV is taken as it is.
type Options struct {
	File string `yaml:"file" path:"true" required:"true"`
	// Network is the SUMO network that was driven on, whose netOffset is taken off the positions.
	Network           string `yaml:"network" path:"true"`
	traffic.Placement `yaml:",inline"`
	traffic.Rule      `yaml:",inline"`
	WarmUpS           float64 `yaml:"warm_up" unit:"s" min:"0" max:"1e6"`
	// GapS passes between two episodes, so that they do not show the same traffic.
	GapS float64 `yaml:"gap" unit:"s" min:"0" max:"1e6"`
}

// Traffic plays back a file. Its engine is an adapters.Recording.
var Traffic = adapters.TrafficDriver{
	Name: "replay",
	Options: func() any {
		return &Options{
			Placement: traffic.DefaultPlacement(), GapS: 30,
			Rule: traffic.Rule{Receivers: 1, ReceiverType: traffic.Any, ReceiverDirection: traffic.Any},
		}
	},
	Open: open,
}

type engine struct {
	episodes [][]schema.Snapshot
	ground   traffic.Ground
	file     string
}

func open(ctx context.Context, setup adapters.TrafficSetup) (adapters.Traffic, error) {
	options := setup.Options.(*Options)
	geometry := setup.Geometry()
	e := &engine{ground: geometry.GroundHeight, file: options.File}
	var err error
	if name := strings.ToLower(options.File); strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".xml") {
		e.episodes, err = readFloatingCars(ctx, setup, options, geometry)
	} else {
		e.episodes, err = readPoses(options.File, setup.IntervalS)
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (*engine) Info() adapters.Info { return adapters.Info{Name: "replay", Version: "1"} }

func (*engine) Close() error { return nil }

func (e *engine) EpisodeCount() int { return len(e.episodes) }

func (e *engine) Episode(ctx context.Context, number int) (schema.Episode, error) {
	if number < 0 || number >= len(e.episodes) {
		return schema.Episode{}, schema.BadInput("%s has %d episodes, so there is no episode %d",
			e.file, len(e.episodes), number)
	}
	snapshots := slices.Clone(e.episodes[number])
	for i := range snapshots {
		snapshots[i].Vehicles = slices.Clone(snapshots[i].Vehicles)
	}
	e.ground.Stand(snapshots)
	traffic.Differentiate(snapshots)
	return schema.Episode{Number: number, Snapshots: snapshots}, ctx.Err()
}
