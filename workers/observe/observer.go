// Package observe turns a stored link into what a model may know of it, and keeps the rest of the truth back.
package observe

import (
	"cmp"
	"errors"
	"slices"

	"beamloom/internal/learn"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/detect"
	"beamloom/workers/labelled"
)

// Observer tells a model what it may know of a link. It is not safe for concurrent use.
type Observer struct {
	// Inputs are the model's, with the boxes that it gets on this dataset.
	Inputs learn.Inputs
	// Columns are the sample columns that are read.
	Columns []string
	// DetectorID tells one trained detector from another, for a model that takes its boxes.
	DetectorID string

	corpus *labelled.Corpus
	model  string
	// radios is the scenario with its antennas' pattern files read, for a model that traces.
	radios      *scenarios.Scenario
	locator     locator
	known       []schema.Vehicle
	observation learn.Observation
	// Each of these is set if the model takes that input.
	gridder    *labelled.Gridder
	clouds     map[string]*cloudReader // by station
	pictures   *pictureReader
	detections *detectionReader
	err        error
}

// OpenDetector gives the detector that looks at the observed dataset.
type OpenDetector func() (*detect.Detector, error)

// New fails, naming the model, if the dataset lacks an input. It opens the detector only if the model needs it, and
// once all else that it needs is there.
func New(c *labelled.Corpus, model string, inputs learn.Inputs, openDetector OpenDetector) (_ *Observer, err error) {
	d := c.Dataset
	// Such a dataset's boxes are an outside detector's, or missing.
	imported := d.Has(dataset.DetectionsColumn) || !d.Has("vehicles")
	if imported && inputs.Boxes != learn.NoBoxes {
		inputs.Boxes = learn.DetectedBoxes
	}
	onStations := len(labelled.ReceiverCameras(d.Sensors)) == 0 && len(labelled.BoxCameras(d.Sensors)) > 0
	inputs.StationsBoxes = inputs.Boxes != learn.NoBoxes && onStations
	inputs.StationsLidar = inputs.Lidar != "" && labelled.ReceiverLidar(d.Sensors) == nil && d.Source == ""
	inputs.Gnss = inputs.Position && labelled.ReceiverGnss(d.Sensors) != nil
	o := &Observer{Inputs: inputs, corpus: c, model: model, locator: newLocator(d)}
	o.observation.Fail = func(err error) { o.err = cmp.Or(o.err, err) }
	if inputs.Cameras != "" {
		o.pictures = &pictureReader{inputs.Cameras, d.Sensors, inputs.Boxes == learn.VisibleBoxes}
	}
	if inputs.Map || inputs.Lidar == learn.MappedPoints {
		o.radios, err = scenarios.OfDataset(d, d.Scenario, nil, nil)
		if err != nil {
			return nil, err
		}
	}
	sensed := inputs // those that must come from the dataset's own sensors
	if inputs.Boxes == learn.DetectedBoxes {
		o.Columns = []string{"rx_yaw_rad"}
		if imported {
			o.Columns, sensed.Boxes = append(o.Columns, dataset.DetectionsColumn), learn.NoBoxes
		} else if inputs.StationsBoxes {
			o.Columns = append(o.Columns, labelled.VehicleColumns...) // for withoutOwn
		}
	}
	if inputs.Lidar == learn.LidarGrid {
		o.gridder, err = c.NewGridder(model)
		if err != nil {
			return nil, err
		}
		o.Columns, sensed.Lidar = append(o.Columns, o.gridder.Columns...), ""
	}
	columns, err := Columns(model, sensed, d.Sensors, c.Scenario.StationNames())
	if err != nil {
		return nil, err
	}
	if inputs.Points() {
		o.clouds = map[string]*cloudReader{}
		for _, station := range c.Scenario.StationNames() {
			o.clouds[station], err = newCloudReader(c, model, station, inputs)
			if err != nil {
				return nil, err
			}
		}
	}
	o.Columns = slices.Concat(o.Columns, columns, o.locator.columns())
	if err := d.Need(model, o.Columns...); err != nil || sensed.Boxes != learn.DetectedBoxes {
		return o, err
	}
	detector, err := openDetector()
	if err != nil {
		return nil, err
	}
	o.detections, o.DetectorID = &detectionReader{corpus: c, detector: detector}, detector.Fingerprint
	return o, nil
}

// Clone returns an Observer for another goroutine.
func (o *Observer) Clone() (*Observer, error) {
	return New(o.corpus, o.model, o.Inputs, func() (*detect.Detector, error) { return o.detections.detector, nil })
}

// Err is for the first sweep, picture or detection that could not be read. All observations since are void.
func (o *Observer) Err() error { return o.err }

// detected returns the boxes found in a link's pictures, if the model takes such. A vehicle that two cameras see is
// there twice only withDuplicates, or if an import has it twice.
func (o *Observer) detected(sample *dataset.Sample, withDuplicates bool) []dataset.Detection {
	switch {
	case o.Inputs.Boxes != learn.DetectedBoxes || o.err != nil:
		return nil
	case o.detections == nil:
		return sample.Detections()
	}
	var found []detect.Detection
	found, o.err = o.detections.read(sample.Key)
	return detect.Plain(found, withDuplicates)
}

// appendOthers adds the other vehicles that the model is told about, in the world's frame.
func (o *Observer) appendOthers(vehicles []schema.Vehicle, sample *dataset.Sample) []schema.Vehicle {
	if d := o.corpus.Dataset; o.Inputs.Boxes == learn.DetectedBoxes && o.Inputs.StationsBoxes {
		return withoutOwn(labelled.AppendSeenByStation(vehicles, o.detected(sample, false), &d.Manifest), sample)
	} else if o.Inputs.Boxes == learn.DetectedBoxes {
		return labelled.AppendDetected(vehicles, o.detected(sample, false), d.Sensors, o.corpus.Scenario.Receivers.Pose(), sample)
	}
	for i := range sample.Vehicles {
		if id := sample.Vehicles[i].ID; id != sample.Receiver && o.knows(sample, id) {
			vehicles = append(vehicles, sample.Vehicles[i])
		}
	}
	return vehicles
}

// Observe's result is valid until the next call. The position is off by a normal error of this deviation.
func (o *Observer) Observe(site *learn.Site, sample *dataset.Sample, errorM float64) *learn.Observation {
	sample = o.believed(sample)
	o.known = o.appendOthers(o.known[:0], sample)
	if o.gridder != nil && o.err == nil {
		o.observation.Grid, o.err = o.gridder.Grid(sample)
	}
	if o.pictures != nil && o.err == nil {
		found := o.detected(sample, true)
		o.err = errors.Join(o.err, o.pictures.observe(&o.observation, sample, found))
	}
	offsetM := positionErrorM(sample, errorM)
	if cloud := o.clouds[sample.Station]; cloud != nil && o.err == nil {
		offsetM = offsetM.Add(cloud.positionErrorM(sample))
		o.err = cloud.observe(site, &o.observation, sample, offsetM)
	}
	if o.Inputs.StationsBoxes {
		site.Observe(&o.observation, sample.RxPositionM, o.known, schema.Vec3{})
		o.observation.PositionM = o.observation.PositionM.Add(offsetM)
	} else {
		site.Observe(&o.observation, sample.RxPositionM, o.known, offsetM)
	}
	return &o.observation
}

func (o *Observer) knows(sample *dataset.Sample, id string) bool {
	if o.Inputs.Boxes != learn.VisibleBoxes {
		return o.Inputs.Boxes == learn.AllBoxes
	}
	for _, camera := range o.corpus.Dataset.Sensors {
		if o.Inputs.StationsBoxes && camera.Station != sample.Station || !o.Inputs.StationsBoxes && camera.Station != "" {
			continue
		}
		boxes := sample.Readings[camera.Name].Boxes
		for i := range boxes {
			if boxes[i].ID == id {
				return true
			}
		}
	}
	return false
}
