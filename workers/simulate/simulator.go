// Package simulate turns one episode of a scenario into rows: it moves the traffic, shows each snapshot to the radio
// and the sensors, and pairs their answers once it has checked what they were made from.
package simulate

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"beamloom/adapters"
	"beamloom/adapters/registry"
	"beamloom/internal/propagation/shadowing"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Simulator is a stage with its engines open. It is safe for concurrent use.
type Simulator struct {
	*Stage
	// Idle is lent to the radio as adapters.RadioRequest.Idle. It is set before the first episode, if at all.
	Idle chan struct{}

	stations []schema.Antenna
	shadows  *shadowing.Model
	traffic  engine[adapters.Traffic]
	radio    engine[adapters.Radio]
	// bands has the radio of each further carrier, in the order of their names.
	bands  []*Simulator
	rigs   []*rig
	opened []*openEngine
}

// rig is the sensors that share an engine and its options.
type rig struct {
	engine[adapters.Sensors]
	name    string
	options any
	sensors []schema.Sensor
}

// Open starts the scenario's engines.
func Open(ctx context.Context, stage *Stage, engines *registry.Registry) (*Simulator, error) {
	if err := stage.checkStationsAboveGround(); err != nil {
		return nil, err
	}
	s := &Simulator{Stage: stage, shadows: shadowing.New(stage.World.Scene.Plants, stage.Scenario.Radio.FrequencyHz)}
	for _, name := range stage.Scenario.StationNames() {
		station := stage.Scenario.Stations[name]
		s.stations = append(s.stations, schema.Antenna{Name: name, Pose: station.Pose(), Element: station.Element()})
	}
	if err := s.openEngines(ctx, engines); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Simulator) openEngines(ctx context.Context, engines *registry.Registry) error {
	if err := s.openTraffic(ctx, engines); err != nil {
		return err
	}
	if err := s.openRadio(ctx, engines); err != nil {
		return err
	}
	if err := s.openBands(ctx, engines); err != nil {
		return err
	}
	return s.openSensors(ctx, engines)
}

func (s *Simulator) openTraffic(ctx context.Context, engines *registry.Registry) (err error) {
	scenario := &s.Scenario
	s.traffic, err = open(ctx, s, "traffic", engines.Traffic, scenario.Traffic.Engine, adapters.TrafficSetup{
		World: &s.World, Seed: scenario.Seed, IntervalS: scenario.IntervalS, Zones: scenario.Zones(),
		SceneFile: scenario.Scene.File, Options: scenario.Traffic.Options, Indexed: adapters.Indexed{Scene: s.Geometry},
	})
	return err
}

func (s *Simulator) openSensors(ctx context.Context, engines *registry.Registry) (err error) {
	scenario := &s.Scenario
	for _, sensor := range scenario.SensorList() {
		given := scenario.Sensors[sensor.Name]
		at := slices.IndexFunc(s.rigs, func(r *rig) bool {
			return r.name == given.Engine && reflect.DeepEqual(r.options, given.Options)
		})
		if at < 0 {
			at, s.rigs = len(s.rigs), append(s.rigs, &rig{name: given.Engine, options: given.Options})
		}
		s.rigs[at].sensors = append(s.rigs[at].sensors, sensor)
	}
	for _, r := range s.rigs {
		r.engine, err = open(ctx, s, "sensors", engines.Sensors, r.name, adapters.SensorSetup{
			World: &s.World, Seed: scenario.Seed, Sensors: r.sensors, Options: r.options,
			Weather: scenario.Weather != nil, Indexed: adapters.Indexed{Scene: s.Geometry},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Close stops the engines, the last opened first.
func (s *Simulator) Close() (err error) {
	for _, opened := range slices.Backward(s.opened) {
		err = errors.Join(err, opened.process.Close())
	}
	s.opened = nil
	return err
}

// Engines lists the engines as a dataset records them.
func (s *Simulator) Engines() (engines []dataset.Engine) {
	for _, opened := range s.opened {
		if !slices.Contains(engines, opened.Engine) {
			engines = append(engines, opened.Engine)
		}
	}
	return engines
}

// Notes lists what the engines leave out of their input, or assume.
func (s *Simulator) Notes() (notes []string) {
	for _, opened := range s.opened {
		for _, note := range opened.process.Info().Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// Concurrency is the lowest limit of any engine on the episodes that run at once, or 0 if none has a limit.
func (s *Simulator) Concurrency() (lowest int) {
	for _, opened := range s.opened {
		if limit := cap(opened.turns); limit > 0 && (lowest == 0 || limit < lowest) {
			lowest = limit
		}
	}
	return lowest
}

// BySlot reports whether any engine picks a server by its slot, which no two processes anywhere may then share.
func (s *Simulator) BySlot() bool {
	return slices.ContainsFunc(s.opened, func(opened *openEngine) bool { return opened.process.Info().BySlot })
}

// Episodes returns how many episodes the scenario has. A recording lowers an inherited number, and refuses any other
// that it cannot meet.
func (s *Simulator) Episodes() (int, error) {
	wanted := s.Scenario.Episodes
	recording, recorded := s.traffic.asRole.(adapters.Recording)
	switch {
	case !recorded || recording.EpisodeCount() >= wanted:
		return wanted, nil
	case s.Scenario.EpisodesInherited && recording.EpisodeCount() > 0:
		return recording.EpisodeCount(), nil
	}
	return 0, schema.BadInput("episodes is %d, but the traffic recording holds only %d%s", wanted, recording.EpisodeCount(),
		strings.TrimSuffix("; "+s.traffic.process.Info().MoreEpisodes, "; "))
}

// Traffic returns the vehicles of one episode.
func (s *Simulator) Traffic(ctx context.Context, number int) (episode schema.Episode, err error) {
	err = s.traffic.use(ctx, func() error {
		episode, err = s.traffic.asRole.Episode(ctx, number)
		if err != nil {
			return err
		}
		s.equip(episode)
		return checkTraffic(episode, number)
	})
	return episode, err
}

// Episode simulates an episode and hands each row to emit, which may keep it. After an error, the rows so far must
// be thrown away.
func (s *Simulator) Episode(ctx context.Context, number int, emit func(dataset.Sample) error) error {
	episode, err := s.Traffic(ctx, number)
	if err != nil {
		return err
	}
	return s.Observe(ctx, episode, emit)
}

// Observe is Episode for traffic that is already known.
func (s *Simulator) Observe(ctx context.Context, episode schema.Episode, emit func(dataset.Sample) error) error {
	links := make([][]schema.Link, len(episode.Snapshots))
	for i, snapshot := range episode.Snapshots {
		var err error
		links[i], err = s.links(snapshot)
		if err != nil {
			return fmt.Errorf("snapshot %d: %w", i, err)
		}
	}
	weather := s.Scenario.WeatherIn(episode.Number)
	paths, err := s.traceAndWeaken(ctx, episode, links, weather)
	if err != nil {
		return err
	}
	bandPaths, err := s.traceBands(ctx, episode, links, weather)
	if err != nil {
		return err
	}
	return s.capture(ctx, episode, func(number int, readings []reading) error {
		snapshot := episode.Snapshots[number]
		blockers := s.blockers(links[number], snapshot.Vehicles)
		for i, link := range links[number] {
			sample := dataset.Sample{
				Key:   dataset.Key{Episode: episode.Number, Snapshot: number, Station: link.Tx.Name, Receiver: link.Rx.Name},
				TimeS: snapshot.TimeS, Vehicles: snapshot.Vehicles, Weather: weather, Aspects: snapshot.Aspects,
				TxPositionM: link.Tx.Pose.PositionM, TxYawRad: link.Tx.Pose.YawRad,
				RxPositionM: link.Rx.Pose.PositionM, RxYawRad: link.Rx.Pose.YawRad,
				LOS: blockers[i] == "", Blocker: blockers[i], Paths: paths[number][i], OtherPaths: bandPaths(number, i),
				Readings: readingsOf(link.Rx.Name, readings),
			}
			sample.Group = s.Scenario.Receivers.GroupOf(sample.Vehicle(sample.Receiver))
			if err := emit(sample); err != nil {
				return err
			}
		}
		return nil
	})
}
