// Package papers says whether a dataset follows a published study, so that the study's values mean something beside its own.
package papers

import (
	"encoding/json"
	"math"

	"beamloom/internal/beams"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Paper is a study, and the preset that follows it.
type Paper struct {
	Citation, Preset string

	generator, criterion string
	frequencyHz          float64
	stationM             [3]float64
	station, receiver    [3]int // elements
	// beams is the size of both codebooks, or 0 where they are pruned to the data.
	beams int
}

// The studies of beam alignment by camera and by LIDAR.
var (
	Vision = &Paper{
		Citation: "Xu et al. 2023", Preset: "vision-v2x", generator: "street", criterion: "rate", frequencyHz: 28e9,
		stationM: [3]float64{0, 0, 3}, station: [3]int{64, 1, 1}, receiver: [3]int{64, 1, 1}, beams: 64,
	}
	Lidar = &Paper{
		Citation: "Klautau et al. 2019", Preset: "lidar-v2i", generator: "canyon", criterion: beams.ByPower, frequencyHz: 60e9,
		stationM: [3]float64{746, 560, 4}, station: [3]int{16, 16, 1}, receiver: [3]int{4, 4, 1},
	}
)

// FollowedBy returns the study whose street, station, carrier, arrays and kind of label a dataset has, or nil. An
// import follows none, since nothing is known of its street. Neither study has trees, weather or people.
func FollowedBy(data *dataset.Manifest, labels *dataset.Recipe) *Paper {
	var scenario struct {
		Scene struct {
			Generator, File string
			Trees           float64
		}
		Radio    struct{ Frequency float64 }
		Weather  map[string]any
		Vehicles map[string]struct{ Class string }
	}
	if json.Unmarshal(data.Scenario, &scenario) != nil || scenario.Scene.File != "" || data.Source != "" || len(data.Stations) != 1 {
		return nil
	}
	if scenario.Scene.Trees > 0 || len(scenario.Weather) > 0 {
		return nil
	}
	for _, kind := range scenario.Vehicles {
		if schema.ClassNamed(kind.Class) != schema.RoadVehicle {
			return nil
		}
	}
	station := data.Stations[0]
	for _, p := range []*Paper{Vision, Lidar} {
		if scenario.Scene.Generator == p.generator && math.Abs(scenario.Radio.Frequency-p.frequencyHz) < 1 &&
			schema.FromArray(station.PositionM).Sub(schema.FromArray(p.stationM)).Length() < 0.01 && labels.Criterion == p.criterion &&
			p.has(labels.Stations[station.Name], p.station) && p.has(labels.Receiver, p.receiver) {
			return p
		}
	}
	return nil
}

func (p *Paper) has(codebook dataset.Codebook, elements [3]int) bool {
	return codebook.Elements == elements && codebook.SpacingWavelengths == 0.5 && (p.beams == 0 || len(codebook.Weights) == p.beams)
}
