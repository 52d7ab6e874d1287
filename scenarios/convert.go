package scenarios

import (
	"maps"
	"slices"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// OnReceiver is the carrier of a sensor that every receiver carries.
const OnReceiver = dataset.OnReceiver

func pose(positionM [3]float64, yawDeg, tiltDeg float64) schema.Pose {
	return schema.Pose{
		PositionM: schema.FromArray(positionM), YawRad: schema.Radians(yawDeg), TiltRad: schema.Radians(tiltDeg),
	}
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

// StoredStations returns the stations as a manifest lists them, in the order of their names.
func (s *Scenario) StoredStations() (stations []dataset.Station) {
	for _, name := range s.StationNames() {
		pose := s.Stations[name].Pose()
		stations = append(stations,
			dataset.Station{Name: name, PositionM: pose.PositionM.Array(), YawRad: pose.YawRad, TiltRad: pose.TiltRad})
	}
	return stations
}
