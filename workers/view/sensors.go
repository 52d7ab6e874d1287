package view

import (
	"math"
	"strconv"

	"beamloom/internal/sketch"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
)

type picture struct {
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Part names the image file in the reply. It is empty if the row has none.
	Part  string      `json:"part"`
	Boxes []boxInView `json:"boxes"`
	// Rays has an entry for each of the frame's rays, or none if the camera's place is unknown.
	Rays [][]sketch.Stroke `json:"rays"`
	// Axes is set for a radar's map, whose Width and Height give only its shape.
	Axes *radarAxes `json:"axes"`
}

type boxInView struct {
	ID      string          `json:"id"`
	Strokes []sketch.Stroke `json:"strokes"`
}

func (c *catalog) pictures(sample *dataset.Sample, raysM [][][]schema.Vec3, r *reply) []picture {
	pictures := []picture{}
	for i, sensor := range sketch.CamerasInTurn(dataset.SensorsOf(c.Sensors, sample.Group)) {
		reading := sample.Readings[sensor.Name]
		p := picture{Name: sensor.Name, Width: sensor.Camera.Width, Height: sensor.Camera.Height,
			Boxes: []boxInView{}, Rays: [][]sketch.Stroke{}}
		if len(reading.Image) > 0 {
			p.Part = r.attach("camera"+strconv.Itoa(i), reading.Image)
		}
		if calibrated := sensor.Camera.FieldOfViewRad > 0; calibrated {
			p.Boxes = each(reading.Boxes, func(b schema.Box) boxInView {
				return boxInView{b.ID, sketch.BoxStrokes(sensor, b)}
			})
			if pose, found := sketch.SensorPose(c.Stations, sample, sensor); found {
				lens := sketch.Lens{Frame: pose.Frame(), Camera: *sensor.Camera}
				p.Rays = each(raysM, func(linesM [][]schema.Vec3) []sketch.Stroke { return lens.Strokes(linesM...) })
			}
		}
		pictures = append(pictures, p)
	}
	return pictures
}

// cloud describes a part of int16 x, y and z: each return's offset from OriginM along the world's axes, in StepM.
type cloud struct {
	Name    string  `json:"name"`
	Part    string  `json:"part"`
	OriginM point   `json:"originM"`
	StepM   float64 `json:"stepM"`
	// PointM is how large to draw a point, or 0 for one pixel.
	PointM float64 `json:"pointM"`
	// Placed is false if the carrier's pose is unknown. The cloud is then in the scanner's own frame.
	Placed bool `json:"placed"`
	// IntensityPart names a byte for each return, and is empty for a LIDAR without intensity.
	IntensityPart string `json:"intensityPart"`
}

// clouds places the returns by the stored calibration, so a wrong mounting shows as points beside the walls. A coarse
// cloud, for playing, has fewer azimuths.
func (c *catalog) clouds(sample *dataset.Sample, coarse bool, r *reply) ([]cloud, error) {
	const coarseAzimuths = 400
	clouds := []cloud{}
	for i, sensor := range dataset.SensorsOf(c.Sensors, sample.Group) {
		sweep := sample.Readings[sensor.Name].Sweep
		if sensor.Lidar == nil || len(sweep) == 0 {
			continue
		}
		rangesM, err := blob.DecodeSweep(*sensor.Lidar, sweep)
		if err != nil {
			return nil, err
		}
		var ofRays, intensities []uint8
		if sensor.Lidar.Intensity {
			ofRays, err = blob.DecodeIntensities(*sensor.Lidar, sample.Readings[sensor.Name].Intensities)
			if err != nil {
				return nil, err
			}
		}
		pose, placed := sketch.SensorPose(c.Stations, sample, sensor)
		frame, stepM := pose.Frame(), max(0.01, sensor.Lidar.RangeM/30000)
		stride, lasers := 1, len(sensor.Lidar.ElevationsRad)
		if coarse {
			stride = max(1, sensor.Lidar.AzimuthSteps/coarseAzimuths)
		}
		offsets, directions := make([]int16, 0, 3*len(rangesM)/stride), c.directions[sensor.Name]()
		for first := 0; first < len(rangesM); first += stride * lasers {
			for laser, rangeM := range rangesM[first : first+lasers] {
				if rangeM > 0 {
					offsets = appendRounded(offsets, frame.WorldDirection(directions[first+laser]).Scale(float64(rangeM)/stepM))
					if ofRays != nil {
						intensities = append(intensities, ofRays[first+laser])
					}
				}
			}
		}
		part := r.attach("lidar"+strconv.Itoa(i), offsets)
		found := cloud{Name: sensor.Name, Part: part, OriginM: pose.PositionM.Array(), StepM: stepM, Placed: placed}
		if ofRays != nil {
			found.IntensityPart = r.attach("intensity"+strconv.Itoa(i), intensities)
		}
		clouds = append(clouds, found)
	}
	if grid := sample.Arrays[dataset.GridColumn]; len(grid) > 0 {
		clouds = append(clouds, voxelCloud(grid, r))
	}
	return clouds, nil
}

func appendRounded(to []int16, v schema.Vec3) []int16 {
	return append(to, int16(math.Round(v.X)), int16(math.Round(v.Y)), int16(math.Round(v.Z)))
}
