package builtin

import (
	"context"

	"beamloom/adapters"
	"beamloom/internal/traffic"
	"beamloom/schema"
)

// Traffic drives vehicles along the scenario's road.
var Traffic = adapters.TrafficDriver{
	Name:    "builtin",
	Options: func() any { return new(traffic.DefaultOptions()) },
	Open:    openTraffic,
}

type trafficEngine struct {
	model  *traffic.Model
	ground traffic.Ground
	seed   uint64
}

func openTraffic(_ context.Context, setup adapters.TrafficSetup) (adapters.Traffic, error) {
	options := traffic.DefaultOptions()
	if setup.Options != nil {
		options = *setup.Options.(*traffic.Options)
	}
	model, err := traffic.NewModel(setup.World, setup.Zones, setup.IntervalS, options)
	if err != nil {
		return nil, err
	}
	geometry := setup.Geometry()
	if err := model.CheckLanes(geometry); err != nil {
		return nil, err
	}
	return &trafficEngine{model, geometry.GroundHeight, setup.Seed}, nil
}

// Info's version goes up whenever the same scenario would give other traffic.
func (*trafficEngine) Info() adapters.Info { return adapters.Info{Name: "builtin", Version: "1"} }

func (*trafficEngine) Close() error { return nil }

func (e *trafficEngine) Episode(ctx context.Context, number int) (schema.Episode, error) {
	snapshots, err := e.model.Episode(ctx, schema.Random(e.seed, "traffic", number))
	e.ground.Stand(snapshots)
	return schema.Episode{Number: number, Snapshots: snapshots}, err
}
