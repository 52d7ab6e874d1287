package train

import (
	"slices"

	"beamloom/internal/learn"
	"beamloom/scenarios"
	"beamloom/schema"
)

// Choose settles which models a run trains: those requested, every one for "all", or else the scenario's. Position is
// always first, and the detector next if it is asked for or another model takes its boxes. Where the scenario lacks a model's inputs, asking for it by name is an error; otherwise it is left
// out, with a sentence in skipped.
func Choose(s *scenarios.Scenario, requested []string) (names, skipped []string, err error) {
	for _, name := range requested {
		if _, err := learn.NewMethod(name, nil); err != nil && name != "all" {
			return nil, nil, err
		}
	}
	detects := false
	for _, name := range learn.Names() {
		_, listed := s.Models[name]
		listed = listed && name != DetectorName // whose entry only holds its options
		named := slices.Contains(requested, name)
		if wanted := name == learn.Position || named || slices.Contains(requested, "all") ||
			listed && len(requested) == 0; !wanted {
			continue
		}
		method, err := learn.NewMethod(name, s.Models[name])
		if err != nil {
			return nil, nil, err
		}
		switch _, err := inputColumns(name, method.Describe(), s.SensorList(), s.StationNames()); {
		case err == nil && name == DetectorName:
			detects = true
		case err == nil:
			names, detects = append(names, name), detects || method.Describe().Boxes == learn.DetectedBoxes
		case named:
			return nil, nil, err
		default:
			skipped = append(skipped, err.Error())
		}
	}
	if detects {
		names = slices.Insert(names, 1, DetectorName)
	}
	return names, skipped, nil
}

// inputColumns lists the sample columns that a model reads.
func inputColumns(name string, needs learn.Description, sensors []schema.Sensor, stations []string) ([]string, error) {
	columns := []string{"rx_position_m"}
	if needs.View != learn.NoView {
		pictures, err := viewColumns(name, needs.View, sensors, stations)
		if err != nil {
			return nil, err
		}
		columns = append(columns, pictures...)
	}
	if needs.Boxes == learn.VisibleBoxes || needs.Boxes == learn.AllBoxes || needs.Cloud || needs.Map {
		columns = append(columns, "vehicles.id", "vehicles.center_m", "vehicles.size_m", "vehicles.yaw_rad")
	}
	if needs.Map {
		columns = append(columns, "tx_position_m")
	}
	cameras := receiverCameras(sensors)
	if len(cameras) == 0 && (needs.Boxes == learn.VisibleBoxes || needs.Boxes == learn.DetectedBoxes) {
		return nil, schema.BadInput("%s needs a camera on the receiver, and the scenario has none; "+
			"with the option boxes=all it takes every vehicle's box instead", name)
	}
	if needs.Boxes == learn.VisibleBoxes {
		for _, camera := range cameras {
			if columns = append(columns, "boxes_"+camera+".id"); needs.View != learn.NoView {
				columns = append(columns, "boxes_"+camera+".center_m", "boxes_"+camera+".size_m", "boxes_"+camera+".yaw_rad")
			}
		}
	}
	lidar := receiverLidar(sensors)
	if (needs.Grid || needs.Cloud) && lidar == nil {
		return nil, schema.BadInput("%s needs a LIDAR on the receiver, and the scenario has none", name)
	}
	if needs.Cloud {
		columns = append(columns, "lidar_"+lidar.Name)
	}
	if needs.ByState || needs.DetectsLOS {
		columns = append(columns, "los")
	}
	return columns, nil
}

func receiverCameras(sensors []schema.Sensor) (names []string) {
	for _, sensor := range sensors {
		if sensor.Camera != nil && sensor.Station == "" {
			names = append(names, sensor.Name)
		}
	}
	return names
}
