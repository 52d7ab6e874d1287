package observe

import (
	"beamloom/internal/learn"
	"beamloom/schema"
	"beamloom/workers/labelled"
)

// Columns lists the sample columns that these inputs come from. It fails, naming the model, if a sensor is missing.
func Columns(name string, needs learn.Inputs, sensors []schema.Sensor, stations []string) ([]string, error) {
	columns := []string{"rx_position_m"}
	if needs.Map && hasLandmarks(sensors) {
		columns = append(columns, posedPictureColumns(sensors)...)
	}
	if needs.Cameras != "" {
		pictures, err := pictureColumns(name, needs.Cameras, sensors, stations)
		if err != nil {
			return nil, err
		}
		columns = append(columns, pictures...)
	}
	if needs.TrueBoxes() || needs.Points() || needs.Map {
		columns = append(columns, labelled.VehicleColumns...)
	}
	if needs.Map {
		columns = append(columns, "tx_position_m", "vehicles.type")
	}
	cameras := labelled.Names(sensors, labelled.BoxCameras(sensors))
	if len(cameras) == 0 && (needs.Boxes == learn.VisibleBoxes || needs.Boxes == learn.DetectedBoxes) {
		return nil, schema.BadInput("%s needs a camera on the receiver or on a station, and the scenario has none; "+
			"with the option boxes=all it takes every vehicle's box instead", name)
	}
	if needs.Boxes == learn.VisibleBoxes {
		for _, camera := range cameras {
			columns = append(columns, "boxes_"+camera+".id")
			if needs.Cameras != "" {
				columns = append(columns, "boxes_"+camera+".center_m", "boxes_"+camera+".size_m", "boxes_"+camera+".yaw_rad")
			}
		}
	}
	for _, station := range stations {
		lidar := labelled.LinkLidar(sensors, station)
		if needs.Lidar != "" && lidar == nil {
			return nil, schema.BadInput("%s needs a LIDAR on the receiver or on each station, and the scenario has none", name)
		}
		if needs.Points() {
			columns = append(columns, "lidar_"+lidar.Name)
		}
	}
	if needs.TrueLOS {
		columns = append(columns, "los")
	}
	return columns, nil
}
