package scenarios

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"beamloom/schema"
)

// Weather has for each key one value, or the two between which each episode draws its own.
type Weather struct {
	RainMmPerH  []float64 `yaml:"rain" unit:"mm/h" min:"0" max:"150"`
	VisibilityM []float64 `yaml:"visibility" unit:"m" min:"10" max:"100000"`
	Hour        []float64 `yaml:"hour" min:"0" max:"24"`
}

// Check refuses a list that is no range.
func (w Weather) Check() (faults error) {
	for i, values := range [][]float64{w.RainMmPerH, w.VisibilityM, w.Hour} {
		key := []string{"rain", "visibility", "hour"}[i]
		if len(values) > 2 || key != "hour" && len(values) == 2 && values[0] > values[1] {
			faults = errors.Join(faults, fmt.Errorf("%s takes one value, or [low, high]", key))
		}
	}
	return faults
}

// InWords gives each key that is set, with its value or range. The weather may be nil.
func (w *Weather) InWords() (rows [][2]string) {
	if w == nil {
		return nil
	}
	for i, values := range [][]float64{w.RainMmPerH, w.VisibilityM, w.Hour} {
		key, unit := []string{"rain", "visibility", "hour"}[i], []string{" mm/h", " m", ""}[i]
		if len(values) > 0 {
			rows = append(rows, [2]string{key, strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", " to ") + unit})
		}
	}
	return rows
}

// WeatherIn returns an episode's weather. Visibility is drawn evenly in its logarithm, and a range of hours such as [22, 4]
// passes midnight.
func (s *Scenario) WeatherIn(episode int) (weather schema.Weather) {
	if s.Weather == nil {
		return weather
	}
	random := schema.Random(s.Seed, "weather", episode)
	rain, fog, time := random.Float64(), random.Float64(), random.Float64()
	if given := s.Weather.RainMmPerH; len(given) > 0 {
		weather.RainMmPerH = given[0] + rain*(given[len(given)-1]-given[0])
	}
	if given := s.Weather.VisibilityM; len(given) > 0 {
		weather.VisibilityM = given[0] * math.Pow(given[len(given)-1]/given[0], fog)
	}
	if given := s.Weather.Hour; len(given) > 0 {
		hours := given[len(given)-1] - given[0]
		if hours < 0 {
			hours += 24
		}
		weather.Hour = new(math.Mod(given[0]+time*hours, 24))
	}
	return weather
}
