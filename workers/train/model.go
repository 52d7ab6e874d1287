package train

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"beamloom/internal/learn"
	"beamloom/internal/learn/twin"
	"beamloom/schema"
	"beamloom/workers/detect"
)

// ErrStale is in the error for a model that learnt from other labels or detections than the dataset has now.
var ErrStale = errors.New("stale")

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

func checkName(name string) error {
	if !validName.MatchString(name) {
		return schema.BadInput("%q cannot name a model: use up to 64 small letters, digits, - and _", name)
	}
	return nil
}

// Trained lists the names of the stored models, stale ones included.
func (c *Corpus) Trained() ([]string, error) {
	entries, err := os.ReadDir(c.onDisk(c.modelsFolder()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if name, isModel := strings.CutSuffix(entry.Name(), modelSuffix); isModel && validName.MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// PairModels is Trained without the models that are known to pick no beam pairs.
func (c *Corpus) PairModels() ([]string, error) {
	names, err := c.Trained()
	return slices.DeleteFunc(names, func(name string) bool {
		stored, err := learn.Load(c.onDisk(c.modelFile(name)))
		if err != nil {
			return false // Load says why, once it is chosen
		}
		method, err := learn.NewMethod(stored.Model, nil)
		return err == nil && !method.Describe().PicksPairs()
	}), err
}

// Model is a stored model, ready to rank beam pairs. It is not safe for concurrent use.
type Model struct {
	Name   string
	Stored *learn.Stored
	// About has the boxes that the model gets on the dataset whose links it ranks.
	About learn.Description

	method     learn.Method
	corpus     *Corpus
	watcher    *observer
	predictors []*learn.Predictor // one for each of Stored.Fits
	twin       *twin.Twin
}

// Load opens a stored model, and refuses a stale one.
func (c *Corpus) Load(name string) (*Model, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	if name == DetectorName {
		return nil, schema.BadInput("the detector picks no beam pairs; 'beamloom evaluate' scores it")
	}
	stored, err := learn.Load(c.onDisk(c.modelFile(name)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.BadInput("%s has no trained model %s for the labels %s; 'beamloom train' fits one of %s",
			c.Dataset.Dir, name, c.Labels.Name, strings.Join(learn.Names(), ", "))
	}
	if err != nil {
		return nil, err
	}
	if stored.Fingerprint != c.Labels.Fingerprint {
		return nil, schema.BadInput("the model %s is %w: it learnt from labels that have changed since (fingerprint "+
			"%.8s, now %.8s); train it again, or delete %s",
			name, ErrStale, stored.Fingerprint, c.Labels.Fingerprint, c.onDisk(c.modelFile(name)))
	}
	m := &Model{Name: name, Stored: stored}
	if m.method, err = stored.Method(); err != nil {
		return nil, err
	}
	switch err := m.watch(c, c.Detector, name); {
	case errors.Is(err, detect.ErrUntrained), err == nil && stored.Detector != m.watcher.detectorID:
		return nil, schema.BadInput("the model %s is %w: it learnt from the boxes of a detector that the dataset no "+
			"longer has; train it again, or delete %s", name, ErrStale, c.onDisk(c.modelFile(name)))
	case err != nil:
		return nil, err
	}
	design, hasNetworks := m.method.(learn.Design)
	if !hasNetworks {
		m.twin, err = c.newTwin(name, m.method)
		return m, err
	}
	for _, fit := range stored.Fits {
		c.addRadio(&fit.Site)
		predictor, err := learn.NewPredictor(design, fit)
		if err != nil {
			return nil, schema.BadInput("the model %s does not fit this Beamloom's %s: %w", name, stored.Model, err)
		}
		m.predictors = append(m.predictors, predictor)
	}
	return m, nil
}

// Columns lists the sample columns that Rank reads.
func (m *Model) Columns() []string { return m.watcher.columns }

// UsesGroundTruth reports whether the model is told the true boxes of other vehicles, or the true state of
// the line of sight.
func (m *Model) UsesGroundTruth() bool {
	return m.About.Boxes == learn.VisibleBoxes || m.About.Boxes == learn.AllBoxes || m.About.ByState
}

// MoveTo makes the model rank the links of another dataset, with the map and the detector that it had. The caller
// checks that its stations and beams are the same.
func (m *Model) MoveTo(other *Corpus) (err error) {
	cameras := receiverCameras(other.Dataset.Sensors)
	if m.About.View == learn.ReceiverView && !slices.Equal(cameras, m.watcher.cameras) {
		return schema.BadInput("%s learnt from the cameras %v, and %s has %v",
			m.Name, m.watcher.cameras, other.Dataset.Dir, cameras)
	}
	return m.watch(other, func() (*detect.Detector, error) {
		own, err := m.corpus.Detector()
		if err != nil {
			return nil, err
		}
		return own.On(other.Dataset)
	}, m.Name+", on "+other.Dataset.Dir+",")
}

func (m *Model) watch(c *Corpus, openDetector func() (*detect.Detector, error), name string) (err error) {
	if m.watcher, err = c.observerWith(openDetector, name, m.method); err == nil {
		m.corpus, m.About = c, m.watcher.about
	}
	return err
}
