package pipeline

import (
	"slices"

	"beamloom/internal/learn"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/workers/observe"
)

// AllModels stands for every model.
const AllModels = "all"

// Choose settles which models a run trains: those requested, or else the scenario's. Position is always first, and the
// detector next if it is asked for or another model takes its boxes. Where the scenario lacks a model's inputs, asking
// for it by name is an error; otherwise it is left out, with a sentence in skipped.
func Choose(s *scenarios.Scenario, requested []string) (names, skipped []string, err error) {
	return choose(s, s.SensorList(), requested, true)
}

// choose takes the sensors of one group of receivers. Unless it insists, a model that was named is left out like any other.
func choose(s *scenarios.Scenario, sensors []schema.Sensor, requested []string, insists bool) (names, skipped []string, err error) {
	for _, name := range requested {
		if _, err := learn.NewMethod(name, nil); err != nil && name != AllModels {
			return nil, nil, err
		}
	}
	detects := false
	for _, name := range learn.Names() {
		_, listed := s.Models[name]
		listed = listed && name != learn.DetectorName // whose entry only holds its options
		named := slices.Contains(requested, name)
		if wanted := name == learn.Position || named || slices.Contains(requested, AllModels) ||
			listed && len(requested) == 0; !wanted {
			continue
		}
		method, err := learn.NewMethod(name, s.Models[name])
		if err != nil {
			return nil, nil, err
		}
		if forecaster, is := method.(learn.Forecaster); is {
			_, err = observe.Senses(name, forecaster, sensors, s.StationNames(), false)
		} else {
			_, err = observe.Columns(name, method.Describe().Inputs, sensors, s.StationNames())
		}
		switch {
		case err == nil && name == learn.DetectorName:
			detects = true
		case err == nil:
			names, detects = append(names, name), detects || method.Describe().Inputs.Boxes == learn.DetectedBoxes
		case named && insists:
			return nil, nil, err
		default:
			skipped = append(skipped, err.Error())
		}
	}
	if detects {
		names = slices.Insert(names, 1, learn.DetectorName)
	}
	return names, skipped, nil
}
