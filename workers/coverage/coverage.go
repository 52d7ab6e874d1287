// Package coverage maps what stations give to every cell of an area: the path gain, the best beam, the best station and
// the SINR.
package coverage

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"beamloom/internal/propagation"
	"beamloom/internal/propagation/grid"
	"beamloom/internal/propagation/shadowing"
	"beamloom/internal/scene"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
	"beamloom/workers/simulate"
)

const leastEffort, mostEffort = 0.01, 100

// Request is what to map.
type Request struct {
	Geometry *scene.Geometry
	// Vehicles are road vehicles that stand in the scene.
	Vehicles []schema.Vehicle
	Radio    scenarios.Radio
	Weather  schema.Weather
	// Labels gives the bandwidth and the link budget. Without a budget, the default one counts.
	Labels   scenarios.Labels
	Stations []Station
	// Receiver is the one element in each cell. It faces +x.
	Receiver schema.Element
	Area
	// Effort multiplies the work that goes into diffracted and diffuse paths. The default is 1.
	Effort float64
	// Progress counts rounds of rays. It may be nil.
	Progress schema.Progress
}

// Station is a transmitter. Without a codebook it is one element.
type Station struct {
	schema.Antenna
	Codebook *dataset.Codebook
}

// Map has a value for each cell, or for each station and then each cell. Gains and the SINR are linear.
type Map struct {
	*grid.Grid
	Geometry *scene.Geometry
	Stations []Station
	// place says in words at which carrier and height the cells are, and in which weather.
	place string
	// PathGains are between two elements, and BeamGains from the best beam. That is -1 where nothing arrives.
	PathGains, BeamGains []float32
	BestBeams            []int32
	// A cell's best station has the greatest beam gain, or is -1. The others interfere with their path gain, which is
	// the mean over all the directions that an array may steer to.
	BestStations []int32
	SINRs        []float32
	// Warnings name the stations that reach nothing.
	Warnings []string
}

// OfStage asks for the map of a scenario's stations, without its traffic, in the weather of an episode and
// at the carrier of its labels.
func OfStage(stage *simulate.Stage, episode int) (*Request, error) {
	s := stage.Scenario.InBand(stage.Scenario.Labels.Band)
	request := &Request{
		Geometry: stage.Geometry, Radio: s.Radio, Weather: s.WeatherIn(episode), Labels: s.Labels, Receiver: s.Receivers.Element(),
		Area: Area{HeightM: DefaultHeightM}, Effort: 1,
	}
	for _, name := range s.StationNames() {
		device := s.Stations[name].Device
		codebook, err := device.BuildCodebook(s.Radio.FrequencyHz, s.Seed)
		if err != nil {
			return nil, err
		}
		request.Stations = append(request.Stations, Station{schema.Antenna{Name: name, Pose: device.Pose(), Element: device.Element()}, &codebook})
	}
	return request, nil
}

// Run makes the map on all cores.
func Run(ctx context.Context, request *Request) (*Map, error) {
	if len(request.Stations) == 0 {
		return nil, schema.BadInput("a map needs a transmitter")
	}
	if !(request.Effort >= leastEffort && request.Effort <= mostEffort) {
		return nil, schema.BadInput("the effort is %g; give %g to %d", request.Effort, leastEffort, mostEffort)
	}
	tracer, err := propagation.New(request.Geometry, request.Radio.Settings())
	if err != nil {
		return nil, &schema.InputError{Cause: err}
	}
	cells, err := request.cells(ctx)
	if err != nil {
		return nil, err
	}
	m := &Map{Grid: cells, Geometry: request.Geometry, Stations: request.Stations, place: request.place()}
	one := propagation.MapRequest{Rx: request.Receiver, Grid: cells, Vehicles: request.Vehicles, Effort: request.Effort}
	shadows := shadowing.New(request.Geometry.Source.Plants, request.Radio.FrequencyHz)
	if !shadows.At(nil, request.Weather).Clear() {
		one.NewWeakener = func() func(schema.Link, []schema.Path) { return shadows.At(nil, request.Weather).Weaken }
	}
	for number, station := range request.Stations {
		one.Tx, one.RaysPerCell = station.Antenna, station.raysPerCell()
		one.Progress = func(done, total int) { request.Progress.Report(number*total+done, len(request.Stations)*total) }
		found, err := tracer.Map(ctx, one)
		if err != nil {
			return nil, err
		}
		if err := m.addStation(ctx, station, request.Receiver, found); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(found.Gains, func(gain float64) bool { return gain > 0 }) {
			m.Warnings = append(m.Warnings, fmt.Sprintf("station %s reaches no cell%s", m.NameOf(number), m.whyNot(station)))
		}
	}
	return m, m.compare(request.Labels)
}

// NameOf is a station's name, or else its number.
func (m *Map) NameOf(station int) string {
	return cmp.Or(m.Stations[station].Name, fmt.Sprint(station))
}

func (r *Request) place() string {
	height := fmt.Sprintf("%g m over the ground", r.HeightM)
	if r.IsPlane {
		height = fmt.Sprintf("z = %g m", r.HeightM)
	}
	losses := schema.Weather{RainMmPerH: r.Weather.RainMmPerH, VisibilityM: r.Weather.VisibilityM}
	return strings.TrimSuffix(fmt.Sprintf("%g GHz, %s, %s", r.Radio.FrequencyHz/1e9, height, losses.Words()), ", ")
}

// Summary describes the map in one line.
func (m *Map) Summary() string {
	reached := 0
	for _, station := range m.BestStations {
		if station >= 0 {
			reached++
		}
	}
	return fmt.Sprintf("%s, %d by %d cells of %g m, %d%% reached", m.place, m.Columns, m.Rows, m.CellM, 100*reached/m.Cells())
}

// IsBuilt reports whether something as high as a house's wall stands in a cell, or hangs over it.
func (m *Map) IsBuilt(cell int) bool {
	const leastM = 2
	atM := m.CentreM(cell)
	atM.Z = m.Geometry.GroundHeight(atM.X, atM.Y) + leastM
	_, isCovered := m.Geometry.Nearest(atM, schema.Vec3{Z: 1}, math.Inf(1))
	return isCovered
}

func (m *Map) whyNot(station Station) string {
	const aboveM = 1e4
	atM := station.Pose.PositionM
	if ground := m.Geometry.Underground(atM); ground != "" {
		return fmt.Sprintf(": it is under the ground (%s), which lies at z = %g", ground, m.Geometry.GroundHeight(atM.X, atM.Y))
	}
	if roof := m.Geometry.Blocker(atM, atM.Add(schema.Vec3{Z: aboveM}), nil); roof != "" {
		return ": the way up from it is blocked by " + roof
	}
	return ""
}

// compare finds each cell's best station and SINR.
func (m *Map) compare(labels scenarios.Labels) error {
	if labels.LinkBudget == nil {
		var defaults scenarios.Labels
		if err := scenarios.ReadSection(&defaults, "map", "labels"); err != nil {
			return err
		}
		labels.LinkBudget = defaults.LinkBudget
	}
	powerOverNoise, err := label.PowerOverNoise(labels, nil)
	cells := m.Cells()
	m.BestStations, m.SINRs = make([]int32, cells), make([]float32, cells)
	for cell := range cells {
		best, signal, interference := -1, float32(0), 0.0
		for station := range m.Stations {
			if gain := m.BeamGains[station*cells+cell]; gain > signal {
				best, signal = station, gain
			}
		}
		for station := range m.Stations {
			if station != best {
				interference += float64(m.PathGains[station*cells+cell])
			}
		}
		m.BestStations[cell], m.SINRs[cell] = int32(best), float32(float64(signal)/(interference+1/powerOverNoise))
	}
	return err
}
