package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"beamloom/adapters"
	"beamloom/schema"
)

// links pairs every station, and between vehicles every other receiver, with every receiver.
func (s *Simulator) links(snapshot schema.Snapshot) ([]schema.Link, error) {
	radios := s.Scenario.Receivers
	var receivers []schema.Antenna
	for _, vehicle := range snapshot.Vehicles {
		if !vehicle.Receiver {
			continue
		}
		if _, taken := s.Scenario.Stations[vehicle.ID]; taken && radios.VehicleToVehicle {
			return nil, schema.BadInput("a station and a vehicle are both named %q, so their links cannot be told apart",
				vehicle.ID)
		}
		device := radios.DeviceOf(radios.GroupOf(vehicle))
		receivers = append(receivers, schema.Antenna{
			Name: vehicle.ID, Pose: vehicle.AntennaPose(device.Pose()), VelocityMps: vehicle.VelocityMps,
			Element: device.Element(),
		})
	}
	links := make([]schema.Link, 0, len(s.stations)*len(receivers))
	for _, station := range s.stations {
		for _, receiver := range receivers {
			links = append(links, schema.Link{Tx: station, Rx: receiver})
		}
	}
	if radios.VehicleToVehicle {
		for _, sender := range receivers {
			for _, receiver := range receivers {
				if sender.Name != receiver.Name {
					links = append(links, schema.Link{Tx: sender, Rx: receiver})
				}
			}
		}
	}
	return links, nil
}

// trace returns the paths of each snapshot and link.
func (s *Simulator) trace(ctx context.Context, episode schema.Episode, links [][]schema.Link) ([][][]schema.Path, error) {
	paths := make([][][]schema.Path, len(links))
	settings := s.searchSettings()
	err := s.radio.use(ctx, func() error {
		frames := s.radio.asRole.Trace(ctx, adapters.RadioRequest{Episode: episode, Links: links, Idle: s.Idle})
		return eachFrame(frames, episode, func(f schema.RadioFrame) schema.Stamp { return f.Stamp },
			func(frame schema.RadioFrame) (bool, error) {
				asked := links[frame.Snapshot]
				if len(frame.Links) != len(asked) {
					return false, fmt.Errorf("%d links came back for the %d asked", len(frame.Links), len(asked))
				}
				paths[frame.Snapshot] = make([][]schema.Path, len(asked))
				for i, traced := range frame.Links {
					if err := checkLink(traced, asked[i]); err != nil {
						return false, fmt.Errorf("link from %s to %s: %w", asked[i].Tx.Name, asked[i].Rx.Name, err)
					}
					paths[frame.Snapshot][i] = strongest(traced.Paths, settings)
				}
				return false, nil
			})
	})
	return paths, err
}

// strongest copies the best paths out of an engine's buffers, in the order that the dataset promises.
func strongest(found []schema.Path, settings schema.RadioSettings) []schema.Path {
	paths := slices.Clone(found)
	slices.SortStableFunc(paths, func(a, b schema.Path) int { return cmp.Compare(b.Power(), a.Power()) })
	paths = settings.Kept(paths)
	for i := range paths {
		p := &paths[i]
		p.PointsM, p.PortGains = slices.Clone(p.PointsM), slices.Clone(p.PortGains)
		p.Edges, p.EdgeNormals, p.Tapers = slices.Clone(p.Edges), slices.Clone(p.EdgeNormals), slices.Clone(p.Tapers)
	}
	return paths
}
