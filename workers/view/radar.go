package view

import (
	"bytes"
	"image/png"
	"strconv"

	"beamloom/internal/sketch"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// radarAxes are the ends of a picture that is a range-Doppler map.
type radarAxes struct {
	RangeM      float64 `json:"rangeM"`
	TopSpeedMps float64 `json:"topSpeedMps"`
}

type blip struct {
	PointM point `json:"pointM"`
	Motion int   `json:"motion"`
}

// addRadars shows each radar's map after the cameras' pictures, and places its detections.
func (c *catalog) addRadars(f *frame, sample *dataset.Sample, r *reply) error {
	const mapWidth, mapHeight = 16, 9
	for i, sensor := range c.Sensors {
		if sensor.Radar == nil || len(sample.Readings[sensor.Name].Echoes) == 0 {
			continue
		}
		measured, err := dataset.NewRadarReader(sensor, c.Seed).Frame(sample)
		if err != nil {
			return err
		}
		var file bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, sketch.RangeDoppler(measured, sketch.OnBlack)); err != nil {
			return err
		}
		f.Cameras = append(f.Cameras, picture{
			Name: sensor.Name, Width: mapWidth, Height: mapHeight, Part: r.attach("radar"+strconv.Itoa(i), file.Bytes()),
			Boxes: []boxInView{}, Rays: [][]sketch.Stroke{}, Axes: &radarAxes{sensor.Radar.RangeM(), sensor.Radar.TopSpeedMps()},
		})
		if pose, found := sketch.SensorPose(c.Stations, sample, sensor); found {
			for _, b := range sketch.Blips(measured, pose, sample.RxPositionM.Z) {
				f.Blips = append(f.Blips, blip{b.PointM.Array(), b.Motion})
			}
		}
	}
	return nil
}

// fix is where the receiver's GNSS antenna is, and where it believes itself to be.
type fix struct {
	TrueM     point `json:"trueM"`
	ReportedM point `json:"reportedM"`
}

func (c *catalog) fixOf(sample *dataset.Sample) *fix {
	if sensor := labelled.ReceiverGnss(dataset.SensorsOf(c.Sensors, sample.Group)); sensor != nil {
		if reportedM, found := dataset.ReportedPosition(*sensor, c.Seed, sample); found {
			return &fix{sample.Readings[sensor.Name].TruePositionM.Array(), reportedM.Array()}
		}
	}
	return nil
}
