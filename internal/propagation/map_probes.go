package propagation

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"beamloom/schema"
)

// Few rays from the transmitter come down into a courtyard. So rays also go the other way, from cells in shadow. Each edge of
// each face that one meets is joined with the lights on that edge, as two tubes are in meetings.go.

// prober searches from one cell at a time.
type prober struct {
	*walker
	random    *rand.Rand
	cell      int
	tried     map[wayName]struct{}
	sightings []sighting
}

const (
	raysInProbe = 48
	// leastProbedShare is the part of a cell's power so far that a way's bound must reach.
	leastProbedShare = 0.03
)

// probe draws so many cells, and searches from those that are weak.
func (m *mapper) probe(ctx context.Context, draws int, seed uint64) error {
	if len(m.emitters) == 0 {
		return nil
	}
	sightings := make([][]sighting, draws)
	err := share(m.team, draws, func(s *search, draw int) error {
		random := rand.New(rand.NewPCG(seed, uint64(draw)))
		if cell := random.IntN(len(m.open)); m.open[cell] && random.Float64() < m.oddsOfProbe(s, cell) {
			p := prober{walker: m.walkers[s.number], random: random, cell: cell, tried: map[wayName]struct{}{}}
			for number := range raysInProbe {
				rise := 2*random.Float64() - 1
				rise *= math.Sqrt(math.Abs(rise)) // most edges lie near the horizon
				p.follow(schema.FromAngles(2*math.Pi*(float64(number)+random.Float64())/raysInProbe, math.Acos(rise)))
			}
			sightings[draw] = p.sightings
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return m.spread(ctx, slices.Concat(sightings...))
}

// oddsOfProbe grow with a cell's loss beyond that of free space.
func (m *mapper) oddsOfProbe(s *search, cell int) float64 {
	const certainDB = 40
	wayM := m.cells.CentreM(cell).Sub(s.antennas[fromTx].frame.OriginM)
	return -10 * math.Log10(m.gainOf(cell)*wayM.Dot(wayM)/s.unitPower) / certainDB
}

func (p *prober) follow(direction vec) {
	s := p.search
	r := ray{atM: p.mapper.cells.CentreM(p.cell), direction: direction, field: 1}
	for {
		face, lengthM := s.moment.Cast(r.atM, r.direction)
		if face < 0 || !s.allows(int(r.count)+1) {
			return
		}
		if p.isNew(r.nameWith(onFace, face)) {
			s.moment.EachWedgeOf(face, func(wedge int32) {
				if len(p.mapper.lights[wedge]) > 0 && p.isNew(r.nameWith(onEdge, wedge)) {
					p.meetLights(&r, wedge)
				}
			})
		}
		r.atM, r.lengthM = r.atM.AddScaled(r.direction, lengthM), r.lengthM+lengthM
		if !s.bounce(&r, face, math.Abs(r.direction.Dot(s.moment.Face(face).Normal)), p.random.Float64()) {
			return
		}
	}
}

// These set the names of what a ray from a cell has met apart from those of whole ways.
const onFace, onEdge = 'f', 'e'

func (w *way) nameWith(kind byte, part int32) wayName {
	next := *w
	next.add(kind, part)
	return next.name()
}

func (p *prober) isNew(name wayName) bool {
	_, known := p.tried[name]
	p.tried[name] = struct{}{}
	return !known
}

// meetLights sights the ways that go from a light to the edge, and back along the ray.
func (p *prober) meetLights(r *ray, number int32) {
	m, s := p.mapper, p.search
	wedge := s.moment.Wedge(number)
	var image litEdge
	if !image.place(r.atM.AddScaled(r.direction, -r.lengthM), wedge) {
		return
	}
	needed := max(leastProbedShare*m.gainOf(p.cell), weakestPath) / (s.unitPower * r.field * r.field)
	for i := range m.lights[number] {
		l := &m.lights[number][i]
		if l.strength < needed {
			return
		}
		alongM := kellerM(&l.litEdge, &image)
		if !l.lights(alongM) || alongM < 0 || alongM > wedge.LengthM || !p.mayReach(r, wedge.At(alongM)) {
			continue
		}
		lengthM := vec{X: l.radiusM + image.radiusM, Y: l.alongM - image.alongM}.Length()
		share := s.diffractedShare(wedge, &l.litEdge, &image, lengthM) / lengthM
		if l.gain*share*share >= needed && s.mayJoin(l.way, r) {
			p.sight(l.way, number, r)
		}
	}
}

// mayJoin reports whether the settings allow the faces of a way and of a ray on one path, with an edge between them.
func (t *Tracer) mayJoin(w *way, r *ray) bool {
	reflections := w.reflections()
	return t.allows(int(w.count+r.count)+1) && reflections+r.reflections <= t.settings.Reflections &&
		int(w.count-w.edges)-reflections+r.transmissions <= t.settings.Transmissions
}

// sight tries the way by an edge that mayReach has just passed. That stretch's last leg is the likeliest to be blocked.
func (p *prober) sight(before *way, wedge int32, r *ray) {
	w, stretch := *before, &p.search.route
	w.add(schema.Diffraction, wedge)
	for i := r.count - 1; i >= 0; i-- {
		w.add(r.kinds[i], r.parts[i])
	}
	name := w.name()
	if slices.Contains(p.mapper.spreadTo[p.cell], name) || !p.isNew(name) || !p.search.moment.Clear(stretch.legM(len(stretch.stops))) {
		return
	}
	if power := float64(p.try(&w, p.cell).Power); power > 0 {
		p.sightings = append(p.sightings, sighting{lead{way: w, power: power}, name, int32(p.cell), nil})
	}
}

// mayReach reports whether the ray's faces lead from the cell to a point. The search's route is then that stretch.
func (p *prober) mayReach(r *ray, pointM vec) bool {
	s, stretch := p.search, &p.search.route
	stretch.txM, stretch.rxM, stretch.stops, stretch.lengthM = p.mapper.cells.CentreM(p.cell), pointM, stretch.stops[:0], 0
	return stretch.addStretch(s.moment, &r.way, 0, int(r.count), stretch.txM, pointM) && stretch.mayLieOnFaces(s.moment)
}
