package simulate

import (
	"cmp"
	"context"
	"slices"

	"beamloom/internal/propagation/shadowing"
	"beamloom/schema"
)

// searchSettings asks for more than a fixed number of paths where people or plants may change which are the strongest.
func (s *Stage) searchSettings() schema.RadioSettings {
	soft := slices.ContainsFunc(s.World.VehicleTypes, func(t schema.VehicleType) bool { return t.Class != schema.RoadVehicle })
	if soft || len(s.World.Scene.Plants) > 0 {
		return shadowing.Widened(s.Scenario.Radio.Settings())
	}
	return s.Scenario.Radio.Settings()
}

// traceAndWeaken has the engine trace among the road vehicles, and then lets people, plants and weather take their share.
func (s *Simulator) traceAndWeaken(ctx context.Context, episode schema.Episode, links [][]schema.Link, weather schema.Weather,
) ([][][]schema.Path, error) {
	episode.Snapshots = slices.Clone(episode.Snapshots)
	soft := make([][]schema.Vehicle, len(episode.Snapshots))
	for i := range episode.Snapshots {
		episode.Snapshots[i].Vehicles, soft[i] = shadowing.Split(episode.Snapshots[i].Vehicles)
	}
	paths, err := s.trace(ctx, episode, links)
	if err != nil {
		return nil, err
	}
	kept := s.Scenario.Radio.Settings()
	for i := range paths {
		moment := s.shadows.At(soft[i], weather)
		for j, link := range links[i] {
			moment.Weaken(link, paths[i][j])
			paths[i][j] = kept.Kept(paths[i][j])
		}
	}
	return paths, nil
}

// blockers names what cuts each link's straight line: something solid, or else a person or a drone, or else a plant.
func (s *Simulator) blockers(links []schema.Link, vehicles []schema.Vehicle) []string {
	road, soft := shadowing.Split(vehicles)
	names, moment := make([]string, len(links)), s.shadows.At(soft, schema.Weather{})
	for i, link := range links {
		fromM, toM := link.Tx.Pose.PositionM, link.Rx.Pose.PositionM
		names[i] = cmp.Or(s.Geometry.Blocker(fromM, toM, road), moment.BodyInTheWay(link), moment.Blocker(fromM, toM))
	}
	return names
}
