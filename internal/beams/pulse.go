package beams

import "math"

// tailTaps is how far the taps run past a link's last path. By then a pulse with roll-off 0.1 is under 0.001.
const tailTaps = 16

// addPulse adds the raised-cosine pulse d(n - delay) for n below count to taps[n mod len(taps)]. Taps that are a
// whole OFDM symbol apart have the same phase on every subcarrier, so they can be folded.
func addPulse(taps []float64, delay, rollOff float64, count int) {
	sine, window := pulseStart(delay, rollOff)
	turn := phasor(math.Pi * rollOff)
	for n, slot := 0, 0; n < count; n++ {
		t := float64(n) - delay
		edge := 1 - 2*rollOff*math.Abs(t)
		switch {
		case t == 0:
			taps[slot]++
		case math.Abs(edge) < leastEdge:
			taps[slot] += sine / t * math.Pi / 2 * sinc(edge/2) / (2 - edge)
		default:
			taps[slot] += sine * real(window) / (t * edge * (2 - edge))
		}
		sine, window = -sine, window*turn
		slot++
		if slot == len(taps) {
			slot = 0
		}
	}
}

// Under leastEdge the window's cosine and its divisor vanish together.
const leastEdge = 1e-3

// pulseStart gives sin(π(n - delay))/π, which from tap to tap only changes sign, and the phasor whose real part is
// cos(π·rollOff·(n - delay)), both at n = 0.
func pulseStart(delay, rollOff float64) (sine float64, window complex128) {
	nearest := math.Round(delay)
	return math.Sin(math.Pi*(nearest-delay)) * float64(1-2*(int(nearest)%2)) / math.Pi, phasor(-math.Pi * rollOff * delay)
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}
