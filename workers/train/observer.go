package train

import (
	"cmp"
	"errors"

	"beamloom/internal/learn"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/detect"
)

// observer tells a model what it may know of a link. It is not safe for concurrent use.
type observer struct {
	// about is the model's description, with the boxes that it gets on this dataset.
	about       learn.Description
	columns     []string
	sensors     []schema.Sensor
	cameras     []string
	antenna     schema.Pose // on the roof
	known       []schema.Vehicle
	observation learn.Observation
	// detectorID tells one trained detector from another, for a model that takes its boxes.
	detectorID string
	// gridder is set for a model that takes the grid, cloud for one that takes the LIDAR's points, and pictures for
	// one with a view.
	gridder  *Gridder
	cloud    *cloudReader
	pictures *pictureReader
	// detections is set for a model that takes the boxes of our own detector.
	detections *detectionReader
	// err is the first sweep, picture or detection that could not be read.
	err error
}

func (c *Corpus) newObserver(name string, method learn.Method) (*observer, error) {
	return c.observerWith(c.Detector, name, method)
}

// observerWith opens the detector only if the model needs it, and once all else that it needs is there.
func (c *Corpus) observerWith(
	openDetector func() (*detect.Detector, error), name string, method learn.Method,
) (*observer, error) {
	needs, imported := method.Describe(), c.importsBoxes()
	if imported && needs.Boxes != learn.NoBoxes {
		needs.Boxes = learn.DetectedBoxes
	}
	o := &observer{
		about: needs, sensors: c.Dataset.Sensors, cameras: receiverCameras(c.Dataset.Sensors),
		antenna: c.Scenario.Receivers.Pose(),
	}
	o.observation.Fail = func(err error) { o.err = cmp.Or(o.err, err) }
	if needs.View != learn.NoView {
		o.pictures = &pictureReader{needs.View, c.Dataset.Sensors, needs.Boxes == learn.VisibleBoxes}
	}
	if needs.Boxes == learn.DetectedBoxes {
		o.columns = []string{"rx_yaw_rad"}
		if imported {
			o.columns, needs.Boxes = append(o.columns, dataset.DetectionsColumn), learn.NoBoxes
		}
	}
	if needs.Grid {
		gridder, err := c.NewGridder(name)
		if err != nil {
			return nil, err
		}
		o.gridder, o.columns, needs.Grid = gridder, append(o.columns, gridder.Columns...), false
	}
	columns, err := inputColumns(name, needs, c.Dataset.Sensors, c.Scenario.StationNames())
	if err != nil {
		return nil, err
	}
	if needs.Cloud {
		if o.cloud, err = c.newCloudReader(name, needs); err != nil {
			return nil, err
		}
	}
	o.columns = append(o.columns, columns...)
	if err := c.Dataset.Need(name, o.columns...); err != nil || needs.Boxes != learn.DetectedBoxes {
		return o, err
	}
	detector, err := openDetector()
	if err != nil {
		return nil, err
	}
	o.detections, o.detectorID = &detectionReader{corpus: c, detector: detector}, detector.Fingerprint
	return o, nil
}

// detected returns the boxes found in a link's pictures, if the model takes such. A vehicle that two cameras see is
// there twice only withDuplicates, or if an import has it twice.
func (o *observer) detected(sample *dataset.Sample, withDuplicates bool) []dataset.Detection {
	switch {
	case o.about.Boxes != learn.DetectedBoxes || o.err != nil:
		return nil
	case o.detections == nil:
		return sample.Detections()
	}
	var found []detect.Detection
	found, o.err = o.detections.read(sample.Key)
	return detect.Plain(found, withDuplicates)
}

// positionErrorM is a normal error of this deviation in each horizontal axis. It is the same draw for every model
// and station.
func positionErrorM(sample *dataset.Sample, deviationM float64) schema.Vec3 {
	if deviationM == 0 {
		return schema.Vec3{}
	}
	random := schema.Random(0, "position error of "+sample.Receiver, sample.Episode, sample.Snapshot)
	return schema.V(random.NormFloat64(), random.NormFloat64(), 0).Scale(deviationM)
}

// appendOthers adds the other vehicles that the model is told about, in the world's frame.
func (o *observer) appendOthers(vehicles []schema.Vehicle, sample *dataset.Sample) []schema.Vehicle {
	if o.about.Boxes == learn.DetectedBoxes {
		return AppendDetected(vehicles, o.detected(sample, false), o.sensors, o.antenna, sample)
	}
	for i := range sample.Vehicles {
		if id := sample.Vehicles[i].ID; id != sample.Receiver && o.knows(sample, id) {
			vehicles = append(vehicles, sample.Vehicles[i])
		}
	}
	return vehicles
}

// observe's result is valid until the next call. The position is off by positionErrorM with this deviation.
func (o *observer) observe(site *learn.Site, sample *dataset.Sample, errorM float64) *learn.Observation {
	o.known = o.appendOthers(o.known[:0], sample)
	if o.gridder != nil && o.err == nil {
		o.observation.Grid, o.err = o.gridder.Grid(sample)
	}
	if o.pictures != nil && o.err == nil {
		found := o.detected(sample, true)
		o.err = errors.Join(o.err, o.pictures.observe(&o.observation, sample, found))
	}
	offsetM := positionErrorM(sample, errorM)
	if o.cloud != nil && o.err == nil {
		offsetM = offsetM.Add(o.cloud.positionErrorM(sample))
		o.err = o.cloud.observe(site, &o.observation, sample, offsetM)
	}
	site.Observe(&o.observation, sample.RxPositionM, o.known, offsetM)
	return &o.observation
}

func (o *observer) knows(sample *dataset.Sample, id string) bool {
	if o.about.Boxes != learn.VisibleBoxes {
		return o.about.Boxes == learn.AllBoxes
	}
	for _, camera := range o.cameras {
		boxes := sample.Readings[camera].Boxes
		for i := range boxes {
			if boxes[i].ID == id {
				return true
			}
		}
	}
	return false
}
