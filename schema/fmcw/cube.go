package fmcw

import "math"

// Cube returns the receiver's samples in √mW, as [channel][chirp][sample].
func (f *Frame) Cube() []complex64 {
	if len(f.cube) > 0 {
		return f.cube
	}
	samples := f.radar.Samples
	f.grid = resized(f.grid, 3*samples*f.rowLength)
	noise, tones := f.grid[:samples*f.rowLength], f.grid[samples*f.rowLength:]
	for bin := range samples {
		row := f.row(noise, bin)
		f.drawNoise(row, bin)
		f.swapDopplerHalves(row)
		transform(row, f.rows[0][:f.channels], backward)
	}
	transform(noise, f.rows[0], backward)
	f.sumTones(tones)
	for sample := range samples {
		row, fromMiddle := f.row(noise, sample), sample-samples/2
		blas.Sscal(2*len(row), float32(f.noiseAmplitude()), Parts(row), 1)
		share := float64(fromMiddle) / float64(2*samples)
		addScaled(row, float32(math.Exp(math.Pi*math.Pi*share*share/bellSteepness)*math.Sqrt(bellSteepness/math.Pi)),
			f.row(tones, fromMiddle))
	}
	f.cube = resized(f.cube, len(noise))
	reverseAxes(f.cube, noise, samples, f.radar.Chirps, f.channels)
	return f.cube
}

// A tone between two bins is spread over a grid of half bins as the bell exp(-bellSteepness δ²), whose transform is divided
// out again (Greengard and Lee 2004). This reach leaves an error of a few millionths.
const (
	bellReach     = 6
	bellSteepness = 3 * math.Pi / (4 * bellReach)
)

// sumTones fills a grid of twice as many rows as samples. Its row 0 is then the chirp's middle sample.
func (f *Frame) sumTones(grid []complex64) {
	clear(grid)
	for _, t := range f.tones {
		t.amplitude *= turn(t.rangeBin / 2)
		row, perChirp := f.rows[0], turn(t.dopplerBin/float64(f.radar.Chirps)-0.5)
		f.steer(&t, row[:f.channels])
		clear(row[f.channels:])
		for done := f.channels; done < len(row); done, perChirp = 2*done, perChirp*perChirp {
			addTurned(row[done:], perChirp, row[:done])
		}
		for i := range 2 * bellReach {
			at := int(math.Floor(2*t.rangeBin)) - bellReach + 1 + i
			delta := float64(at) - 2*t.rangeBin
			addScaled(f.row(grid, at), float32(math.Exp(-bellSteepness*delta*delta)), row)
		}
	}
	transform(grid, f.rows[0], backward)
}

// swapDopplerHalves moves the speed 0 between the first bin, where a transform has it, and the middle.
func (f *Frame) swapDopplerHalves(row []complex64) {
	blas.Cswap(len(row)/2, row, 1, row[len(row)/2:], 1)
}

// reverseAxes turns [a][b][c] into [c][b][a], and so a grid into a cube.
func reverseAxes(to, from []complex64, as, bs, cs int) {
	const together = 8 // values that share a cache line
	for first := 0; first < as; first += together {
		for b := range bs {
			for c := range cs {
				run, at := to[(c*bs+b)*as+first:][:min(together, as-first)], (first*bs+b)*cs+c
				for i := range run {
					run[i] = from[at+i*bs*cs]
				}
			}
		}
	}
}
