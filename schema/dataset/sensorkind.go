package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"beamloom/schema"
)

// SensorKind is all that scenarios, datasets, verify and the exports know of one kind of sensor. A kind is a file that
// calls registerKind, a field of schema.Sensor, and the engines that draw it.
type SensorKind struct {
	// Name is a scenario's word for the kind, and the key of its calibration in the manifest. Title is its name in
	// a sentence.
	Name, Title string
	// NewKeys returns a pointer to the kind's scenario keys, tagged as scenarios.Scenario is.
	NewKeys func() SensorKeys
	// Encode checks an engine's capture against the sensor, and compresses it.
	Encode func(schema.Sensor, schema.Capture) (Reading, error)
	// Complete reports whether a row holds all that the sensor gives.
	Complete func(schema.Sensor, Reading) bool
	// Describe gives the sensor in a few words.
	Describe func(schema.Sensor) string
	// Exports starts with the array that every sensor of the kind has.
	Exports []SensorExport

	// calibration returns what the manifest stores, or nil for a sensor of another kind. restore is its inverse.
	calibration func(schema.Sensor) any
	restore     func(*schema.Sensor, json.RawMessage) error
	// columns returns the ground truth, which an import may lack, and the sensor's own data.
	columns func(schema.Sensor) (truth, data []field[Sample])
}

// SensorKeys are a kind's scenario keys.
type SensorKeys interface {
	// Calibrate fills in the kind's field of the sensor.
	Calibrate(*schema.Sensor)
}

// SensorExport is a plain array that an export makes of a sensor's data.
type SensorExport struct {
	// With is the word for it in "export --with", and Needs names the data for a dataset that has none.
	With, Needs string
	// Array describes the array, and names the columns that it is made from, the sensor's own first.
	Array func(schema.Sensor) (array Array, columns []string)
	// NewDecoder returns a function for one goroutine.
	NewDecoder func(schema.Sensor, ReadingNoise) (func(*Sample) ([]byte, error), error)
}

// ReadingNoise is added to clean data as it is read. It follows from the seed, the sensor and the instant.
type ReadingNoise struct {
	Seed  uint64
	Lidar string
}

// mountedName tells a row's device from the same sensor on other receivers, which has noise of its own.
func mountedName(sensor schema.Sensor, row *Sample) string {
	return sensor.Name + "/" + cmp.Or(sensor.Station, row.Receiver)
}

var sensorKinds []*SensorKind

func registerKind(kind SensorKind) { sensorKinds = append(sensorKinds, &kind) }

// SensorKinds lists the kinds that this build knows.
func SensorKinds() []*SensorKind { return slices.Clone(sensorKinds) }

// KindOf returns the sensor's kind, or nil for one that this build does not know.
func KindOf(sensor schema.Sensor) *SensorKind {
	for _, kind := range sensorKinds {
		if kind.calibration(sensor) != nil {
			return kind
		}
	}
	return nil
}

// storedSensor is schema.Sensor in a manifest: its mounting, and its calibration under the name of its kind.
type storedSensor schema.Sensor

type storedMounting struct {
	Name      string     `json:"name"`
	Station   string     `json:"station,omitempty"`
	Group     string     `json:"receiver_group,omitempty"`
	PositionM [3]float64 `json:"position_m"`
	YawRad    float64    `json:"yaw_rad"`
	TiltRad   float64    `json:"tilt_rad"`
}

func (s storedSensor) MarshalJSON() ([]byte, error) {
	kind := KindOf(schema.Sensor(s))
	if kind == nil {
		return nil, fmt.Errorf("the sensor %q is of no known kind", s.Name)
	}
	mounting, err := json.Marshal(storedMounting{
		s.Name, s.Station, s.Group, s.Mounting.PositionM.Array(), s.Mounting.YawRad, s.Mounting.TiltRad,
	})
	if err != nil {
		return nil, err
	}
	calibration, err := json.Marshal(kind.calibration(schema.Sensor(s)))
	return fmt.Appendf(mounting[:len(mounting)-1], ",%q:%s}", kind.Name, calibration), err
}

func (s *storedSensor) UnmarshalJSON(text []byte) error {
	var m storedMounting
	var keys map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(text, &m), json.Unmarshal(text, &keys)); err != nil {
		return err
	}
	s.Name, s.Station, s.Group = m.Name, m.Station, m.Group
	s.Mounting = schema.Pose{PositionM: schema.FromArray(m.PositionM), YawRad: m.YawRad, TiltRad: m.TiltRad}
	for _, kind := range sensorKinds {
		if calibration := keys[kind.Name]; calibration != nil {
			return kind.restore((*schema.Sensor)(s), calibration)
		}
	}
	return nil
}

// sensorFields returns the columns of all sensors of known kinds.
func sensorFields(sensors []schema.Sensor) (truth, data []field[Sample]) {
	for _, sensor := range sensors {
		if kind := KindOf(sensor); kind != nil {
			ownTruth, ownData := kind.columns(sensor)
			truth, data = append(truth, ownTruth...), append(data, ownData...)
		}
	}
	return truth, data
}

func readingField[P any](prefix string, sensor schema.Sensor, of codec[P], find func(*Reading) *P) field[Sample] {
	return member(prefix+sensor.Name, entry(sensor.Name, via(of, find)),
		func(s *Sample) *map[string]Reading { return &s.Readings })
}
