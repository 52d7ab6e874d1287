package papers

import (
	"strings"
	"testing"

	"beamloom/internal/must"
	"beamloom/scenarios"
	"beamloom/schema/dataset"
)

func TestOnlyThePapersOwnSettingsFollowThem(t *testing.T) {
	for line, want := range map[string]*Paper{
		"vision-v2x": Vision, "tiny seed=2 sensors=null": Vision, "lidar-v2i": Lidar,
		"tiny scene.generator=canyon": nil, "tiny radio.frequency=3.5GHz": nil, "tiny labels.criterion=power": nil,
		"tiny receivers.array.elements=[8,8,1]": nil, "tiny stations.rsu.position=[0,0,9]": nil,
		"tiny stations.far.position=[3,40,5]": nil, "tiny stations.rsu.array.spacing=1": nil,
		"lidar-v2i radio.frequency=28GHz": nil, "lidar-v2i scene.file=papers.go": nil,
		"vision-v2x-hard": nil, "tiny scene.trees=0.5": nil, "tiny weather.rain=5": nil, "tiny vehicles.walker.class=pedestrian": nil,
	} {
		words := strings.Fields(line)
		s := must.Get(scenarios.Load(words[0], words[1:], nil))
		codebook := func(array scenarios.Array) dataset.Codebook {
			return dataset.Codebook{Elements: array.Elements, SpacingWavelengths: array.SpacingWavelengths, Weights: make([][][2]float64, 64)}
		}
		data := dataset.Manifest{Scenario: s.Resolved()}
		labels := dataset.Recipe{Criterion: s.Labels.Criterion, Receiver: codebook(s.Receivers.Array), Stations: map[string]dataset.Codebook{}}
		for name, station := range s.Stations {
			data.Stations = append(data.Stations, dataset.Station{Name: name, PositionM: station.PositionM})
			labels.Stations[name] = codebook(station.Array)
		}
		if got := FollowedBy(&data, &labels); got != want {
			t.Errorf("%s follows %+v", line, got)
		}
	}
}
