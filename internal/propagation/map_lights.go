package propagation

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// light is a wave that reaches a stretch of an edge. One that has met other edges stands in for its wave with a point
// source as far back as its way is long, so it only suggests where its paths are.
type light struct {
	litEdge
	// gain is about its power, relative to a free wave, and strength that over the square of its length.
	gain, strength float64
	// way leads up to the edge.
	way *way
}

const (
	// An edge keeps the mostLights strongest waves that have met other edges, for each stretchM of its length.
	stretchM   = 6
	mostLights = 8
)

// lightKey names one way's light on one stretch.
type lightKey struct {
	way            wayName
	wedge, stretch int32
}

func (l *light) key() lightKey {
	return lightKey{l.way.name(), l.wedge, int32((l.fromM + l.toM) / 2 / stretchM)}
}

// lightFrom returns the light of a way that comes from a point to a place on an edge, which it reaches after lengthM.
func (s *search) lightFrom(w *way, fromM vec, number int32, alongM, lengthM, field float64) (l light, found bool) {
	wedge := s.moment.Wedge(number)
	pointM := wedge.At(alongM)
	l = light{litEdge{wedge: number, fromM: alongM - stretchM, toM: alongM + stretchM}, field * field, field * field / (lengthM * lengthM), nil}
	// A ray along a face must count as in the air.
	const hairM = 1e-3
	if !l.place(pointM.AddScaled(fromM.Sub(pointM).Unit(), lengthM).AddScaled(wedge.IntoAir(), hairM), wedge) {
		return l, false
	}
	l.way = new(*w)
	return l, true
}

// addLights files lights under their wedges, strongest first.
func (m *mapper) addLights(lights []light) {
	var changed []int32
	for i := range lights {
		l := &lights[i]
		if l.way.edges > 0 {
			if m.litBy[l.key()] {
				continue
			}
			m.litBy[l.key()] = true
		}
		m.lights[l.wedge], changed = append(m.lights[l.wedge], *l), append(changed, l.wedge)
	}
	slices.Sort(changed)
	for _, wedge := range slices.Compact(changed) {
		slices.SortStableFunc(m.lights[wedge], func(a, b light) int { return cmp.Compare(b.strength, a.strength) })
		room := mostLights * int(math.Ceil(m.team[0].moment.Wedge(wedge).LengthM/stretchM))
		m.lights[wedge] = slices.DeleteFunc(m.lights[wedge], func(l light) bool {
			if l.way.edges > 0 {
				room--
			}
			return l.way.edges > 0 && room < 0
		})
	}
}

// beginLights takes the lights of the tubes, and those that come over the skyline to the edges near the cells.
func (m *mapper) beginLights(ctx context.Context) error {
	if m.settings.Diffractions == 0 {
		return nil
	}
	m.lights, m.litBy = make([][]light, m.team[0].moment.WedgeCount()), map[lightKey]bool{}
	lights := make([]light, len(m.emitters))
	for i, e := range m.emitters {
		slideM := e.alongM - max(e.fromM, min(e.alongM, e.toM))
		lights[i] = light{e.litEdge, e.tube.gain, e.tube.gain / (e.radiusM*e.radiusM + slideM*slideM), new(way)}
		lights[i].way.addTube(e.tube, fromTx)
	}
	if m.addLights(lights); !m.multipleEdges {
		return nil
	}
	const wedgesAtOnce = 256
	over := make([][]light, (len(m.lights)+wedgesAtOnce-1)/wedgesAtOnce)
	err := share(m.team, len(over), func(s *search, batch int) error {
		for number := batch * wedgesAtOnce; number < min((batch+1)*wedgesAtOnce, len(m.lights)); number++ {
			over[batch] = m.appendSkylights(over[batch], s, int32(number))
		}
		return ctx.Err()
	})
	m.addLights(slices.Concat(over...))
	return err
}

func (m *mapper) appendSkylights(lights []light, s *search, number int32) []light {
	const farthestM, offEdgeM, mostEdges = 60, 0.02, 3
	wedge, k, r := s.moment.Wedge(number), &s.skyline, &s.route
	stretches := math.Ceil(wedge.LengthM / stretchM)
	for i := range int(stretches) {
		alongM := wedge.LengthM * (float64(i) + 0.5) / stretches
		targetM := wedge.At(alongM).AddScaled(wedge.IntoAir(), offEdgeM)
		s.antennas[fromRx].frame.OriginM = targetM
		if r.begin(s); m.cells.DistanceM(targetM) > farthestM || s.moment.Clear(r.txM, r.rxM) || !k.stretch(s.moment, r.txM, r.rxM) {
			continue
		}
		w, found := k.way(s.moment)
		if !found || w.edges > mostEdges || slices.Contains(w.parts[:w.count], number) {
			continue
		}
		field := s.overKnives(r)
		if l, found := s.lightFrom(&w, r.stops[len(r.stops)-1].pointM, number, alongM, r.lengthM, math.Hypot(real(field), imag(field))); found {
			lights = append(lights, l)
		}
	}
	return lights
}
