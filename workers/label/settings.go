package label

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"beamloom/internal/beams"
	"beamloom/scenarios"
	"beamloom/schema"
)

// settingsOf returns the sections of the scenario that a label set depends on.
func settingsOf(s *scenarios.Scenario) json.RawMessage {
	var sections map[string]json.RawMessage
	_ = json.Unmarshal(s.Resolved(), &sections) // it is a JSON object
	maps.DeleteFunc(sections, func(key string, _ json.RawMessage) bool {
		return key != "labels" && key != "stations" && key != "receivers"
	})
	// A set's fingerprint covers these bytes, so a key stays out of them while it has the value that its absence means.
	var labels map[string]json.RawMessage
	_ = json.Unmarshal(sections["labels"], &labels)
	if s.Labels.LinkBudget == nil {
		delete(labels, "link_budget")
	}
	if s.Labels.Wavefront != beams.Spherical {
		delete(labels, "wavefront")
	}
	sections["labels"], _ = json.Marshal(labels)
	settings, _ := json.Marshal(sections)
	return settings
}

// withSettings is the dataset's scenario with a label set's sections in place of its own.
func withSettings(resolved, settings json.RawMessage) (*scenarios.Scenario, error) {
	var sections map[string]json.RawMessage
	for _, text := range []json.RawMessage{resolved, settings} {
		if err := json.Unmarshal(text, &sections); err != nil {
			return nil, err
		}
	}
	merged, err := json.Marshal(sections)
	if err != nil {
		return nil, err
	}
	return scenarios.FromResolved(merged, nil, nil)
}

// withTracedBeams returns the wanted device with every key that labelling may change set back as it was traced.
// A path's gain includes the element's pattern, so only an isotropic element's array may be turned.
func withTracedBeams(wanted, traced scenarios.Device) scenarios.Device {
	wanted.Array, wanted.Codebook = traced.Array, traced.Codebook
	if traced.Element().Pattern == schema.Isotropic || traced.Element().Pattern == "" {
		wanted.YawDeg, wanted.TiltDeg = traced.YawDeg, traced.TiltDeg
	}
	return wanted
}

// checkChanges refuses what the stored paths cannot answer for.
func checkChanges(traced, wanted *scenarios.Scenario) error {
	rest := *wanted
	rest.Labels, rest.Stations = traced.Labels, maps.Clone(wanted.Stations)
	rest.Receivers.Device = withTracedBeams(wanted.Receivers.Device, traced.Receivers.Device)
	rest.Receivers.Groups = maps.Clone(wanted.Receivers.Groups)
	for name, device := range wanted.Receivers.Groups {
		rest.Receivers.Groups[name] = withTracedBeams(device, traced.Receivers.DeviceOf(name))
	}
	for name, station := range wanted.Stations {
		if before, found := traced.Stations[name]; found {
			station.Device = withTracedBeams(station.Device, before.Device)
			rest.Stations[name] = station
		}
	}
	var lines []string
	for _, difference := range scenarios.Differences(traced.Resolved(), rest.Resolved()) {
		lines = append(lines, "  "+difference.String())
	}
	if lines == nil {
		return nil
	}
	return schema.BadInput("label cannot change these, which need generate and new tracing in another folder:\n%s\n"+
		"It can change labels.*, each device's array and codebook, and the yaw and tilt of an isotropic one.",
		strings.Join(lines, "\n"))
}

// checkGroupOfChanges refuses a change to a radio that the set does not label, which would do nothing.
func checkGroupOfChanges(before, wanted *scenarios.Scenario) error {
	for _, group := range before.Receivers.AllGroups() {
		if group != wanted.Labels.Group && !reflect.DeepEqual(before.Receivers.DeviceOf(group), wanted.Receivers.DeviceOf(group)) {
			return schema.BadInput("this set labels the radio under %s, so the change to that under %s would do nothing; "+
				"labels.group chooses the group", strings.Join(scenarios.ReceiverKeys(wanted.Labels.Group), "."),
				strings.Join(scenarios.ReceiverKeys(group), "."))
		}
	}
	return nil
}

// checkPatternFiles refuses another pattern than was traced, even in a file of the same name.
func checkPatternFiles(traced, wanted *scenarios.Scenario) error {
	before := traced.Files()
	for key, path := range wanted.Files() {
		if strings.HasSuffix(key, ".pattern_file") && path != before[key] {
			return schema.BadInput("label cannot change %s, which needs generate and new tracing in another folder", key)
		}
	}
	return nil
}

func prunes(s *scenarios.Scenario) bool {
	return s.LabelledReceiver().Codebook.KeepShare > 0 || slices.ContainsFunc(s.StationNames(), func(name string) bool {
		return s.Stations[name].Codebook.KeepShare > 0
	})
}
