// Package detect gives a dataset a detector of vehicles: it simulates episodes for it, fits and stores it, runs it over
// the dataset's pictures, and scores it. None of this depends on labels.
package detect

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"beamloom/internal/learn/detect"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// The types that callers need of the detector itself.
type (
	Options = detect.Options
	Scores  = detect.Scores
)

// No label set, after which the other folders in models are named, can start with "_".
const (
	folder         = "models/_detector"
	modelFile      = folder + "/detector.zip"
	checkpointFile = folder + "/checkpoint.zip"
)

// ErrUntrained is in the error for a dataset that has no detector.
var ErrUntrained = errors.New("no trained detector")

// Detector is a stored detector and the dataset that it looks at. It is safe for concurrent use.
type Detector struct {
	Model *detect.Model
	// Fingerprint changes whenever the detections may.
	Fingerprint string

	rig
	mutex sync.Mutex
	idle  []*detect.Detector
	// unsaved has the detections that could not be cached in the dataset, by the name of their file.
	unsaved sync.Map
}

// rig is the cameras of a dataset's receivers, or if they have none, of its stations.
type rig struct {
	data    *dataset.Dataset
	cameras []schema.Sensor
	places  []int // of each camera in Manifest.Sensors
}

func newRig(data *dataset.Dataset) (rig, error) {
	r := rig{data: data, places: labelled.BoxCameras(data.Sensors)}
	for _, i := range r.places {
		r.cameras = append(r.cameras, data.Sensors[i])
	}
	if len(r.cameras) == 0 {
		return r, schema.BadInput("the detector needs a camera on the receiver or on a station, and %s has none", data.Dir)
	}
	return r, data.Need("the detector", r.columns("camera_")...)
}

// own moves a name under folder to that of the rig's group of receivers, since each group has cameras and rows of its own.
func (r *rig) own(name string) string {
	if group := r.data.Group(); group != "" {
		return folder + "-" + group + strings.TrimPrefix(name, folder)
	}
	return name
}

// sight names one carrier's pictures at one instant, which several links share.
func (r *rig) sight(sample *dataset.Sample) dataset.Key {
	if r.cameras[0].Station != "" {
		return dataset.Key{Episode: sample.Episode, Snapshot: sample.Snapshot, Station: sample.Station}
	}
	return dataset.Key{Episode: sample.Episode, Snapshot: sample.Snapshot, Receiver: sample.Receiver}
}

// camerasOf lists those of a sample's sight. A sample without a station stands for all of them.
func (r *rig) camerasOf(sample *dataset.Sample) (cameras []int) {
	for i, camera := range r.cameras {
		if camera.Station == "" || sample.Station == "" || camera.Station == sample.Station {
			cameras = append(cameras, i)
		}
	}
	return cameras
}

func (r *rig) columns(prefix string) (columns []string) {
	for _, camera := range r.cameras {
		columns = append(columns, prefix+camera.Name)
	}
	return columns
}

// Load opens a dataset's detector.
func Load(data *dataset.Dataset) (*Detector, error) {
	r, err := newRig(data)
	if err != nil {
		return nil, err
	}
	path := r.data.Path(r.own(modelFile))
	file, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.BadInput("%s has %w; 'beamloom train --model %s' fits one", data.Dir, ErrUntrained, detect.Name)
	} else if err != nil {
		return nil, err
	}
	d := &Detector{rig: r, Fingerprint: fmt.Sprintf("%.8x", sha256.Sum256(file))}
	d.Model, err = detect.Decode(file)
	if err == nil {
		err = d.borrow(func(*detect.Detector) error { return nil })
	}
	if err != nil {
		return nil, schema.BadInput("cannot read the detector %s: %w", path, err)
	}
	if d.Model.Identity != data.Identity {
		return nil, schema.BadInput("the detector %s was trained for another dataset", path)
	}
	return d, nil
}

// On returns the same detector looking at another dataset, which must have the same cameras.
func (d *Detector) On(other *dataset.Dataset) (*Detector, error) {
	r, err := newRig(other)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(d.cameras, r.cameras, func(a, b schema.Sensor) bool {
		return a.Name == b.Name && a.Mounting == b.Mounting && a.Camera.FieldOfViewRad == b.Camera.FieldOfViewRad &&
			a.Camera.Width == b.Camera.Width && a.Camera.Height == b.Camera.Height
	}) {
		return nil, schema.BadInput("the detector of %s cannot look at %s, whose cameras differ in name, "+
			"size, field of view or mounting", d.data.Dir, other.Dir)
	}
	return &Detector{Model: d.Model, Fingerprint: d.Fingerprint, rig: r}, nil
}

// borrow lends networks that nobody else is running.
func (d *Detector) borrow(use func(*detect.Detector) error) (err error) {
	var networks *detect.Detector
	d.mutex.Lock()
	if last := len(d.idle) - 1; last >= 0 {
		networks, d.idle = d.idle[last], d.idle[:last]
	}
	d.mutex.Unlock()
	if networks == nil {
		networks, err = detect.New(d.Model, d.cameras)
		if err != nil {
			return err
		}
	}
	err = use(networks)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.idle = append(d.idle, networks)
	return err
}
