package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"beamloom/schema"
)

// A group is the receivers of one type or class, which have a radio of their own. A label set has one receiving codebook, so
// it labels one group. Throughout, the empty name stands for the receivers in no group.

// GroupColumn names each row's group, in a dataset that has groups.
const GroupColumn = "receiver_group"

// OnReceiver is a scenario's word for the carrier of a sensor that every receiver carries.
const OnReceiver = "receiver"

// GroupOf names a receiver's group among these: that of its type, or else that of its class.
func GroupOf(groups []string, vehicle schema.Vehicle) (group string) {
	for _, name := range groups {
		if strings.EqualFold(name, vehicle.Type) {
			return name
		}
		if strings.EqualFold(name, vehicle.Class.String()) {
			group = name
		}
	}
	return group
}

// LabelsOf names the label set that generate makes for a group.
func LabelsOf(group string) string { return cmp.Or(group, DefaultLabels) }

// SensorsOf lists the sensors in the rows of a group. Its own come first, so that a model prefers them.
func SensorsOf(sensors []schema.Sensor, group string) []schema.Sensor {
	var own, common []schema.Sensor
	for _, sensor := range sensors {
		switch sensor.Group {
		case "":
			common = append(common, sensor)
		case group:
			own = append(own, sensor)
		}
	}
	return append(own, common...)
}

// GroupInWords says which receivers a group has. It is empty for a dataset without groups.
func (m *Manifest) GroupInWords(group string) string {
	switch {
	case len(m.Groups) == 0:
		return ""
	case group == "":
		return "the receivers in no group (all but " + strings.Join(m.Groups, ", ") + ")"
	}
	return "the receivers of the group " + group
}

// For returns the dataset as a label set sees it: in the set's band, and with the links of the set's group alone.
func (d *Dataset) For(recipe *Recipe) (*Dataset, error) {
	view, err := d.InBand(recipe.Band)
	if err != nil {
		return nil, err
	}
	return view.ofGroup(recipe.Group)
}

// Group names the group that For has left. It is empty for what is no view.
func (m *Manifest) Group() string { return m.group }

// ofGroup returns the dataset as if one group's receivers were the only ones: it has their rows and their sensors, and its
// scenario has their radio under "receivers". That is for reading only.
func (d *Dataset) ofGroup(group string) (*Dataset, error) {
	if group != "" && !slices.Contains(d.Groups, group) {
		return nil, schema.BadInput("%s has no group of receivers %q", d.Dir, group)
	}
	if len(d.Groups) == 0 {
		return d, nil
	}
	view := &Dataset{Dir: d.Dir, Manifest: d.Manifest}
	view.Sensors, view.group, view.narrowed = SensorsOf(d.Sensors, group), group, true
	if group != "" {
		view.Inputs = map[string]Input{}
		for key, input := range d.Inputs {
			if own, found := strings.CutPrefix(key, "receivers.groups."+group+"."); found {
				view.Inputs["receivers."+own] = input
			} else if !strings.HasPrefix(key, "receivers.") {
				view.Inputs[key] = input
			}
		}
	}
	return view, view.narrowScenario()
}

func (d *Dataset) narrowScenario() error {
	type section = map[string]json.RawMessage
	var sections, receivers, groups section
	var sensors map[string]section
	err := json.Unmarshal(d.Scenario, &sections)
	err = errors.Join(err, json.Unmarshal(sections["receivers"], &receivers), json.Unmarshal(sections["sensors"], &sensors))
	if err := errors.Join(err, json.Unmarshal(receivers["groups"], &groups)); err != nil {
		return schema.BadInput("the scenario of %s lacks its groups of receivers: %w", d.Dir, err)
	}
	delete(receivers, "groups")
	sections["receivers"], _ = json.Marshal(receivers) // it came from JSON, as the rest did
	if d.group != "" {
		sections["receivers"] = groups[d.group]
	}
	maps.DeleteFunc(sensors, func(name string, _ section) bool {
		return !slices.ContainsFunc(d.Sensors, func(s schema.Sensor) bool { return s.Name == name })
	})
	for _, sensor := range d.Sensors {
		if keys := sensors[sensor.Name]; keys != nil && sensor.Group != "" {
			keys["carrier"], _ = json.Marshal(OnReceiver)
		}
	}
	sections["sensors"], _ = json.Marshal(sensors)
	d.Scenario, _ = json.Marshal(sections)
	return nil
}
