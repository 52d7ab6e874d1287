// Package builtin holds the engines that run inside Beamloom and need nothing installed.
package builtin

import (
	"context"
	"iter"

	"beamloom/adapters"
	"beamloom/internal/propagation"
	"beamloom/schema"
)

// Radio is the built-in ray tracer.
var Radio = adapters.RadioDriver{Name: "builtin", Open: openRadio, Options: radioOptions, Capabilities: adapters.Capabilities{
	Reflections: propagation.MostReflections, Diffractions: 1, Transmissions: propagation.MostTransmissions,
	Scattering: true, Air: true,
	Patterns: []schema.Pattern{schema.Dipole, schema.TR38901}, Horizontal: true,
}}

// RadioOptions are the built-in tracer's own scenario keys.
type RadioOptions struct {
	// Wedges is the diffraction coefficient: the standard one, or Sionna RT 2.2's for comparing with it.
	Wedges string `yaml:"wedges" oneof:"utd sionna"`
}

func radioOptions() any { return &RadioOptions{Wedges: "utd"} }

type radioEngine struct{ tracer *propagation.Tracer }

func openRadio(_ context.Context, setup adapters.RadioSetup) (adapters.Radio, error) {
	tracer, err := propagation.New(setup.Geometry(), setup.Settings)
	if err != nil {
		return nil, err
	}
	if options, given := setup.Options.(*RadioOptions); given {
		tracer.SionnaWedges = options.Wedges == "sionna"
	}
	return radioEngine{tracer}, nil
}

func (radioEngine) Info() adapters.Info {
	return adapters.Info{Name: "builtin", Version: propagation.Version}
}

func (radioEngine) Close() error { return nil }

func (e radioEngine) Trace(ctx context.Context, request adapters.RadioRequest) iter.Seq2[schema.RadioFrame, error] {
	return func(yield func(schema.RadioFrame, error) bool) {
		series := e.tracer.NewSeries()
		for number, links := range request.Links {
			// The run's pool already spreads episodes over the cores.
			paths, err := series.Trace(ctx, request.Episode.Snapshots[number].Vehicles, links, 1)
			if err != nil {
				yield(schema.RadioFrame{}, err)
				return
			}
			frame := schema.RadioFrame{Stamp: schema.Stamp{Episode: request.Episode.Number, Snapshot: number}}
			for i, link := range links {
				frame.Links = append(frame.Links, schema.TracedLink{Link: link, Paths: paths[i]})
			}
			if !yield(frame, nil) {
				return
			}
		}
	}
}
