package propagation

import (
	"math"

	"beamloom/internal/scene"
	"beamloom/internal/scene/convex"
)

// With `paths: auto` the search may pass over paths that add little to a link's beams and delay spread, and would take
// most of the time. These are its rules.

func (t *Tracer) meetsHalfway() bool {
	return t.settings.Transmissions == 0 && (t.settings.Diffractions == 0 || t.thrifty)
}

// weighsTubes reports whether an end's tubes serve only to find edges, and so are followed only as far as they promise any.
func (t *Tracer) weighsTubes(end int) bool { return t.thrifty && (end == fromRx || t.meetsHalfway()) }

// promise estimates, up to a constant, how many kept paths with an edge go by way of a tube. Fewer than one tube in a hundred
// carries any, and those that do tend to be strong and wide, to head for the other antenna, and to have many reflections left:
//
//	promise = gain · broadness · √(solid angle / turn) / 2^depth / (1 + 5E²/λL)²
//
// Here turn is 1 - cos of the angle from the tube to the other antenna, and E the height by which its lowest ray would pass
// over that antenna after the shortest way L. An edge that turns a ray by more than a Fresnel zone leaves little of it.
func (s *search) promise(t *tube, end int, shortestM float64) float64 {
	const leastTurn = 0.02
	axis := t.Camera.Direction(convex.Point{U: (t.rect.Low.U + t.rect.High.U) / 2, V: (t.rect.Low.V + t.rect.High.V) / 2})
	way := s.antennas[1-end].frame.OriginM.Sub(t.aperture.LowM.Add(t.aperture.HighM).Scale(0.5))
	turn := 1 + leastTurn - axis.Dot(way)/math.Sqrt(axis.Dot(axis)*way.Dot(way)+1e-30)
	overM := s.passesOverM(t, end, shortestM)
	climb := 1 + 5*overM*overM/(s.wavelengthM*shortestM)
	partners := min(1, float64(s.settings.Reflections+s.settings.Transmissions)/6) // fewer faces on a path leave it fewer tubes to meet
	return partners * t.gain * float64(t.broadness) * math.Sqrt(t.Window.Area()/turn) / (float64(int(1)<<t.depth()) * climb * climb)
}

// broadness is about the share of its power that a narrow face, such as a pole's, reflects after this way. The rays from its
// two rims cancel the rest.
func (t *Tracer) broadness(face *scene.Face, wayM float64) float32 {
	if !face.IsDetail {
		return 1
	}
	return min(1, 3*face.WidthM*face.WidthM/float32(t.wavelengthM*wayM))
}

// standing weighs a tube's promise by its ceiling. Paths far under the strongest count only towards the delay spread, which
// can spare a few.
func (s *search) standing(ceiling float64) float64 {
	const least, most = 0.25, 2
	if len(s.best.paths) == 0 {
		return most
	}
	return max(least, min(2*ceiling*s.unitPower/s.best.paths[0].Power(), most))
}

// What a tube must promise for each thing that can be done with it, from the cheapest up. Ten times as much would save a
// fifth of the time, but lose paths within 6 dB of the strongest.
const (
	promiseToMeet  = 6e-6 // with the edges that the other antenna sees
	promiseToGrow  = 4e-5
	promiseToCross = 3e-3 // the faces beside its edges
)

// inShadow raises a tube's promise on a link so weak that paths with less than the usual gain are kept.
func (s *search) inShadow(promise, shortestM float64) float64 {
	const usualGain = 2.5e-5
	if promise >= promiseToCross {
		return promise
	}
	return promise * max(1, usualGain/s.neededGain(shortestM))
}

// isPastEdges reports whether a tube has met too much, with a wall among it, to go on to an edge.
func (t *Tracer) isPastEdges(u *tube) bool {
	const mostFaces = 3
	return t.thrifty && u.transmissions > 0 && u.depth() > mostFaces
}

// townFaces is the number of large faces from which a scene has mostly thin tubes.
const townFaces = 1000

// dropsSlivers reports whether thin, weak tubes are left out: in a town, and behind walls, each of which doubles them.
func (t *Tracer) dropsSlivers() bool { return t.thrifty && (t.isTown || t.settings.Transmissions > 0) }

// isSliver weighs a tube's solid angle, and so its odds of holding a path, by its ceiling. One that could just reach the
// floor needs leastSr, and one that could give the strongest path a ten-thousandth of that.
func (s *search) isSliver(t *tube, ceiling float64) bool {
	const leastSr, leastThroughWallsSr = 0.01, 0.1
	if !s.dropsSlivers() {
		return false
	}
	floor := s.floor
	if s.isTown && s.settings.Transmissions > 0 && t.reflections > 0 && t.depth() > 2 {
		// A town's walls multiply such tubes without end, so in deep shadow their floor stops at a share of the free
		// power, which is four times as high for each further face.
		leastOfFree := math.Ldexp(1e-6, 2*(t.depth()-3))
		floor = max(floor, s.ceilingAt(leastOfFree, s.antennas[fromRx].frame.OriginM.Sub(s.antennas[fromTx].frame.OriginM).Length()))
	}
	if t.transmissions > 0 {
		return ceiling*t.Window.Area() < floor*leastThroughWallsSr
	}
	return s.isTown && ceiling*t.Window.Area() < floor*leastSr
}

// waitsForALink reports whether a tube is too deep to be grown before a link asks for it.
func (t *Tracer) waitsForALink(u *tube) bool { return t.weighsTubes(fromTx) && u.depth() >= 2 }
