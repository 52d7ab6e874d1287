package observe

import (
	"context"
	"errors"
	"io/fs"
	"iter"

	"beamloom/internal/learn"
	"beamloom/internal/learn/lidarmap"
	"beamloom/internal/learn/twin"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// NewTwin takes the scene of the dataset that the model was made on for its map. The carrier and the time between
// snapshots are those of the observed links, since a receiver knows its own radio and clock.
func NewTwin(mapped, observed *labelled.Corpus, model string, method learn.Method) (*twin.Twin, error) {
	tracing, isTwin := method.(interface{ Tracing() twin.Options })
	if !isTwin {
		return nil, schema.BadInput("%s is no model of a link's beams", model)
	}
	if err := observed.Dataset.Need(model, "paths"); err != nil {
		return nil, err
	}
	scene, err := labelled.LoadScene(mapped.Dataset)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.BadInput("%s needs a map, and %s has no scene", model, mapped.Dataset.Dir)
	} else if err != nil {
		return nil, err
	}
	known := twin.Map{
		Scene: scene, Radio: observed.Scenario.Radio.Settings(), Recipe: &observed.Labels.Recipe,
		IntervalS: observed.Dataset.IntervalS, Shaped: observed.Scenario.Radio.Bodies != scenarios.BoxBodies,
	}
	if hasLandmarks(observed.Dataset.Sensors) && tracing.Tracing().LandmarkEpisodes > 0 {
		known.Gnss, known.LandmarkPictures = labelled.ReceiverGnss(observed.Dataset.Sensors).Gnss, landmarkPictures(mapped, tracing.Tracing().LandmarkEpisodes)
	}
	return twin.New(known, tracing.Tracing())
}

// hasLandmarks reports whether a receiver has a position to correct, and pictures to do it with.
func hasLandmarks(sensors []schema.Sensor) bool {
	return labelled.ReceiverGnss(sensors) != nil && len(labelled.ReceiverCameras(sensors)) > 0
}

// landmarkPictures yields the receivers' pictures in the first training episodes, with their true poses.
func landmarkPictures(c *labelled.Corpus, episodes int) iter.Seq2[twin.Picture, error] {
	return func(yield func(twin.Picture, error) bool) {
		seen := map[int]bool{}
		// This takes seconds, and is done once for all who wait for it.
		for link, err := range c.Links(context.Background(), dataset.Train, posedPictureColumns(c.Dataset.Sensors)...) {
			if err != nil {
				yield(twin.Picture{}, err)
				return
			}
			seen[link.Episode] = true
			if len(seen) > episodes {
				return
			}
			for _, picture := range posedPictures(c, link.Sample) {
				if !yield(picture, nil) {
					return
				}
			}
		}
	}
}

func posedPictureColumns(sensors []schema.Sensor) []string {
	columns := []string{"rx_position_m", "rx_yaw_rad"}
	for _, camera := range labelled.ReceiverCameras(sensors) {
		columns = append(columns, "camera_"+sensors[camera].Name)
	}
	return columns
}

func posedPictures(c *labelled.Corpus, sample *dataset.Sample) (pictures []twin.Picture) {
	roof := labelled.RoofOf(sample, c.Scenario.Receivers.Pose())
	for _, camera := range labelled.ReceiverCameras(c.Dataset.Sensors) {
		sensor := &c.Dataset.Sensors[camera]
		pictures = append(pictures, twin.Picture{Camera: *sensor.Camera, Pose: roof.Mount(sensor.Mounting), Image: sample.Readings[sensor.Name].Image})
	}
	return pictures
}

// Sight is Observe for a twin. It keeps of each vehicle only its box and type, and leaves out the true velocities.
func (o *Observer) Sight(sample *dataset.Sample, errorM float64) twin.Sight {
	sample = o.believed(sample)
	offsetM, scenario := positionErrorM(sample, errorM), o.radios
	box := func(v schema.Vehicle) schema.Vehicle {
		known := schema.Vehicle{Type: v.Type, CenterM: v.CenterM.Add(offsetM), SizeM: v.SizeM, YawRad: v.YawRad, MountM: v.MountM}
		known.Class = schema.ClassOfType(v.Type)
		if kind, listed := scenario.Vehicles[v.Type]; listed {
			known.Class = schema.ClassNamed(kind.Class)
		}
		return known
	}
	station, receiver := scenario.Stations[sample.Station], scenario.Receivers
	s := twin.Sight{Key: sample.Key, Own: box(sample.Vehicle(sample.Receiver)), Others: o.appendOthers(nil, sample)}
	s.Tx = schema.Antenna{Pose: station.Pose(), Element: station.Element()}
	s.Tx.Pose.PositionM = sample.TxPositionM
	s.Rx = schema.Antenna{Pose: s.Own.Roof().Mount(receiver.Pose()), Element: receiver.Element()}
	if hasLandmarks(o.corpus.Dataset.Sensors) {
		s.Pictures = posedPictures(o.corpus, sample)
		for i := range s.Pictures {
			s.Pictures[i].Pose.PositionM = s.Pictures[i].Pose.PositionM.Add(offsetM)
		}
	}
	for i, other := range s.Others {
		s.Others[i] = box(other)
		if o.Inputs.StationsBoxes {
			s.Others[i].CenterM = other.CenterM
		}
	}
	return s
}

// AddRadio tells a site with a map about both radios of the observed links.
func (o *Observer) AddRadio(site *learn.Site) {
	if site.Street == nil {
		return
	}
	station, receiver := o.radios.Stations[site.Station], o.radios.Receivers
	pose := schema.Pose{YawRad: station.Pose().YawRad - site.YawRad, TiltRad: station.Pose().TiltRad}
	settings := o.radios.Radio.Settings()
	site.Radio = &lidarmap.Radio{
		Station:     schema.Antenna{Name: site.Station, Pose: pose, Element: station.Element()},
		Receiver:    schema.Antenna{Pose: receiver.Pose(), Element: receiver.Element()},
		FrequencyHz: settings.FrequencyHz, Air: settings.Air, Recipe: &o.corpus.Labels.Recipe,
	}
}
