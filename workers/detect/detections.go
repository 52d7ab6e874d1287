package detect

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path"
	"sync/atomic"

	"github.com/klauspost/compress/snappy"

	"beamloom/internal/files"
	"beamloom/internal/learn/detect"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Detection is a vehicle in one camera's picture. Unlike an import's, its box has a type.
type Detection struct {
	dataset.Detection
	// Duplicate says that another detection of the row is the same vehicle, seen better.
	Duplicate bool
}

// Plain returns a row as dataset.Sample.SetDetections takes it: with the duplicates for painting each picture, or
// without them for each vehicle once.
func Plain(row []Detection, withDuplicates bool) []dataset.Detection {
	plain := make([]dataset.Detection, 0, len(row))
	for _, d := range row {
		if withDuplicates || !d.Duplicate {
			plain = append(plain, d.Detection)
		}
	}
	return plain
}

// Shard returns the detections of each row of a shard, the surest first. The first call for a shard works them out and
// caches them in the dataset.
func (d *Detector) Shard(ctx context.Context, shard dataset.Shard) ([][]Detection, error) {
	found, err := d.found(ctx, shard)
	rows := make([][]Detection, len(found))
	for i, row := range found {
		rows[i] = make([]Detection, len(row))
		for j, f := range row {
			rows[i][j] = Detection{dataset.Detection{Sensor: d.places[f.Camera], Kind: float64(f.Kind), Box: f.Box}, f.Duplicate}
		}
	}
	return rows, err
}

// DetectAll fills the cache for every shard, on all cores. Progress counts shards.
func (d *Detector) DetectAll(ctx context.Context, progress schema.Progress) error {
	shards, err := d.data.Whole()
	if err != nil {
		return err
	}
	var missing []dataset.Shard
	for _, shard := range shards {
		name, _, err := d.cacheFile(shard)
		if err != nil {
			return err
		}
		if _, err := os.Stat(d.data.Path(name)); err != nil {
			missing = append(missing, shard)
		}
	}
	var done atomic.Int64
	progress.Report(int(done.Add(int64(len(shards)-len(missing)))), len(shards))
	return inParallel(ctx, len(missing), func(ctx context.Context, i int) error {
		_, err := d.found(ctx, missing[i])
		if err == nil {
			progress.Report(int(done.Add(1)), len(shards))
		}
		return err
	})
}

func (d *Detector) cacheFolder() string { return path.Join(d.own(folder), "detections", d.Fingerprint) }

// forgetOthers clears the caches of earlier detectors. What cannot be removed only takes room.
func (d *Detector) forgetOthers() {
	all := path.Dir(d.cacheFolder())
	entries, _ := os.ReadDir(d.data.Path(all))
	for _, entry := range entries {
		if entry.Name() != d.Fingerprint {
			_ = os.RemoveAll(d.data.Path(path.Join(all, entry.Name())))
		}
	}
}

func (d *Detector) cacheFile(shard dataset.Shard) (name string, rows int, err error) {
	summary, err := d.data.Summarize(shard)
	return fmt.Sprintf("%s/%08d.%.16s.gob.sz", d.cacheFolder(), shard.First, summary.SHA256), summary.Rows, err
}

func (d *Detector) found(ctx context.Context, shard dataset.Shard) (found [][]detect.Found, err error) {
	name, rows, err := d.cacheFile(shard)
	if err != nil {
		return nil, err
	}
	if held, is := d.unsaved.Load(name); is {
		return held.([][]detect.Found), nil
	}
	// The stream's checksums tell a damaged file, which is then made again.
	if file, err := os.ReadFile(d.data.Path(name)); err == nil {
		if gob.NewDecoder(snappy.NewReader(bytes.NewReader(file))).Decode(&found) == nil && len(found) == rows {
			return found, nil
		}
	}
	err = d.borrow(func(networks *detect.Detector) (err error) {
		found, err = d.look(ctx, networks, shard)
		return err
	})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	packer := snappy.NewBufferedWriter(&file)
	if err := errors.Join(gob.NewEncoder(packer).Encode(found), packer.Close()); err != nil {
		return nil, err
	}
	// Somebody else's dataset can be looked at without being written to.
	err = d.data.WriteFile(name, file.Bytes())
	if files.IsReadOnly(err) {
		d.unsaved.Store(name, found)
		return found, nil
	}
	return found, err
}

// look reads nothing of a shard but its keys and pictures.
func (d *Detector) look(ctx context.Context, networks *detect.Detector, shard dataset.Shard) ([][]detect.Found, error) {
	const sightsAtOnce = 8
	var photos []detect.Photo
	var bySight [][]detect.Found
	var sightOfRow, photosOfSight []int
	flush := func() error {
		found, err := networks.Detect(photos)
		if err != nil {
			return err
		}
		for _, count := range photosOfSight[len(bySight):] {
			bySight, found = append(bySight, detect.Merge(d.cameras, found[:count])), found[count:]
		}
		photos = photos[:0]
		return nil
	}
	numbers := map[dataset.Key]int{}
	err := d.eachSample(ctx, shard, d.columns("camera_"), func(sample dataset.Sample) error {
		number, seen := numbers[d.sight(&sample)]
		var cameras []int
		if !seen {
			number, cameras = len(numbers), d.camerasOf(&sample)
			numbers[d.sight(&sample)], photosOfSight = number, append(photosOfSight, len(cameras))
		}
		sightOfRow = append(sightOfRow, number)
		for _, camera := range cameras {
			photo, err := d.photoOf(&sample, camera)
			if err != nil {
				return err
			}
			photos = append(photos, photo)
		}
		if len(photos) < sightsAtOnce*len(d.cameras) {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return nil, err
	}
	rows := make([][]detect.Found, len(sightOfRow))
	for i, number := range sightOfRow {
		rows[i] = bySight[number]
	}
	return rows, nil
}
