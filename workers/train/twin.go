package train

import (
	"errors"
	"io/fs"
	"runtime"

	"golang.org/x/sync/errgroup"

	"beamloom/internal/learn"
	"beamloom/internal/learn/twin"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// newTwin takes the dataset's scene for the map.
func (c *Corpus) newTwin(name string, method learn.Method) (*twin.Twin, error) {
	tracing, isTwin := method.(interface{ Tracing() twin.Options })
	if !isTwin {
		return nil, schema.BadInput("%s is no model of a link's beams", name)
	}
	if err := c.Dataset.Need(name, "paths"); err != nil {
		return nil, err
	}
	scene, err := c.Scene()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.BadInput("%s needs a map, and %s has no scene", name, c.Dataset.Dir)
	} else if err != nil {
		return nil, err
	}
	return twin.New(twin.Map{
		Scene: scene, Radio: c.Scenario.Radio.Settings(),
		Recipe: &c.Labels.Recipe, IntervalS: c.Dataset.IntervalS,
	}, tracing.Tracing())
}

// overTracks asks a twin about each track, on all cores, and returns the answers in the order of the links.
func overTracks[Answer any](
	m *Model, links []Link, errorM float64, ask func([]twin.Sight) ([]Answer, error),
) ([]Answer, error) {
	answers := make([]Answer, len(links))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, places := range Tracks(links) {
		if !m.corpus.FromStation(links[places[0]].Key) {
			continue
		}
		track := make([]twin.Sight, len(places))
		for i, place := range places {
			track[i] = m.sight(links[place].Sample, errorM)
		}
		group.Go(func() error {
			given, err := ask(track)
			for i, answer := range given {
				answers[places[i]] = answer
			}
			return err
		})
	}
	return answers, errors.Join(group.Wait(), m.watcher.err)
}

// sight keeps of each vehicle only its box, and leaves out the true velocities.
func (m *Model) sight(sample *dataset.Sample, errorM float64) twin.Sight {
	offsetM, scenario := positionErrorM(sample, errorM), m.corpus.Scenario
	box := func(v schema.Vehicle) schema.Vehicle {
		return schema.Vehicle{CenterM: v.CenterM.Add(offsetM), SizeM: v.SizeM, YawRad: v.YawRad}
	}
	station, receiver := scenario.Stations[sample.Station], scenario.Receivers
	s := twin.Sight{Key: sample.Key, Own: box(sample.Vehicle(sample.Receiver)), Others: m.watcher.appendOthers(nil, sample)}
	s.Tx = schema.Antenna{Pose: station.Pose(), Element: station.Element()}
	s.Tx.Pose.PositionM = sample.TxPositionM
	s.Rx = schema.Antenna{Pose: s.Own.Roof().Mount(receiver.Pose()), Element: receiver.Element()}
	for i, other := range s.Others {
		s.Others[i] = box(other)
	}
	return s
}
