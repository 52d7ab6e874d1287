package propagation

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// emitter is a stretch of an edge that a tube lights.
type emitter struct {
	tube *tube
	litEdge
	// endsAt is the sum of the weights up to and with its own, by which rays are dealt.
	endsAt float64
}

// addEmitter weighs an edge by the angle that it spans and by its field, not its power, since weak ones serve the deepest shadows.
func (m *mapper) addEmitter(t *tube, edge litEdge) {
	middleM := m.team[0].moment.Wedge(edge.wedge).At((edge.fromM + edge.toM) / 2)
	wayM := middleM.Sub(t.Camera.ApexM).Length() + m.cells.DistanceM(middleM)
	endsAt := max(edge.toM-edge.fromM, 0) * math.Sqrt(t.gain) / wayM
	if len(m.emitters) > 0 {
		endsAt += m.emitters[len(m.emitters)-1].endsAt
	}
	m.emitters = append(m.emitters, emitter{t, edge, endsAt})
}

// shot is all that decides where a ray starts and how edges turn it. Its lots are between 0 and 1.
type shot struct {
	// emitter is -1 for the transmitter, whose ray takes its direction from along and the second turn.
	emitter int32
	along   float32
	turns   [MostDiffractions]turn
	// seeksEdge sends the ray to an edge of the first face that it meets.
	seeksEdge bool
}

// turn is an angle from an edge's shadow boundary, or from its reflection boundary.
type turn struct {
	lot        float32
	fromMirror bool
}

// freshShot takes the emitter at a place in the list, from 0 to 1.
func (m *mapper) freshShot(random *rand.Rand, place float64, fromTransmitter bool) shot {
	const mirrorShare, seekingShare = 0.3, 0.2
	s := shot{emitter: -1, along: random.Float32(), seeksEdge: random.Float64() < seekingShare}
	for i := range s.turns {
		s.turns[i] = turn{random.Float32(), random.Float64() < mirrorShare}
	}
	if len(m.emitters) > 0 && (!fromTransmitter || random.IntN(2) == 0) {
		number, _ := slices.BinarySearchFunc(m.emitters, place*m.emitters[len(m.emitters)-1].endsAt,
			func(e emitter, at float64) int { return cmp.Compare(e.endsAt, at) })
		s.emitter = int32(number)
	}
	return s
}

// varied moves a shot by a little or by much. An emitter's neighbours in the list lie near it.
func (m *mapper) varied(random *rand.Rand, s shot) shot {
	const finest, neighbours = 1e-3, 4
	vary := func(lot *float32, widest float64) {
		*lot = float32(fraction(float64(*lot) + widest*math.Exp(math.Log(finest)*random.Float64())*(random.Float64()-0.5)))
	}
	vary(&s.turns[0].lot, 1)
	vary(&s.turns[1].lot, 1)
	if s.emitter < 0 {
		vary(&s.along, 1)
		return s
	}
	vary(&s.along, 10)
	if random.IntN(3) == 0 {
		s.emitter = max(0, min(s.emitter+random.Int32N(2*neighbours+1)-neighbours, int32(len(m.emitters)-1)))
	}
	return s
}
