package labelled

import (
	"cmp"
	"slices"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// StationCameras lists the cameras on a station, as indexes into sensors.
func StationCameras(sensors []schema.Sensor, station string) (cameras []int) {
	for i, sensor := range sensors {
		if sensor.Camera != nil && sensor.Station == station {
			cameras = append(cameras, i)
		}
	}
	return cameras
}

// ReceiverCameras lists the cameras that every receiver carries, as indexes into sensors.
func ReceiverCameras(sensors []schema.Sensor) []int { return StationCameras(sensors, "") }

// BoxCameras lists the cameras in which vehicles are detected: the receiver's, or if it has none, those of all stations.
func BoxCameras(sensors []schema.Sensor) []int {
	cameras := ReceiverCameras(sensors)
	if len(cameras) > 0 {
		return cameras
	}
	for i, sensor := range sensors {
		if sensor.Camera != nil {
			cameras = append(cameras, i)
		}
	}
	return cameras
}

// LinkLidar is the LIDAR that a model of a station's links gets: the receiver's first, or else the station's, or nil.
func LinkLidar(sensors []schema.Sensor, station string) *schema.Sensor {
	return cmp.Or(ReceiverLidar(sensors), firstSensor(sensors, func(s schema.Sensor) bool { return s.Lidar != nil && s.Station == station }))
}

// OnStation is the world pose of a sensor that a station carries.
func OnStation(m *dataset.Manifest, sensor *schema.Sensor) schema.Pose {
	placed := m.Stations[slices.IndexFunc(m.Stations, func(s dataset.Station) bool { return s.Name == sensor.Station })]
	return placed.Carrier().Mount(sensor.Mounting)
}

// ReceiverLidar is the first LIDAR that every receiver carries, or nil.
func ReceiverLidar(sensors []schema.Sensor) *schema.Sensor {
	return firstSensor(sensors, func(s schema.Sensor) bool { return s.Lidar != nil && s.Station == "" })
}

// ReceiverGnss is the first GNSS receiver that every receiver carries, or nil.
func ReceiverGnss(sensors []schema.Sensor) *schema.Sensor {
	return firstSensor(sensors, func(s schema.Sensor) bool { return s.Gnss != nil && s.Station == "" })
}

// StationRadar is the first radar on a station, or nil.
func StationRadar(sensors []schema.Sensor, station string) *schema.Sensor {
	return firstSensor(sensors, func(s schema.Sensor) bool { return s.Radar != nil && s.Station == station })
}

func firstSensor(sensors []schema.Sensor, fits func(schema.Sensor) bool) *schema.Sensor {
	if i := slices.IndexFunc(sensors, fits); i >= 0 {
		return &sensors[i]
	}
	return nil
}

// Names returns the names of the sensors at these indexes.
func Names(sensors []schema.Sensor, indexes []int) (names []string) {
	for _, i := range indexes {
		names = append(names, sensors[i].Name)
	}
	return names
}
