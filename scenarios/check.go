package scenarios

import (
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on a scenario as a whole.
const (
	maxNamed   = 1000 // stations, vehicle types or any other entries by name
	maxSensors = 64
)

// sensorName keeps a name usable as part of a column's name and a file's.
var sensorName = regexp.MustCompile(`^[\pL\pN_-]+$`)

// Check refuses a road without length.
func (r Road) Check() error {
	if math.Hypot(r.ToM[0]-r.FromM[0], r.ToM[1]-r.FromM[1]) < 1 {
		return errors.New("from and to must be at least 1 m apart")
	}
	return nil
}

// Check refuses a zone without area.
func (z Zone) Check() error {
	if z.ForwardM[0] >= z.ForwardM[1] || z.LeftM[0] >= z.LeftM[1] {
		return errors.New("forward and left are each [low, high], with low below high")
	}
	return nil
}

// checkScenario finds the faults that span sections.
func (r *reader) checkScenario(s *Scenario, root *node) {
	refuse := func(message string, keys ...string) {
		if key := strings.Join(keys, "."); !r.faulted(key) {
			r.fault(root.nearest(keys...), key, "%s", message)
		}
	}
	s.completeVehicles(refuse)
	r.settleJunction(s, root, refuse)
	switch {
	case s.Scene.File == "" && s.Scene.Generator == "":
		refuse("give a file or a generator", "scene")
	case s.Scene.File != "" && s.Scene.Generator != "":
		refuse("give a file or a generator, not both", "scene")
	case s.Scene.Generator != "" && s.Road == nil && r.catalog != nil && !slices.Contains(r.catalog.Towns, s.Scene.Generator):
		refuse("missing; the scene generator builds its street along the road", "road")
	}
	totalShare := 0.0
	for _, vehicle := range s.VehicleTypes() {
		totalShare += vehicle.Share
	}
	if len(s.Vehicles) > 0 && totalShare == 0 {
		refuse("every share is 0; at least one must be positive", "vehicles")
	}
	// A dataset's view of one group has that group's radio under receivers, where it need not suit the other types.
	isNew := !root.fromDataset || r.remaking
	if isNew {
		s.checkAntennasOutside(refuse)
	}
	s.checkGroups(isNew, refuse)
	s.checkStations(root, refuse)
	s.checkSensors(refuse)
	s.checkBands(refuse)
}

func (s *Scenario) checkStations(root *node, refuse func(message string, keys ...string)) {
	if len(s.Stations) == 0 && !s.Receivers.VehicleToVehicle {
		refuse("there is no link; give a station, or set receivers.vehicle_to_vehicle", "stations")
	}
	for _, name := range s.StationNames() {
		position, location := root.find("stations", name, "position"), root.find("stations", name, "location")
		if (position == nil) == (location == nil) {
			refuse("give either position: [x, y, z] or location: {latitude, longitude, height}", "stations", name)
		}
		if name == OnReceiver || strings.TrimSpace(name) == "" {
			refuse("a station cannot have this name", "stations", name)
		}
	}
}

func checkColumnName(name string, refuse func(message string, keys ...string), keys ...string) {
	if !sensorName.MatchString(name) || utf8.RuneCountInString(name) > 64 {
		refuse("the name becomes part of a column's, so use up to 64 letters, digits, _ and -", keys...)
	}
}

func (s *Scenario) checkSensors(refuse func(message string, keys ...string)) {
	if len(s.Sensors) > maxSensors {
		refuse("there are more than 64, which is the limit", "sensors")
		return
	}
	carriers := slices.Concat(s.StationNames(), []string{OnReceiver}, s.Receivers.GroupNames())
	for _, name := range slices.Sorted(maps.Keys(s.Sensors)) {
		checkColumnName(name, refuse, "sensors", name)
		switch carrier := s.Sensors[name].Carrier; {
		case slices.Contains(carriers, carrier) || carrier == "":
		case slices.Contains(s.typesAndClasses(), carrier):
			refuse("only a group carries sensors of its own; make one with 'receivers: {groups: {"+carrier+": {}}}'", "sensors", name, "carrier")
		default:
			refuse("there is no station \""+carrier+"\"; "+Choices(carrier, carriers)+
				"; or remove the sensor with '"+name+": null'", "sensors", name, "carrier")
		}
	}
}
