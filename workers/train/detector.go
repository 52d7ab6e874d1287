package train

import (
	"context"
	"errors"
	"slices"

	"beamloom/internal/learn"
	"beamloom/schema/dataset"
	"beamloom/workers/detect"
)

// DetectorName is the detector's among the models.
const DetectorName = "detector"

// importsBoxes reports whether the dataset's boxes are an outside detector's, or missing.
func (c *Corpus) importsBoxes() bool {
	return c.Dataset.Has(dataset.DetectionsColumn) || !c.Dataset.Has("vehicles")
}

// Detector opens the dataset's own. Without one, the error wraps detect.ErrUntrained.
func (c *Corpus) Detector() (_ *detect.Detector, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.detector == nil {
		c.detector, err = detect.Load(c.Dataset)
	}
	return c.detector, err
}

// TrainDetector fits the detector, with settings as learn.NewMethod takes them, and runs it over the whole dataset.
func (c *Corpus) TrainDetector(ctx context.Context, settings any, jobs Jobs) (*detect.Detector, error) {
	method, err := learn.NewMethod(DetectorName, settings)
	if err != nil {
		return nil, err
	}
	progress, finish := jobs.begin("training "+DetectorName, "steps")
	detector, err := detect.Train(ctx, c.Dataset, method.(*learn.Detector).Options, progress)
	if finish(); err != nil {
		return nil, err
	}
	c.mutex.Lock()
	c.detector = detector
	c.mutex.Unlock()
	return detector, detectAll(ctx, detector, jobs)
}

func detectAll(ctx context.Context, detector *detect.Detector, jobs Jobs) error {
	progress, finish := jobs.begin("detecting vehicles", "shards")
	defer finish()
	return detector.DetectAll(ctx, progress)
}

// provideBoxes keeps a stored detector, whatever its options, and otherwise trains the scenario's.
func (c *Corpus) provideBoxes(ctx context.Context, jobs Jobs) (*detect.Detector, error) {
	detector, err := c.Detector()
	if errors.Is(err, detect.ErrUntrained) {
		return c.TrainDetector(ctx, c.Scenario.Models[DetectorName], jobs)
	} else if err != nil {
		return nil, err
	}
	return detector, detectAll(ctx, detector, jobs)
}

// detectionReader finds a link's detections, and holds one shard's at a time. It is not safe for concurrent use.
type detectionReader struct {
	corpus   *Corpus
	detector *detect.Detector
	held     map[dataset.Key][]detect.Detection
}

func (r *detectionReader) read(key dataset.Key) ([]detect.Detection, error) {
	if found, held := r.held[key]; held {
		return found, nil
	}
	shard := r.corpus.Shards[slices.IndexFunc(r.corpus.Shards, func(s dataset.Shard) bool { return key.Episode <= s.Last })]
	// One shard takes seconds at most, and those who read many look at their context between links.
	rows, err := r.detector.Shard(context.Background(), shard)
	if err != nil {
		return nil, err
	}
	samples, err := r.corpus.Dataset.ReadSamples(shard, "episode")
	r.held = map[dataset.Key][]detect.Detection{}
	for row := range samples {
		r.held[samples[row].Key] = rows[row]
	}
	return r.held[key], err
}

// HasDetector reports whether the dataset has one that opens.
func (c *Corpus) HasDetector() bool {
	_, err := c.Detector()
	return err == nil
}
