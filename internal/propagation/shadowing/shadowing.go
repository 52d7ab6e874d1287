// Package shadowing weakens paths for what they pass and do not bounce off: people, cyclists, drones, trees, hedges, rain
// and fog. It works on the paths of any ray tracer, which is shown only the road vehicles.
package shadowing

import (
	"cmp"
	"math"
	"slices"

	"beamloom/internal/propagation"
	"beamloom/schema"
)

type vec = schema.Vec3

// Model is one scene at one carrier. It is safe for concurrent use.
type Model struct {
	wavelengthM float64
	plants      *plantTree // nil without plants
	leaves      leaves
	rain        rain
	fog         fog
}

// New indexes the scene's plants.
func New(plants []schema.Plant, frequencyHz float64) *Model {
	return &Model{
		wavelengthM: schema.SpeedOfLightMps / frequencyHz, plants: newPlantTree(slices.Clone(plants)),
		leaves: leavesAt(frequencyHz), rain: rainAt(frequencyHz), fog: fogAt(frequencyHz),
	}
}

// Split returns the road vehicles, which a ray tracer takes, and the rest, which Weaken does.
func Split(all []schema.Vehicle) (road, soft []schema.Vehicle) {
	isSoft := func(v schema.Vehicle) bool { return v.Class != schema.RoadVehicle }
	if !slices.ContainsFunc(all, isSoft) {
		return all, nil
	}
	for _, vehicle := range all {
		if isSoft(vehicle) {
			soft = append(soft, vehicle)
		} else {
			road = append(road, vehicle)
		}
	}
	return road, soft
}

// Widened asks a ray tracer for more than a fixed number of paths, since weakening changes which are the strongest.
func Widened(settings schema.RadioSettings) schema.RadioSettings {
	const spare = 50
	if settings.WithinDB == 0 && settings.Paths > 0 && settings.Paths < propagation.MostPaths {
		settings.Paths = min(settings.Paths+spare, propagation.MostPaths)
	}
	return settings
}

// Moment is the scene at one instant. It serves one goroutine.
type Moment struct {
	*Model
	weather schema.Weather
	bodies  []schema.Vehicle
	screens []screen
	points  []vec
}

// At places what moves. soft holds no road vehicle.
func (m *Model) At(soft []schema.Vehicle, weather schema.Weather) *Moment {
	moment := &Moment{Model: m, weather: weather, bodies: soft}
	for _, body := range soft {
		moment.screens = append(moment.screens, screenOf(body))
	}
	return moment
}

// isOwnFrame reports whether a body is a drone that carries an end of the link. Its open frame hides nothing from there.
func (m *Moment) isOwnFrame(body int, link *schema.Link) bool {
	return m.screens[body].flies && (m.bodies[body].ID == link.Rx.Name || m.bodies[body].ID == link.Tx.Name)
}

// Clear reports whether Weaken would change nothing.
func (m *Moment) Clear() bool {
	return m.plants == nil && len(m.screens) == 0 && m.weather.RainMmPerH == 0 && m.weather.VisibilityM == 0
}

// Weaken changes the gains of a link's paths in place, and sorts them again, strongest first.
func (m *Moment) Weaken(link schema.Link, paths []schema.Path) {
	if m.Clear() {
		return
	}
	for i := range paths {
		path := &paths[i]
		factor := m.factor(link, path)
		path.Gain, path.PortGains = path.Gain*factor, slices.Clone(path.PortGains)
		for port := range path.PortGains {
			path.PortGains[port] *= factor
		}
	}
	slices.SortStableFunc(paths, func(a, b schema.Path) int { return cmp.Compare(b.Power(), a.Power()) })
}

// leg is a straight part of a path. beforeM and afterM are the path's lengths from the last place where the wave set out
// anew, and to the next: an antenna, an edge or a scatterer. They give the size of the Fresnel zones.
type leg struct {
	fromM, direction         vec
	lengthM, beforeM, afterM float64
}

func (m *Moment) factor(link schema.Link, path *schema.Path) complex128 {
	m.points = append(append(append(m.points[:0], link.Tx.Pose.PositionM), path.PointsM...), link.Rx.Pose.PositionM)
	lengthOf := func(i int) float64 { return m.points[i+1].Sub(m.points[i]).Length() }
	setsOutAnew := func(point int) bool {
		return point > len(path.Interactions) || path.Interactions[point-1] == schema.Diffraction ||
			path.Interactions[point-1] == schema.Scatter
	}
	factor, totalM, inLeavesM, beforeM := complex(1, 0), 0.0, 0.0, 0.0
	for i := range len(m.points) - 1 {
		l := leg{fromM: m.points[i], lengthM: lengthOf(i), beforeM: beforeM}
		for next := i + 1; !setsOutAnew(next); next++ {
			l.afterM += lengthOf(next)
		}
		totalM, beforeM = totalM+l.lengthM, beforeM+l.lengthM
		if setsOutAnew(i + 1) {
			beforeM = 0
		}
		if l.lengthM == 0 {
			continue
		}
		l.direction = m.points[i+1].Sub(l.fromM).Scale(1 / l.lengthM)
		for s := range m.screens {
			if !m.isOwnFrame(s, &link) {
				factor *= m.screens[s].factor(&l, m.wavelengthM)
			}
		}
		m.plants.visit(&l, func(p *plant) {
			inLeavesM += p.depthM(&l)
			factor *= p.trunk.factor(&l, m.wavelengthM)
		})
	}
	perKm := m.rain.dBPerKm(m.weather.RainMmPerH, path.DepartureZenithRad, link.Tx.Element.Polarization) +
		m.fog.dBPerKm(m.weather.VisibilityM)
	return factor * complex(math.Pow(10, -(m.leaves.lossDB(inLeavesM)+perKm*totalM/1000)/20), 0)
}

func legBetween(fromM, toM vec) leg {
	return leg{fromM: fromM, direction: toM.Sub(fromM).Unit(), lengthM: toM.Sub(fromM).Length()}
}

// BodyInTheWay names the first person, cyclist or drone that cuts a link's straight line, or is empty. It goes by the shapes
// that weaken the paths, so that the line of sight ends where the fade begins.
func (m *Moment) BodyInTheWay(link schema.Link) (id string) {
	l, nearestM := legBetween(link.Tx.Pose.PositionM, link.Rx.Pose.PositionM), math.Inf(1)
	for i := range m.screens {
		if s := &m.screens[i]; !m.isOwnFrame(i, &link) && s.cuts(&l) {
			if awayM := s.centerM.Sub(l.fromM).Length(); awayM < nearestM {
				id, nearestM = m.bodies[i].ID, awayM
			}
		}
	}
	return id
}

// Blocker names the first plant whose leaves or trunk cut the straight line between two points, or is empty.
func (m *Model) Blocker(fromM, toM vec) (name string) {
	l, nearestM := legBetween(fromM, toM), math.Inf(1)
	m.plants.visit(&l, func(p *plant) {
		if awayM := p.frame.OriginM.Sub(fromM).Length(); awayM < nearestM && (p.depthM(&l) > 0 || p.trunk.cuts(&l)) {
			name, nearestM = cmp.Or(p.name, "foliage"), awayM
		}
	})
	return name
}
