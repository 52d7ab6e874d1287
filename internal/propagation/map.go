package propagation

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"beamloom/internal/propagation/grid"
	"beamloom/internal/scene"
	"beamloom/schema"
)

// A coverage map sums the power of the paths to the centre of every cell, without a search for each.
//
//	paths that only reflect and pass walls   the transmitter's tubes are drawn onto the grid: map_tubes.go
//	paths with edges, or off detail          rays find their ways (map_rays.go, with map_shots.go and map_finder.go), and each is
//	                                         solved for the cells around, as far as it goes: map_spread.go and map_walker.go
//	more of those, in deep shadow            rays from the cells (map_probes.go) meet the waves on the edges: map_lights.go
//	the path over the skyline                is tried for every cell: map_skyline.go
//	diffuse paths                            are interpolated between cells that are traced: map_diffuse.go
//
// Each cell takes its paths in an order that does not depend on the goroutines.

// MapRequest is one transmitter and the cells that it may reach. Their antennas face +x.
type MapRequest struct {
	Tx       schema.Antenna
	Rx       schema.Element
	Grid     *grid.Grid
	Vehicles []schema.Vehicle
	// NewWeakener, unless it is nil, makes a function for one goroutine that weakens paths for plants and weather.
	NewWeakener func() func(schema.Link, []schema.Path)
	// RaysPerCell is how many of each cell's strongest paths to keep.
	RaysPerCell int
	// Effort multiplies the number of rays that look for ways. It must be above 0.
	Effort float64
	// Progress counts rounds of those rays. It may be nil.
	Progress schema.Progress
}

// Map has an entry for each cell.
type Map struct {
	// Gains are the sums of the paths' Power.
	Gains []float64
	Rays  [][]Ray
}

// Ray is as much of a path as the transmitter's beams need.
type Ray struct {
	Power, AzimuthRad, ZenithRad float32
	// PortGains is as in a Path.
	PortGains []complex128
}

// mapper makes one map.
type mapper struct {
	*Tracer
	MapRequest
	Map
	cells *grid.Scanner // from the geometry's origin
	team  []*search
	// weakeners has one for each of the team, if any.
	weakeners []func(schema.Link, []schema.Path)
	// drawnDepth is the most faces on a path of the tubes that were drawn.
	drawnDepth int

	emitters []emitter
	// lights has those of each wedge, and litBy names all that have come by way of other edges.
	lights [][]light
	litBy  map[lightKey]bool
	// finds are the shots that have lately found a new way, each the more often the more that added.
	finds []shot

	// These have an entry for each cell: whether it can be reached, its path over knife edges, and its ways so far.
	open     []bool
	skylines []Ray
	spreadTo [][]wayName
	// walkers has one for each of the team.
	walkers []*walker
}

// Map sums all paths that matter, so the tracer's number of paths does not count.
func (t *Tracer) Map(ctx context.Context, request MapRequest) (*Map, error) {
	settings := t.settings
	m := &mapper{Tracer: t, MapRequest: request, cells: grid.NewScanner(request.Grid.From(t.geometry.OriginM))}
	m.Gains = make([]float64, m.cells.Cells())
	if m.RaysPerCell > 0 {
		m.Rays = make([][]Ray, m.cells.Cells())
	}
	moment := t.moments.Get().(*scene.Moment)
	if moment.Place(m.Vehicles); settings.Diffractions > 0 {
		moment.FindWedges()
	}
	for number := range runtime.GOMAXPROCS(0) {
		m.team = append(m.team, &search{Tracer: t, moment: moment, number: number})
		if m.NewWeakener != nil {
			m.weakeners = append(m.weakeners, m.NewWeakener())
		}
	}
	if txM := m.Tx.Pose.PositionM.Sub(t.geometry.OriginM); !moment.Clear(txM, txM) {
		return &m.Map, nil // inside a vehicle
	}
	drewAll, err := m.drawTubes(ctx)
	if err != nil || drewAll && settings.Diffractions == 0 && !settings.Scattering && !t.detailed {
		return &m.Map, err
	}
	m.open = m.cells.Open(moment, func(cell int) bool { return m.Gains[cell] > 0 || settings.Transmissions > 0 })
	m.skylines, m.spreadTo = make([]Ray, len(m.open)), make([][]wayName, len(m.open))
	for _, s := range m.team {
		m.walkers = append(m.walkers, &walker{mapper: m, search: s})
	}
	if t.multipleEdges {
		if err := m.addSkylines(ctx); err != nil {
			return nil, err
		}
	}
	if err := m.addLaunched(ctx, !drewAll || t.detailed); err != nil {
		return nil, err
	}
	if err := m.addDiffuse(ctx); err != nil {
		return nil, err
	}
	m.keepSkylines()
	return &m.Map, nil
}

func (m *mapper) linkTo(cell int) schema.Link {
	return schema.Link{Tx: m.Tx, Rx: schema.Antenna{Pose: schema.Pose{PositionM: m.Grid.CentreM(cell)}, Element: m.Rx}}
}

// aim readies a search for routes to cells, which then need only set the receiver's place.
func (m *mapper) aim(s *search) {
	link, overOneMetre := m.linkTo(0), m.wavelengthM/(4*math.Pi)
	s.antennas = [2]antenna{placeAntenna(link.Tx, m.geometry.OriginM), placeAntenna(link.Rx, m.geometry.OriginM)}
	s.peakGain = m.Tx.Element.PeakGain() * m.Rx.PeakGain()
	s.unitPower = overOneMetre * overOneMetre * s.peakGain
}

// rayOf weakens a path to a cell.
func (m *mapper) rayOf(s *search, cell int, path schema.Path) Ray {
	if m.weakeners != nil {
		paths := []schema.Path{path}
		m.weakeners[s.number](m.linkTo(cell), paths)
		path = paths[0]
	}
	return Ray{float32(path.Power()), float32(path.DepartureAzimuthRad), float32(path.DepartureZenithRad), path.PortGains}
}

// add serves one goroutine for each cell.
func (m *mapper) add(cell int, ray Ray) {
	const leastShare = 0.01
	m.Gains[cell] += float64(ray.Power)
	if m.Rays == nil || float64(ray.Power) <= leastShare*m.Gains[cell] {
		return
	}
	rays := m.Rays[cell]
	at, _ := slices.BinarySearchFunc(rays, ray, func(a, b Ray) int { return cmp.Compare(b.Power, a.Power) })
	m.Rays[cell] = slices.Insert(rays, at, ray)[:min(len(rays)+1, m.RaysPerCell)]
}
