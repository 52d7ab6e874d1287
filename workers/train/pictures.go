package train

import (
	"fmt"

	"beamloom/internal/learn"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
)

// viewColumns lists the pictures of a view: every camera of the receiver, or the first of each station.
func viewColumns(name string, view learn.View, sensors []schema.Sensor, stations []string) (columns []string, err error) {
	if view == learn.ReceiverView {
		stations = []string{""}
	}
	for _, station := range stations {
		cameras := camerasOf(view, sensors, station)
		if len(cameras) == 0 && station == "" {
			return nil, schema.BadInput("%s needs a camera on the receiver, and the scenario has none", name)
		} else if len(cameras) == 0 {
			return nil, schema.BadInput("%s needs a camera on each station, and %s has none", name, station)
		}
		for _, camera := range cameras {
			columns = append(columns, "camera_"+sensors[camera].Name)
		}
	}
	return columns, nil
}

// camerasOf returns indexes into sensors.
func camerasOf(view learn.View, sensors []schema.Sensor, station string) (cameras []int) {
	for i, sensor := range sensors {
		switch {
		case sensor.Camera == nil:
		case view == learn.ReceiverView && sensor.Station == "":
			cameras = append(cameras, i)
		case view == learn.StationView && sensor.Station == station:
			return []int{i}
		}
	}
	return cameras
}

// pictureReader decodes the pictures of a view.
type pictureReader struct {
	view    learn.View
	sensors []schema.Sensor
	// trueBoxes gives each picture those, in place of detected ones.
	trueBoxes bool
}

func (r *pictureReader) observe(o *learn.Observation, sample *dataset.Sample, detected []dataset.Detection) error {
	o.Pictures = o.Pictures[:0]
	for _, camera := range camerasOf(r.view, r.sensors, sample.Station) {
		sensor, reading := &r.sensors[camera], sample.Readings[r.sensors[camera].Name]
		width, height, rgb, err := blob.DecodePicture(reading.Image)
		if err != nil {
			return fmt.Errorf("episode %d, snapshot %d, camera %s: %w", sample.Episode, sample.Snapshot, sensor.Name, err)
		}
		picture := learn.Picture{Camera: *sensor.Camera, TiltRad: sensor.Mounting.TiltRad, RGB: rgb}
		picture.Width, picture.Height = width, height
		if r.trueBoxes {
			picture.Boxes = reading.Boxes
		}
		for _, found := range detected {
			if found.Sensor == camera {
				picture.Boxes = append(picture.Boxes, found.Box)
			}
		}
		o.Pictures = append(o.Pictures, picture)
	}
	return nil
}
