package detect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"beamloom/adapters/registry"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/simulate"
)

// studio simulates the detector's own episodes.
type studio struct {
	*simulate.Simulator
	supply supply
}

// openStudio opens the dataset's scenario in its stored scene, with the receiver's cameras alone.
func (r *rig) openStudio(ctx context.Context, options Options, engines *registry.Registry) (*studio, error) {
	if r.data.Source != "" {
		return nil, errors.New("an import has no scenario to run")
	}
	s, err := r.openSimulator(ctx, options, engines, false)
	if err == nil {
		err = r.checkNewTraffic(ctx, s)
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}
	if err == nil {
		s.supply = supply{source: fmt.Sprintf("%d episodes of its own", options.Episodes), episodes: options.Episodes}
		s.film(r, options, s.Traffic)
		return s, nil
	}
	s, failed := r.openSimulator(ctx, options, engines, true)
	if failed != nil {
		return nil, failed
	}
	stored, failed := r.trainingEpisodes(options.Episodes, "time_s", "vehicles")
	if failed != nil {
		return nil, errors.Join(failed, s.Close())
	}
	s.supply = supply{episodes: stored.episodes}
	s.supply.source = r.excuse("the traffic of "+stored.source, err)
	s.film(r, options, func(ctx context.Context, number int) (schema.Episode, error) {
		episode, last := schema.Episode{Number: number}, -1
		err := stored.play(ctx, number, func(sample dataset.Sample) error {
			if sample.Snapshot != last {
				episode.Snapshots = append(episode.Snapshots, schema.Snapshot{TimeS: sample.TimeS, Vehicles: sample.Vehicles})
			}
			last = sample.Snapshot
			return nil
		})
		return episode, err
	})
	return s, nil
}

// checkNewTraffic refuses an engine that ignores the seed, whose episodes would be the dataset's, of every split.
func (r *rig) checkNewTraffic(ctx context.Context, s *studio) error {
	own, err := s.Traffic(ctx, 0)
	if err != nil {
		return err
	}
	for first, err := range r.data.Samples("vehicles") {
		if err == nil && slices.ContainsFunc(own.Snapshots, func(snapshot schema.Snapshot) bool {
			return slices.EqualFunc(snapshot.Vehicles, first.Vehicles, func(a, b schema.Vehicle) bool {
				return a.CenterM.Sub(b.CenterM).Length() < 0.01
			})
		}) {
			err = fmt.Errorf("the traffic engine %s gives the same episodes with another seed", s.Scenario.Traffic.Engine)
		}
		return err
	}
	return nil
}

// film supplies the pictures of these episodes, restaged.
func (s *studio) film(r *rig, options Options, traffic func(context.Context, int) (schema.Episode, error)) {
	s.supply.play = func(ctx context.Context, number int, emit func(dataset.Sample) error) error {
		episode, err := traffic(ctx, number)
		if err != nil {
			return err
		}
		r.keepOwnReceivers(episode)
		takes := (options.Pictures + len(r.cameras) - 1) / len(r.cameras)
		episode = restage(episode, takes, s.Scenario.IntervalS, schema.Random(options.Seed, "restage", number))
		if len(episode.Snapshots) == 0 {
			return nil
		}
		return s.Sense(ctx, episode, emit)
	}
}

// keepOwnReceivers makes mere traffic of the other groups' receivers, which do not carry these cameras.
func (r *rig) keepOwnReceivers(episode schema.Episode) {
	for _, snapshot := range episode.Snapshots {
		for i, vehicle := range snapshot.Vehicles {
			if dataset.GroupOf(r.data.Groups, vehicle) != r.data.Group() {
				snapshot.Vehicles[i].Receiver = false
			}
		}
	}
}

func (r *rig) openSimulator(ctx context.Context, options Options, engines *registry.Registry, givenTraffic bool,
) (*studio, error) {
	scenario, err := r.ownScenario(engines.Catalog(), givenTraffic)
	if err != nil {
		return nil, err
	}
	scenario.Seed = schema.Random(r.data.Seed, fmt.Sprint("detector ", options.Seed)).Uint64() >> 33
	// A town belongs to its engine. Any other scene is taken as stored, since its source may be gone or changed.
	if !slices.Contains(engines.Catalog().Towns, scenario.Scene.Generator) {
		scenario.StoredScene, err = r.data.SceneFile()
		if err != nil {
			return nil, err
		}
		scenario.Scene = scenarios.Scene{File: scenario.StoredScene}
	}
	for _, key := range slices.Sorted(maps.Keys(scenario.Files())) {
		if strings.HasPrefix(key, "traffic.") {
			return nil, fmt.Errorf("the traffic of %s is that of the test split too", key)
		}
	}
	stage, err := simulate.Settle(ctx, scenario, engines)
	if err != nil {
		return nil, err
	}
	simulator, err := simulate.OpenSensors(ctx, stage, engines, !givenTraffic)
	return &studio{Simulator: simulator}, err
}

// ownScenario leaves out of the dataset's scenario whatever the cameras do not need, before its engines are looked up.
// The carrier stays, which the scene's materials are checked against.
func (r *rig) ownScenario(catalog *scenarios.Catalog, givenTraffic bool) (*scenarios.Scenario, error) {
	var keys map[string]json.RawMessage
	var sensors map[string]json.RawMessage
	var radio struct{ Frequency float64 }
	err := json.Unmarshal(r.data.Scenario, &keys)
	err = errors.Join(err, json.Unmarshal(keys["sensors"], &sensors), json.Unmarshal(keys["radio"], &radio))
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(sensors, func(name string, _ json.RawMessage) bool {
		return !slices.ContainsFunc(r.cameras, func(camera schema.Sensor) bool { return camera.Name == name })
	})
	own := map[string]any{}
	for key, value := range keys {
		own[key] = value
	}
	delete(own, "models")
	own["sensors"], own["radio"] = sensors, map[string]any{"frequency": radio.Frequency}
	if givenTraffic {
		delete(own, "traffic")
	}
	resolved, err := json.Marshal(own)
	if err != nil {
		return nil, err
	}
	var sets []string
	for name := range sensors {
		sets = append(sets, "sensors."+name+".depth=false", "sensors."+name+".mask=false")
	}
	return scenarios.OfDataset(r.data, resolved, sets, catalog)
}
