package simulate

import (
	"context"
	"errors"
	"fmt"

	"beamloom/adapters"
	"beamloom/adapters/registry"
	"beamloom/scenarios"
)

// RadioEngine names the engine that traces the paths, which is the scenario's or its fallback.
func (s *Simulator) RadioEngine() string { return s.radio.Name }

// fitRadio lowers the default diffractions and bodies to what the engine does. A value that the scenario names stands,
// and the engine refuses it.
func (s *Stage) fitRadio(engines *registry.Registry) {
	radio := &s.Scenario.Radio
	offered := engines.RadioCapabilities(radio.Engine)
	if s.Scenario.ByDefault("radio.diffractions") {
		radio.Diffractions = min(radio.Diffractions, offered.Diffractions)
	}
	if s.Scenario.ByDefault("radio.bodies") && !offered.Shaped && len(s.Scenario.StatedBodies()) == 0 {
		radio.Bodies = scenarios.BoxBodies
	}
}

// openRadio takes the fallback only for a simulator that is missing, never for a broken one, and never in mid-dataset.
func (s *Simulator) openRadio(ctx context.Context, engines *registry.Registry) error {
	radio, fallback := s.Scenario.Radio, ""
	if options, ok := radio.Options.(adapters.Fallback); ok {
		fallback = options.FallbackEngine()
	}
	setup := adapters.RadioSetup{
		World: &s.World, Settings: s.searchSettings(),
		Shaped: radio.Bodies != scenarios.BoxBodies, Indexed: adapters.Indexed{Scene: s.Geometry},
	}
	for _, group := range s.Scenario.Receivers.AllGroups() {
		setup.Elements = append(setup.Elements, s.Scenario.Receivers.DeviceOf(group).Element())
	}
	for _, station := range s.stations {
		setup.Elements = append(setup.Elements, station.Element)
	}
	try := func(name string, options any) (err error) {
		setup.Options = options
		s.radio, err = open(ctx, s, "radio", engines.Radio, name, setup)
		return err
	}
	if fallback == "" || s.BegunWith != fallback {
		err := try(radio.Engine, radio.Options)
		unavailable, ok := errors.AsType[*adapters.UnavailableError](err)
		if fallback == "" || !ok || unavailable.Health.State != adapters.Missing {
			return err
		}
		if s.BegunWith != "" {
			return fmt.Errorf("the dataset was begun with %s, so %s cannot continue it: %w", s.BegunWith, fallback, err)
		}
	}
	if err := try(fallback, nil); err != nil {
		return fmt.Errorf("falling back from %s: %w", radio.Engine, err)
	}
	return nil
}
