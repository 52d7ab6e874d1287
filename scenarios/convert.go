package scenarios

import (
	"maps"
	"slices"

	"beamloom/internal/scene/material"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// OnReceiver is the carrier of a sensor that every receiver carries.
const OnReceiver = "receiver"

func pose(positionM [3]float64, yawDeg, tiltDeg float64) schema.Pose {
	return schema.Pose{
		PositionM: schema.FromArray(positionM), YawRad: schema.Radians(yawDeg), TiltRad: schema.Radians(tiltDeg),
	}
}

// Pose is a station's place in the world, or a receiver's mounting on the roof.
func (d Device) Pose() schema.Pose { return pose(d.PositionM, d.YawDeg, d.TiltDeg) }

// Element is the antenna that the device's array is made of.
func (d Device) Element() schema.Element {
	return schema.Element{Pattern: schema.Pattern(d.Pattern), Polarization: schema.Polarization(d.Polarization)}
}

// Coverage returns the station's zone, if it has one.
func (s Station) Coverage() (schema.Zone, bool) {
	if s.Zone == nil {
		return schema.Zone{}, false
	}
	return schema.Zone{Station: s.Pose(), ForwardM: s.Zone.ForwardM, LeftM: s.Zone.LeftM, HeightM: s.Zone.HeightM}, true
}

// StationNames returns the stations' names in order.
func (s *Scenario) StationNames() []string { return slices.Sorted(maps.Keys(s.Stations)) }

// Zones returns the zones of the stations that have one, in the order of their names.
func (s *Scenario) Zones() []schema.Zone {
	var zones []schema.Zone
	for _, name := range s.StationNames() {
		if zone, ok := s.Stations[name].Coverage(); ok {
			zones = append(zones, zone)
		}
	}
	return zones
}

// VehicleTypes returns the kinds of vehicle in the order of their names.
func (s *Scenario) VehicleTypes() []schema.VehicleType {
	var types []schema.VehicleType
	for _, name := range slices.Sorted(maps.Keys(s.Vehicles)) {
		vehicle := s.Vehicles[name]
		types = append(types, schema.VehicleType{Name: name, SizeM: schema.FromArray(vehicle.SizeM), Share: vehicle.Share})
	}
	return types
}

// Level returns the road at height 0. It is nil for a nil road.
func (r *Road) Level() *schema.Road {
	if r == nil {
		return nil
	}
	return &schema.Road{
		FromM: schema.V(r.FromM[0], r.FromM[1], 0), ToM: schema.V(r.ToM[0], r.ToM[1], 0),
		LaneWidthM: r.LaneWidthM, ForwardLanes: r.ForwardLanes, BackwardLanes: r.BackwardLanes,
	}
}

// SensorList returns the sensors in the order of their names.
func (s *Scenario) SensorList() []schema.Sensor {
	var sensors []schema.Sensor
	for _, name := range slices.Sorted(maps.Keys(s.Sensors)) {
		given := s.Sensors[name]
		sensor := schema.Sensor{Name: name, Mounting: pose(given.PositionM, given.YawDeg, given.TiltDeg)}
		if given.Carrier != OnReceiver {
			sensor.Station = given.Carrier
		}
		if given.Kind == "lidar" {
			lidar := schema.HDL64E2()
			lidar.RangeM = given.RangeM
			sensor.Lidar = &lidar
		} else {
			sensor.Camera = &schema.Camera{
				Width: given.Width, Height: given.Height, FieldOfViewRad: schema.Radians(given.FieldOfViewDeg),
				Depth: given.Depth, Mask: given.Mask,
			}
		}
		sensors = append(sensors, sensor)
	}
	return sensors
}

// Settings says which paths the radio looks for.
func (r Radio) Settings() schema.RadioSettings {
	settings := schema.RadioSettings{
		FrequencyHz: r.FrequencyHz, Reflections: r.Reflections, Diffractions: r.Diffractions, Transmissions: r.Transmissions,
		Scattering: r.Scattering, ScatteringReflections: r.ScatteringReflections, Paths: r.Paths,
	}
	if r.Air == "standard" {
		settings.Air = material.StandardAir(r.FrequencyHz)
	}
	return settings
}

// StoredStations returns the stations as a manifest lists them, in the order of their names.
func (s *Scenario) StoredStations() (stations []dataset.Station) {
	for _, name := range s.StationNames() {
		pose := s.Stations[name].Pose()
		stations = append(stations,
			dataset.Station{Name: name, PositionM: pose.PositionM.Array(), YawRad: pose.YawRad, TiltRad: pose.TiltRad})
	}
	return stations
}
