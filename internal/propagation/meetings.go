package propagation

import (
	"math"
	"math/cmplx"
	"slices"

	"beamloom/internal/scene"
)

// A path with one edge is a ray from an image of the transmitter to the edge, and on to an image of the receiver. Both
// rays make the same angle with the edge (Keller's law). So if one half-plane is turned about the edge until it continues
// the other, the path is a straight line:
//
//	a ·                       radius a         A litEdge holds an image's radius, its place along the edge,
//	     \                                     and the stretch of the edge that its tube shines on.
//	=======\================  the edge
//	          \               radius b         length² = (radius a + radius b)² + (along a - along b)²
//	             · b                           point   = (along a·radius b + along b·radius a)/(radius a + radius b)

// meetings pairs the tubes from the two ends that shine on the same wedge. Each pair is tried once, when the later of the
// two arrives.
type meetings struct {
	visits    ledger[visit]    // by wedge
	crossings ledger[crossing] // by face
	// crossers are the tubes whose edges may send rays on along a face.
	crossers [2][]*tube
	crossing crossing // the one at hand
	// direct holds the visits straight from each antenna, and directAt finds them by place, once that is needed.
	direct   [2][]visit
	directAt [2]*scene.Targets
	nearest  [2][]nearEdge
}

// ledger holds both ends' arrivals at each wedge or face that has had any.
type ledger[T any] struct {
	pages  [][2][]T
	pageOf numberTable
}

func (l *ledger[T]) clear(count int) {
	l.pages = l.pages[:0]
	l.pageOf.clear(count)
}

func (l *ledger[T]) has(number int32) bool { return l.pageOf.get(number) >= 0 }

func (l *ledger[T]) at(number int32) *[2][]T {
	page := l.pageOf.get(number)
	if page < 0 {
		page = int32(len(l.pages))
		l.pageOf.set(number, page)
		l.pages = slices.Grow(l.pages, 1)[:page+1]
		l.pages[page][fromTx], l.pages[page][fromRx] = l.pages[page][fromTx][:0], l.pages[page][fromRx][:0]
	}
	return &l.pages[page]
}

// visit is a tube's arrival at a wedge.
type visit struct {
	litEdge
	tube                       *tube
	gain                       float64
	reflections, transmissions int8
}

func (v *visit) set(t *tube, edge *litEdge) {
	v.litEdge, v.tube, v.gain, v.reflections, v.transmissions = *edge, t, t.gain, t.reflections, t.transmissions
}

// appendVisit spares the copy that append would make.
func appendVisit(visits []visit, t *tube, edge *litEdge) []visit {
	visits = slices.Grow(visits, 1)[:len(visits)+1]
	visits[len(visits)-1].set(t, edge)
	return visits
}

// beginMeetings forgets the last link's visits, and lists the wedges that each antenna sees.
func (s *search) beginMeetings(roots [2][]tube) {
	s.visits.clear(s.moment.WedgeCount())
	for end := range roots {
		direct := s.direct[end][:0]
		for i := range roots[end] {
			root := &roots[end][i]
			s.growAsNeeded(root, end, s.longestM(1, 0))
			for j := range root.edges {
				direct = appendVisit(direct, root, &root.edges[j])
			}
		}
		s.direct[end], s.directAt[end], s.crossers[end] = direct, nil, s.crossers[end][:0]
	}
}

// meet tries the diffracted paths that join this tube with the other end's so far.
func (s *search) meet(t *tube, edge *litEdge, end int) {
	visits := s.visits.at(edge.wedge)
	s.pair(t, edge, visits[1-end], end)
	visits[end] = appendVisit(visits[end], t, edge)
}

// meetDirect serves a tube that may not branch again. Only the wedges that the other antenna sees can matter to it, and
// looking those up costs far less than finding all that the tube meets.
func (s *search) meetDirect(t *tube, end int, reachM float64) {
	direct := s.direct[1-end]
	if s.directAt[1-end] == nil {
		s.directAt[1-end] = scene.NewTargets(len(direct), func(i int) (vec, vec) {
			wedge := s.moment.Wedge(direct[i].wedge)
			return wedge.At(direct[i].fromM), wedge.At(direct[i].toM)
		})
	}
	s.directAt[1-end].Near(&t.View, reachM, func(i int32) bool {
		other := &direct[i]
		wedge := s.moment.Wedge(other.wedge)
		if fromM, toM := stretchIn(&t.Camera, &t.Window, wedge); fromM < toM {
			if edge := (litEdge{wedge: other.wedge, fromM: fromM, toM: toM}); edge.place(t.Camera.ApexM, wedge) {
				s.pair(t, &edge, direct[i:i+1], end)
			}
		}
		return true
	})
}

// pair tries the paths that join this end's tube, at an edge, with each of some visits from the other.
func (s *search) pair(t *tube, v *litEdge, others []visit, end int) {
	reflections, transmissions := int8(s.settings.Reflections)-t.reflections, int8(s.settings.Transmissions)-t.transmissions
	for i := range others {
		// These are the length and the point of the drawing above, the point without its division.
		other := &others[i]
		radiiM := v.radiusM + other.radiusM
		scaled := v.alongM*other.radiusM + other.alongM*v.radiusM
		lengthM2 := radiiM*radiiM + (v.alongM-other.alongM)*(v.alongM-other.alongM)
		// Each test fails often and at random, but few pairs pass all. So they share one branch.
		if anyNegative(
			scaled-v.fromM*radiiM, v.toM*radiiM-scaled, // the point lies in this tube's stretch
			scaled-other.fromM*radiiM, other.toM*radiiM-scaled, // and in the other's
			t.gain*other.gain-s.floor*lengthM2,                                           // it would be strong enough if the edge took nothing
			float64((reflections-other.reflections)|(transmissions-other.transmissions)), // the settings allow both tubes' faces
		) {
			continue
		}
		lengthM := math.Sqrt(lengthM2)
		share := s.diffractedShare(s.moment.Wedge(v.wedge), v, &other.litEdge, lengthM)
		if s.mayKeep(t.gain*other.gain*share*share, lengthM) {
			var tubes [2]*tube
			tubes[end], tubes[1-end] = t, other.tube
			s.tryDiffracted(tubes, v.wedge)
		}
	}
}

func anyNegative(a, b, c, d, e, f float64) bool {
	signs := math.Float64bits(a) | math.Float64bits(b) | math.Float64bits(c)
	return (signs|math.Float64bits(d)|math.Float64bits(e)|math.Float64bits(f))>>63 != 0
}

// diffractedShare bounds a diffracted field relative to a free one of the same length.
//
// In utd.go that ratio is a sum of four terms scale·cot(β/2n)·F, with β = π ± (φa ± φb), scale = 1/(2n·√(2πkL)) and
// L = radius a·radius b/length. A face's reflection only weakens its term. Since |F| ≤ 1, a term is at most
// scale·|cot(β/2n)|. Towards its boundary that grows without limit, but the term itself rises only to the 1/2 of a knife
// edge. So each counts as the lesser of the two.
//
// The four cotangents come from two sines and cosines: exp(jβ/2n) is a product of exp(jφa/2n), exp(jφb/2n), their
// conjugates and Wedge.HalfTurn, and the cotangent is its real part over its imaginary one.
func (s *search) diffractedShare(wedge *scene.Wedge, a, b *litEdge, lengthM float64) float64 {
	n := wedge.OpenRad / math.Pi
	turnA, turnB := cmplx.Rect(1, a.angleRad(wedge)/(2*n)), cmplx.Rect(1, b.angleRad(wedge)/(2*n))
	scale := 1 / (2 * n * math.Sqrt(2*math.Pi*s.radPerM*a.radiusM*b.radiusM/lengthM))
	sum := 0.0
	for _, z := range [2]complex128{turnA * turnB, turnA * cmplx.Conj(turnB)} {
		for _, z := range [2]complex128{wedge.HalfTurn * z, wedge.HalfTurn * cmplx.Conj(z)} {
			if cos, sin := scale*math.Abs(real(z)), math.Abs(imag(z)); cos < sin/2 {
				sum += cos / sin
			} else {
				sum += 0.5
			}
		}
	}
	return sum
}
