package scenarios

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// maxGroups keeps a slip from making hundreds of label sets.
const maxGroups = 16

// groupName keeps a name usable as a label set's.
var groupName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// GroupNames lists the groups of receivers in order, or is nil.
func (r Receivers) GroupNames() []string { return slices.Sorted(maps.Keys(r.Groups)) }

// AllGroups is GroupNames after the empty name, which stands for the receivers in no group.
func (r Receivers) AllGroups() []string { return append([]string{""}, r.GroupNames()...) }

// GroupOf names a receiver's group.
func (r Receivers) GroupOf(vehicle schema.Vehicle) string {
	return dataset.GroupOf(r.GroupNames(), vehicle)
}

// DeviceOf is a group's radio, or for the empty name that of the receivers in no group.
func (r Receivers) DeviceOf(group string) Device {
	if device, found := r.Groups[group]; found {
		return device
	}
	return r.Device
}

// LabelledReceiver is the radio of the group that the labels are for.
func (s *Scenario) LabelledReceiver() Device { return s.Receivers.DeviceOf(s.Labels.Group) }

// ReceiverKeys leads to the keys of a group's radio, or for the empty name to that of the receivers in no group.
func ReceiverKeys(group string) []string {
	if group == "" {
		return []string{"receivers"}
	}
	return []string{"receivers", "groups", group}
}

// inheritInGroups gives each group the keys of the receivers' radio that it does not state. A stored group has all its own.
func inheritInGroups(root *node) {
	groups := root.find("receivers", "groups")
	if groups == nil || groups.shape != mapping || len(groups.entries) > maxGroups {
		return
	}
	for name, own := range groups.entries {
		if own.shape == blank {
			own = newMapping(own.origin)
		}
		if own.shape == mapping && !own.fromDataset {
			inherited := root.find("receivers").clone()
			delete(inherited.entries, "groups")
			delete(inherited.entries, "vehicle_to_vehicle")
			groups.entries[name] = merge(inherited, own, nil)
		}
	}
}

func (n *node) clone() *node {
	copied := *n
	copied.entries = maps.Clone(n.entries)
	for key, entry := range copied.entries {
		copied.entries[key] = entry.clone()
	}
	return &copied
}

func (s *Scenario) typesAndClasses() []string {
	names := slices.Collect(maps.Keys(s.Vehicles))
	for _, class := range []schema.Class{schema.RoadVehicle, schema.Pedestrian, schema.Cyclist, schema.Drone} {
		names = append(names, class.String())
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (s *Scenario) checkGroups(isNew bool, refuse func(message string, keys ...string)) {
	names := s.Receivers.GroupNames()
	if len(names) > maxGroups {
		refuse(fmt.Sprintf("there are more than %d, which is the limit", maxGroups), "receivers", "groups")
		return
	}
	known := s.typesAndClasses()
	for i, name := range names {
		sameName := func(other string) bool { return strings.EqualFold(name, other) }
		keys := ReceiverKeys(name)
		_, isStation := s.Stations[name]
		switch {
		case !slices.ContainsFunc(known, sameName):
			refuse("a group is named after a class, or a type under vehicles; "+Choices(name, known), keys...)
		case !groupName.MatchString(name) || sameName(dataset.DefaultLabels) || name == OnReceiver:
			refuse("the name becomes a label set's, so rename the type with up to 64 of A-Z, a-z, 0-9, _ and -, and not "+
				"default or receiver", keys...)
		case slices.ContainsFunc(names[:i], sameName):
			refuse("another group's name differs only in case", keys...)
		case isStation:
			refuse("a station has this name too, so a sensor's carrier could mean either; rename the station", keys...)
		}
	}
	if len(names) > 0 && s.Receivers.VehicleToVehicle {
		refuse("a label set has one radio for all that send from a vehicle, so this cannot go with receivers.groups; make a "+
			"dataset without groups for the links between vehicles", "receivers", "vehicle_to_vehicle")
	}
	switch group := s.Labels.Group; {
	case group == "":
	case isNew:
		refuse("each group gets a label set of its own name; this key is for 'label --set', which makes further ones", "labels", "group")
	case len(names) == 0:
		refuse(fmt.Sprintf("there is no group %q, since receivers.groups has none", group), "labels", "group")
	case !slices.Contains(names, group):
		refuse(fmt.Sprintf("receivers.groups has no group %q; %s", group, Choices(group, names)), "labels", "group")
	}
}

// checkAntennasOutside refuses a radio that would sit inside the body of a type that carries it.
func (s *Scenario) checkAntennasOutside(refuse func(message string, keys ...string)) {
	if s.antennaInsideEveryVehicle() {
		refuse("the antenna is in the vehicle's metal body; position is measured from the middle of the roof, "+
			"so give a height above 0", "receivers", "position")
	}
	const counted = "counts from the middle of its top, forward, left and up"
	for _, kind := range s.VehicleTypes() {
		given, vehicle := s.Vehicles[kind.Name], schema.Vehicle{Type: kind.Name, Class: kind.Class}
		group := s.Receivers.GroupOf(vehicle)
		keys := append(ReceiverKeys(group), "position")
		switch {
		case !given.holds(s.MountOf(vehicle).Add(s.Receivers.DeviceOf(group).Pose().PositionM)):
		case given.MountM != nil:
			refuse("with "+strings.Join(keys, ".")+", this puts the antenna inside the body; the mount "+counted, "vehicles", kind.Name, "mount")
		case group != "":
			refuse("this puts the antenna inside the body of "+kind.Name+"; the position "+counted, keys...)
		}
	}
}

func (s *Scenario) antennaInsideEveryVehicle() bool {
	at := s.Receivers.PositionM
	for _, vehicle := range s.Vehicles {
		if math.Abs(at[0]) > vehicle.SizeM[0]/2 || math.Abs(at[1]) > vehicle.SizeM[1]/2 {
			return false
		}
	}
	return at[2] <= 0 && (len(s.Vehicles) > 0 || at[0] == 0 && at[1] == 0)
}
