package simulate

import (
	"context"
	"fmt"
	"slices"

	"beamloom/adapters"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// reading is an encoded capture. Its carrier is a vehicle's id, or empty on a station.
type reading struct {
	sensor, carrier string
	dataset.Reading
}

// readingsOf selects a receiver's own readings and those of all stations.
func readingsOf(receiver string, readings []reading) map[string]dataset.Reading {
	if len(readings) == 0 {
		return nil
	}
	selected := map[string]dataset.Reading{}
	for _, r := range readings {
		if r.carrier == "" || r.carrier == receiver {
			selected[r.sensor] = r.Reading
		}
	}
	return selected
}

// place puts each sensor on its station or on each receiver that carries it. A snapshot without receivers has no rows to fill.
func (s *Simulator) place(sensors []schema.Sensor, snapshot schema.Snapshot) (placements []schema.Placement) {
	if !slices.ContainsFunc(snapshot.Vehicles, func(v schema.Vehicle) bool { return v.Receiver }) {
		return nil
	}
	for _, sensor := range sensors {
		if sensor.Station != "" {
			pose := s.Scenario.Stations[sensor.Station].Pose().Mount(sensor.Mounting)
			placements = append(placements, schema.Placement{Sensor: sensor.Name, Pose: pose})
			continue
		}
		for _, vehicle := range snapshot.Vehicles {
			if vehicle.Receiver && (sensor.Group == "" || sensor.Group == s.Scenario.Receivers.GroupOf(vehicle)) {
				pose := vehicle.Roof().Mount(sensor.Mounting)
				placements = append(placements, schema.Placement{Sensor: sensor.Name, Carrier: vehicle.ID, Pose: pose})
			}
		}
	}
	return placements
}

// capture calls ready for each snapshot in turn, with the readings of all sensors. The engines run one after another,
// so that none holds its turn while waiting for another's, and the last one streams.
func (s *Simulator) capture(ctx context.Context, episode schema.Episode, ready func(int, []reading) error) error {
	if len(s.rigs) == 0 {
		for number := range episode.Snapshots {
			if err := ready(number, nil); err != nil {
				return err
			}
		}
		return nil
	}
	readings := make([][]reading, len(episode.Snapshots))
	for i, r := range s.rigs {
		var refusal error // the caller's, which is not the engine's fault
		err := s.captureWith(ctx, r, episode, func(number int, taken []reading) error {
			readings[number] = append(readings[number], taken...)
			if i == len(s.rigs)-1 {
				refusal, readings[number] = ready(number, readings[number]), nil
			}
			return refusal
		})
		if refusal != nil {
			return refusal
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Simulator) captureWith(
	ctx context.Context, r *rig, episode schema.Episode, take func(int, []reading) error,
) error {
	placements := make([][]schema.Placement, len(episode.Snapshots))
	for i, snapshot := range episode.Snapshots {
		placements[i] = s.place(r.sensors, snapshot)
	}
	return r.use(ctx, func() error {
		var readings []reading // of the present snapshot
		frames := r.asRole.Capture(ctx, adapters.SensorRequest{
			Episode: episode, Placements: placements, Weather: s.Scenario.WeatherIn(episode.Number),
		})
		return eachFrame(frames, episode, func(f schema.SensorFrame) schema.Stamp { return f.Stamp },
			func(frame schema.SensorFrame) (more bool, err error) {
				asked, count := placements[frame.Snapshot], len(readings)+len(frame.Captures)
				if count > len(asked) || count < len(asked) && !frame.More {
					return false, fmt.Errorf("%d captures came back for the %d asked", count, len(asked))
				}
				readings, err = r.appendReadings(readings, frame.Captures, asked)
				if err == nil && !frame.More {
					err, readings = take(frame.Snapshot, readings), readings[:0]
				}
				return frame.More, err
			})
	})
}
