package beams

import (
	"math"
	"slices"
)

// Scores that differ by less than this share are tied. Rounding then cannot choose between two beams that a path
// lies exactly between, and so cannot change a label when the scenario is rotated.
const tieShare = 1e-9

type candidate struct {
	number int
	score  float64
}

// Beats reports whether a rate or a power ranks ahead of another, given who wins a tie.
func Beats(score, other float64, winsTie bool) bool {
	if math.Abs(score-other) <= tieShare*other {
		return winsTie
	}
	return score > other
}

func (c candidate) beats(other candidate) bool {
	return Beats(c.score, other.score, c.number < other.number)
}

// bounds holds the magnitudes of one end's gains, from which the search bounds a pair's amplitude.
type bounds struct {
	magnitudes []float64 // for each beam, then each term, with zeros up to a whole realBlock
	peaks      []float64 // each term's greatest magnitude
	scores     []float64 // working space, for each beam
	// order has the beams, each with the most that any pair of it can reach, highest first.
	order []candidate
}

type searchSpace struct {
	tx, rx  bounds
	laidOut bool // for the screen
	// open has the receiving beams that one transmitting beam has yet to be tried with, and their pairs' bounds.
	open, best []candidate
	pairs      []int
}

// measure gives each end the square root of a term's strength, so that their product carries all of it.
func (b *bounds) measure(e *end, strengths []float64) {
	width := roundUp(len(strengths), realBlock)
	b.magnitudes, b.peaks, b.scores = resized(b.magnitudes, len(e.beams)*width), resized(b.peaks, width), resized(b.scores, len(e.beams))
	clear(b.peaks)
	for beam := range e.beams {
		measureGains(b.of(beam), b.peaks, e.gainsOf(beam), strengths)
		clear(b.of(beam)[len(strengths):])
	}
}

func (b *bounds) of(beam int) []float64 { return b.magnitudes[beam*len(b.peaks):][:len(b.peaks)] }

func (b *bounds) rank(other *bounds) {
	b.order = b.order[:0]
	dotRealRows(b.scores, other.peaks, b.magnitudes)
	for beam, score := range b.scores {
		b.order = append(b.order, candidate{beam, score})
	}
	sortByScore(b.order)
}

func sortByScore(candidates []candidate) {
	slices.SortFunc(candidates, func(one, other candidate) int {
		if one.score > other.score {
			return -1
		}
		return 1
	})
}

// Best returns the loaded link's best pairs by the label set's criterion, best first, with ties to the lowest
// number. It returns none if no pair gathers any power. The slice is valid until the next call.
//
// The result is that of trying every pair. A pair's root mean square amplitude is at most the sum of its terms'
// (the triangle inequality), and its rate is at most that of its mean SNR (Jensen's inequality), so most pairs are
// ruled out unseen.
func (r *Rater) Best(count int) []int {
	s := &r.search
	s.best, s.pairs = s.best[:0], s.pairs[:0]
	if r.nullPower == 0 {
		return nil
	}
	if len(r.table) > 0 {
		r.bestInTable(count)
	} else {
		r.bestWithinBounds(count)
	}
	if r.halted() || s.best[0].score == 0 {
		return nil
	}
	for _, c := range s.best {
		s.pairs = append(s.pairs, c.number)
	}
	return s.pairs
}

func (r *Rater) bestWithinBounds(count int) {
	s := &r.search
	s.tx.measure(&r.tx, r.strengths)
	s.rx.measure(&r.rx, r.strengths)
	s.tx.rank(&s.rx)
	s.rx.rank(&s.tx)
	s.laidOut = false
	needed := 0.0 // the amplitude under which a pair cannot enter the list
	for _, tx := range s.tx.order {
		if tx.score < needed || r.halted() {
			break
		}
		dotRealRows(s.rx.scores, s.tx.of(tx.number), s.rx.magnitudes)
		s.open = s.open[:0]
		for _, rx := range s.rx.order {
			if rx.score < needed {
				break
			}
			if most := s.rx.scores[rx.number]; most >= needed {
				s.open = append(s.open, candidate{rx.number, most})
			}
		}
		if len(s.open) > 1 && r.tx.terms >= leastScreened {
			r.screen(tx.number, s.open)
		}
		for _, rx := range s.open {
			if rx.score >= needed {
				needed = r.try(tx.number, rx.number, count, needed)
			}
		}
	}
}

// try offers a pair if it reaches the amplitude needed, and returns what is needed from then on.
func (r *Rater) try(txBeam, rxBeam, count int, needed float64) float64 {
	if r.halted() {
		return math.Inf(1)
	}
	score := r.respond(txBeam, rxBeam)
	if score < needed*needed {
		return needed
	}
	if score > 0 && r.recipe.Criterion != ByPower {
		score = r.rateOfResponse()
	}
	if r.search.offer(candidate{txBeam*len(r.rx.beams) + rxBeam, score}, count) {
		return r.amplitudeFor(r.search.best[count-1].score)
	}
	return needed
}

// offer enters a candidate in the list if it belongs there, and reports whether it did and the list is full.
func (s *searchSpace) offer(c candidate, count int) bool {
	place := len(s.best)
	for place > 0 && c.beats(s.best[place-1]) {
		place--
	}
	if place == count {
		return false
	}
	s.best = slices.Insert(s.best[:min(len(s.best), count-1)], place, c)
	return len(s.best) == count
}

// amplitudeFor is the least amplitude that can tie with a score, less a margin for rounding.
func (r *Rater) amplitudeFor(score float64) float64 {
	score *= 1 - 100*tieShare
	if r.recipe.Criterion != ByPower {
		score = math.Expm1(score*math.Ln2) / r.recipe.PowerOverNoise
	}
	return math.Sqrt(score)
}
