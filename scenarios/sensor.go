package scenarios

import (
	"maps"
	"slices"
	"strings"

	"beamloom/internal/formats/lasers"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Sensor is a sensor of one of dataset.SensorKinds. Its carrier is "receiver" for all of them, or the name of one of their
// groups or of a station.
type Sensor struct {
	Kind      string     `yaml:"kind" required:"true"`
	Engine    string     `yaml:"engine" default:"builtin"`
	Carrier   string     `yaml:"carrier" default:"receiver"`
	PositionM [3]float64 `yaml:"position" unit:"m" min:"-1000" max:"1000" default:"[0, 0, 0.5]"`
	YawDeg    float64    `yaml:"yaw" unit:"deg" min:"-360" max:"360"`
	TiltDeg   float64    `yaml:"tilt" unit:"deg" min:"-90" max:"90"`

	// Keys holds the kind's own keys and Options the engine's. Both stand beside the ones above.
	Keys    dataset.SensorKeys `yaml:",kind"`
	Options any                `yaml:",inline"`
}

// readKind readies a sensor for the keys of the kind that it names, and reports whether that is known.
func (r *reader) readKind(key string, n *node, sensor *Sensor) bool {
	kinds := Lenders{}
	for _, kind := range dataset.SensorKinds() {
		kinds[kind.Name] = func() any { return kind.NewKeys() }
	}
	word := n.find("kind")
	if word == nil {
		r.fault(n.origin, joinKeys(key, "kind"), "missing; give one of %s", strings.Join(kinds.names(), ", "))
		return false
	}
	if _, known := matchWord(word.text, kinds.names()); !known && word.stored && r.catalog == nil {
		return true // a newer release's, whose dataset can still be read
	}
	name, keys, found := r.borrow(joinKeys(key, "kind"), word.origin, word.text, kinds)
	if found {
		word.text, sensor.Keys = name, keys.(dataset.SensorKeys)
	}
	return found
}

// readLasers reads the LIDARs' own tables.
func (r *reader) readLasers(s *Scenario, root *node) {
	for _, name := range slices.Sorted(maps.Keys(s.Sensors)) {
		if keys, isLidar := s.Sensors[name].Keys.(*dataset.LidarKeys); isLidar && keys.LasersFile != "" {
			var err error
			keys.ElevationsRad, err = lasers.Read(keys.LasersFile)
			if err != nil {
				r.fault(root.nearest("sensors", name, "lasers_file"), "sensors."+name+".lasers_file", "%v", err)
			}
		}
	}
}

// SensorList returns the sensors in the order of their names.
func (s *Scenario) SensorList() []schema.Sensor {
	var sensors []schema.Sensor
	for _, name := range slices.Sorted(maps.Keys(s.Sensors)) {
		given := s.Sensors[name]
		sensor := schema.Sensor{Name: name, Mounting: pose(given.PositionM, given.YawDeg, given.TiltDeg)}
		if _, isGroup := s.Receivers.Groups[given.Carrier]; isGroup {
			sensor.Group = given.Carrier
		} else if given.Carrier != OnReceiver {
			sensor.Station = given.Carrier
		}
		if given.Keys != nil {
			given.Keys.Calibrate(&sensor)
			sensors = append(sensors, sensor)
		}
	}
	return sensors
}
