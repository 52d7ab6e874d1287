package observe

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"beamloom/internal/learn"
	"beamloom/internal/learn/lidarmap"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
	"beamloom/workers/labelled"
)

// cloudReader gives a link the points of one LIDAR, the receiver's or its station's: those that Klautau et al. 2019 keep, or for a
// model that maps, all over the lowest vehicle. It is not safe for concurrent use.
type cloudReader struct {
	lidar          *schema.Sensor
	manifest       *dataset.Manifest
	scanner        *blob.Scanner
	decoder        *blob.SweepDecoder
	noisy          bool
	reachM, floorM float32
	// rises has the upward part of each ray's direction, which is fixed since vehicles stand level.
	rises []float32
}

func newCloudReader(c *labelled.Corpus, name, station string, needs learn.Inputs) (_ *cloudReader, err error) {
	r := &cloudReader{
		lidar: labelled.LinkLidar(c.Dataset.Sensors, station), manifest: &c.Dataset.Manifest, noisy: needs.Noisy, reachM: learn.CloudReachM,
	}
	noise := blob.NoNoise
	switch {
	case needs.Noisy: // which may lift any return off the ground
		noise, r.floorM = blob.KlautauNoise, -math.MaxFloat32
	case needs.Lidar == learn.NearPoints:
		r.floorM = learn.CloudFloorM / 2
	case len(c.Scenario.Vehicles) == 0 || c.Labels.From != "":
		return nil, schema.BadInput(
			"%s needs the scenario's kinds of vehicle and labels from paths, which an import lacks", name)
	default:
		r.reachM, r.floorM = math.MaxFloat32, float32(lidarmap.FloorM(c.VehicleSizesM()))
	}
	mounting := r.lidar.Mounting.Frame()
	for _, direction := range r.lidar.Lidar.Directions() {
		r.rises = append(r.rises, float32(mounting.WorldDirection(direction).Z))
	}
	r.decoder = blob.NewSweepDecoder(*r.lidar.Lidar)
	r.scanner, err = blob.NewScanner(*r.lidar.Lidar, noise, 0)
	return r, err
}

// positionErrorM is that of the noisy condition. It is the same draw for every model and station.
func (r *cloudReader) positionErrorM(sample *dataset.Sample) schema.Vec3 {
	if !r.noisy {
		return schema.Vec3{}
	}
	random := schema.Random(0, "noisy position of "+sample.Receiver, sample.Episode, sample.Snapshot)
	errors := schema.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64())
	return errors.Scale(learn.NoisyPositionErrorM / math.Sqrt(3))
}

func (r *cloudReader) observe(site *learn.Site, o *learn.Observation, sample *dataset.Sample, errorM schema.Vec3) error {
	rangesM, err := r.decoder.Decode(sample.Readings[r.lidar.Name].Sweep)
	if err != nil {
		return fmt.Errorf("episode %d, snapshot %d: %w", sample.Episode, sample.Snapshot, err)
	}
	receiver, carrier := sample.Vehicle(sample.Receiver), crc32.ChecksumIEEE([]byte(sample.Receiver))
	if r.lidar.Station != "" {
		o.CloudM = r.scanner.AppendPoints(o.CloudM[:0], rangesM, sample.Episode, sample.Snapshot)
		site.PlaceStationsCloud(o, receiver, r.lidar, labelled.OnStation(r.manifest, r.lidar), errorM)
		o.CloudM = slices.DeleteFunc(o.CloudM, func(pointM schema.Vec3) bool {
			return pointM.Z < o.GroundM+float64(r.floorM) || pointM.Sub(o.Sweep().Own.CenterM).Length() > float64(r.reachM)
		})
		return nil
	}
	leastRiseM := r.floorM - float32(receiver.SizeM.Z+receiver.MountM.Z+r.lidar.Mounting.PositionM.Z)
	for ray, rangeM := range rangesM {
		if rangeM > r.reachM || rangeM*r.rises[ray] < leastRiseM {
			rangesM[ray] = 0
		}
	}
	o.CloudM = r.scanner.AppendPoints(o.CloudM[:0], rangesM, sample.Episode, sample.Snapshot, int(carrier>>1))
	site.PlaceCloud(o, receiver, r.lidar, errorM)
	return nil
}
