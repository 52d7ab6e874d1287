package detect

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/snappy"

	"beamloom/internal/learn/detect"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
)

// photoOf decodes one camera's picture in a sample.
func (r *rig) photoOf(sample *dataset.Sample, camera int) (detect.Photo, error) {
	sensor := r.cameras[camera]
	width, height, rgb, err := blob.DecodePicture(sample.Readings[sensor.Name].Image)
	if err == nil && (width != sensor.Camera.Width || height != sensor.Camera.Height) {
		err = fmt.Errorf("the picture is %d x %d, and the camera %d x %d",
			width, height, sensor.Camera.Width, sensor.Camera.Height)
	}
	if err != nil {
		return detect.Photo{}, fmt.Errorf("episode %d, snapshot %d, camera %s: %w",
			sample.Episode, sample.Snapshot, sensor.Name, err)
	}
	return detect.Photo{Camera: camera, RGB: detect.Shrink(sensor, rgb)}, nil
}

// spool keeps pictures in a temporary file, in a form that unpacks several times faster than PNG. It is safe for
// concurrent use.
type spool struct {
	file  *os.File
	bytes atomic.Int64
}

// newSpool takes the dataset's disk, since the system's temporary folder is often in memory.
func newSpool(dir string) (*spool, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, ".pictures")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // so that a killed run leaves nothing; Windows refuses, and close removes it there
	return &spool{file: file}, nil
}

func (s *spool) close() {
	s.file.Close()
	os.Remove(s.file.Name())
}

// entry is a picture in a spool.
type entry struct {
	camera, bytes int
	offset        int64
	boxes         []schema.Box
}

func (s *spool) add(photo detect.Photo) (entry, error) {
	packed := snappy.Encode(nil, photo.RGB)
	e := entry{photo.Camera, len(packed), s.bytes.Add(int64(len(packed))) - int64(len(packed)), photo.Boxes}
	_, err := s.file.WriteAt(packed, e.offset)
	return e, err
}

// album is a detect.Album in a spool.
type album struct {
	spool   *spool
	entries []entry
}

func (a *album) Len() int { return len(a.entries) }

func (a *album) Read(index int, photo *detect.Photo) (err error) {
	e := &a.entries[index]
	packed := make([]byte, e.bytes)
	if _, err := a.spool.file.ReadAt(packed, e.offset); err != nil {
		return err
	}
	photo.Camera, photo.Boxes = e.camera, append(photo.Boxes[:0], e.boxes...)
	photo.RGB, err = snappy.Decode(photo.RGB[:cap(photo.RGB)], packed)
	return err
}
