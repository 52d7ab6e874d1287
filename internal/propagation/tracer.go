// Package propagation finds the strongest radio paths through a scene.
//
// From the transmitter, and for diffraction from the receiver too, the search follows tubes: bundles of all the rays that
// have met the same faces. A tube is followed only while an upper bound on its power could still give a path that is
// kept. So a link's paths depend on nothing but the scene and its two antennas. docs/physics.md has a drawing.
//
//	growing tubes       tubes.go, join.go, edges.go; halves*.go for paths without an edge
//	bounds and order    ceiling.go, reach.go, needs.go, thrift.go, search.go
//	one edge            meetings.go finds the paths, and utd.go gives their field
//	more edges          doubles.go, detours.go, grazed.go and skyline.go find them; bends.go, chain.go, corners.go and fresnel.go give it
//	detailed meshes     launch.go, glimpses.go, glances.go, smallfaces.go; smoothing.go and meanplane.go for bumpy ones
//	solving a candidate route.go from tubes, way.go and thread.go from a list of faces and edges; field.go
package propagation

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"beamloom/internal/scene"
	"beamloom/internal/scene/material"
	"beamloom/schema"
)

type vec = schema.Vec3

// Limits on the settings.
const (
	MostReflections   = 10
	MostDiffractions  = 2
	MostTransmissions = 8
	MostPaths         = 10000
)

// Tracer traces one static scene with any vehicles in it. It is safe for concurrent use.
type Tracer struct {
	geometry *scene.Geometry
	settings schema.RadioSettings
	surfaces []*material.Surface
	// fronts stand in for the surfaces in a reflection.
	fronts   []*material.Surface
	ceilings []*ceiling
	flattest []float64
	// multipleEdges is set where a path may have more than one.
	multipleEdges bool
	// thrifty is set where the paths are chosen automatically. See thrift.go.
	thrifty, isTown bool
	// detailed is set where the tubes see only the large faces.
	detailed bool
	// tiles remembers mirrorsOnTile for each face of such a scene.
	tiles []atomic.Int32

	wavelengthM, radPerM, airNepersPerM float64

	moments, searches sync.Pool
}

// New checks the settings, and the scene's materials at the frequency.
func New(geometry *scene.Geometry, settings schema.RadioSettings) (*Tracer, error) {
	if err := check(settings); err != nil {
		return nil, err
	}
	surfaces, err := material.Surfaces(geometry.Source, settings.FrequencyHz, settings.Scattering)
	if err != nil {
		return nil, err
	}
	if settings.Interactions > 0 {
		settings.Reflections = min(settings.Reflections, settings.Interactions)
	}
	t := &Tracer{geometry: geometry, settings: settings, surfaces: surfaces, multipleEdges: settings.Diffractions > 1, thrifty: settings.WithinDB > 0}
	t.wavelengthM = schema.SpeedOfLightMps / (1 + settings.Air.Refractivity*1e-6) / settings.FrequencyHz
	t.radPerM = 2 * math.Pi / t.wavelengthM
	t.airNepersPerM = settings.Air.AbsorptionDBPerKm * math.Ln10 / 20000
	t.flattest, t.fronts = make([]float64, len(surfaces)), slices.Clone(surfaces)
	for i, surface := range surfaces {
		t.ceilings = append(t.ceilings, ceilingOf(surface))
		if t.multipleEdges {
			t.flattest[i], t.fronts[i] = flattestCosine(surface), surface.Front()
		}
	}
	t.moments.New = func() any { return geometry.NewMoment() }
	census := geometry.Census()
	t.isTown = census.Large > townFaces
	t.detailed = isDetailed(census, settings)
	if t.detailed {
		t.tiles = make([]atomic.Int32, census.Large+census.Detail)
		t.moments.New = func() any { return geometry.NewCoarseMoment() }
	}
	t.searches.New = func() any { return &search{Tracer: t} }
	return t, nil
}

// Version changes whenever the same scene and settings would give other paths, so that no dataset mixes two.
func (t *Tracer) Version() string {
	// Version 2 let reflections leak through a sheet where there were no other paths to look for.
	if t.multipleEdges || t.detailed || t.thrifty || t.mirrorsOnly() && t.geometry.HasSheets() {
		return "3"
	}
	return "2"
}

func check(s schema.RadioSettings) error {
	if !(s.FrequencyHz >= 1e8 && s.FrequencyHz <= 3e11) {
		return schema.BadInput("the frequency is %g Hz; allowed: 100 MHz to 300 GHz", s.FrequencyHz)
	}
	for _, count := range []struct {
		name             string
		value, low, high int
	}{
		{"reflections", s.Reflections, 0, MostReflections},
		{"diffractions", s.Diffractions, 0, MostDiffractions},
		{"transmissions", s.Transmissions, 0, MostTransmissions},
		{"reflections before scattering", s.ScatteringReflections, 0, MostReflections},
		{"paths", s.Paths, 1, MostPaths},
	} {
		if count.value < count.low || count.value > count.high {
			return schema.BadInput("%d %s; allowed: %d to %d", count.value, count.name, count.low, count.high)
		}
	}
	return nil
}

// Trace returns each link's paths at one instant, strongest first. It uses this many goroutines, or one for each core
// if workers is 0.
func (t *Tracer) Trace(ctx context.Context, vehicles []schema.Vehicle, links []schema.Link, workers int) ([][]schema.Path, error) {
	return t.NewSeries().Trace(ctx, vehicles, links, workers)
}

// Series traces instants that follow each other closely, such as an episode's snapshots. It finds what Tracer.Trace
// finds, but sooner, since each link first tries the paths that the link in its place had last. It serves one
// goroutine.
type Series struct {
	// Progress counts the links of each call as they are done. It may be nil.
	Progress schema.Progress

	tracer  *Tracer
	leads   [][]lead
	forests forests
}

// NewSeries starts a series.
func (t *Tracer) NewSeries() *Series { return &Series{tracer: t} }

// Trace is Tracer.Trace for the next instant.
func (s *Series) Trace(ctx context.Context, vehicles []schema.Vehicle, links []schema.Link, workers int) ([][]schema.Path, error) {
	t := s.tracer
	s.leads = append(s.leads, make([][]lead, max(0, len(links)-len(s.leads)))...)
	if workers == 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	moment := t.moments.Get().(*scene.Moment)
	defer t.moments.Put(moment)
	if moment.Place(vehicles); t.settings.Diffractions > 0 {
		moment.FindWedges()
	}
	groups, searches := byTransmitter(links), make([]*search, workers)
	for i := range searches {
		searches[i] = t.searches.Get().(*search)
		defer t.searches.Put(searches[i])
		searches[i].moment, searches[i].number, searches[i].keptRoots = moment, i, nil
		// Only a thrifty search grows a receiver's tubes alike for every link, and only a lone one keeps all in its own store.
		if t.thrifty && workers == 1 && len(groups) > 1 {
			searches[i].keptRoots = map[schema.Antenna][]tube{}
		}
	}

	led := t.wantsAll() && len(vehicles) == 0
	if led {
		if err := s.leadToAll(ctx, searches, links); err != nil {
			return nil, searches[0].explain(err, links[0])
		}
	}
	paths := make([][]schema.Path, len(links))
	var done atomic.Int64
	s.Progress.Report(0, len(links))
	for _, numbers := range groups {
		src := &source{searches: searches, led: led, progress: func(more int) { s.Progress.Report(int(done.Add(int64(more))), len(links)) }}
		for _, number := range numbers {
			src.links, src.leads = append(src.links, links[number]), append(src.leads, s.leads[number])
		}
		found, err := src.trace(ctx)
		if err != nil {
			return nil, err
		}
		for i, number := range numbers {
			paths[number], s.leads[number] = found[i], src.leads[i]
		}
	}
	return paths, nil
}

func byTransmitter(links []schema.Link) (groups [][]int) {
	groupAt := map[schema.Antenna]int{}
	for i, link := range links {
		group, known := groupAt[link.Tx]
		if !known {
			group, groups = len(groups), append(groups, nil)
			groupAt[link.Tx] = group
		}
		groups[group] = append(groups[group], i)
	}
	return groups
}
