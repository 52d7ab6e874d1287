package beams

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// A link's channel is held as a sum of terms, each the product of a response at either end and a spectrum. A plane wave
// between single ports is one term.

// A delayFunc fills in what a path's delay makes of each subcarrier.
type delayFunc func(s *dataset.Sample, path int, spectrum []complex128)

// throughPulse is the spectrum of the path's taps.
func (r *Rater) throughPulse(_ *dataset.Sample, path int, spectrum []complex128) {
	count := len(spectrum)
	r.fft.Coefficients(spectrum[:count/2+1], r.tapsOf(path))
	for k := count/2 + 1; k < count; k++ {
		spectrum[k] = cmplx.Conj(spectrum[count-k])
	}
}

func (r *Rater) withoutPulse(s *dataset.Sample, path int, spectrum []complex128) {
	for k := range spectrum {
		spectrum[k] = phasor(-2 * math.Pi * r.subcarrierHz(float64(r.placeInBand(k))) * s.Paths[path].DelayS)
	}
}

// hasClosedForm is true of a link whose terms are its paths, as plane waves on beams that have weights.
func (r *Rater) hasClosedForm() bool {
	return r.recipe.Wavefront != Spherical && r.tx.ports*r.rx.ports == 1 && r.tx.measured == nil && r.rx.measured == nil
}

// termsPerWave is the greatest rank of a path's gains between the ports.
func (r *Rater) termsPerWave() int { return min(r.tx.ports, r.rx.ports) }

// formClosed is formTerms for the beams of a link with a closed form.
func (r *Rater) formClosed(s *dataset.Sample) {
	count := r.recipe.Subcarriers
	r.spectra, r.strengths = resized(r.spectra, len(r.taps)), r.strengths[:0]
	for i := range s.Paths {
		taps, spectrum := r.tapsOf(i), r.spectra[i*count:][:count]
		r.throughPulse(s, i, spectrum)
		cmplxs.Scale(s.Paths[i].Gain, spectrum)
		r.strengths = append(r.strengths, math.Sqrt(s.Paths[i].Power()*floats.Dot(taps, taps)))
	}
	r.tx.formBeams(r.halted)
	r.rx.formBeams(r.halted)
}

// formTerms cuts the paths into terms. Each end keeps either its beams' gains or its ports' responses.
func (r *Rater) formTerms(s *dataset.Sample, delayed delayFunc, asBeams bool) {
	terms, spherical := len(s.Paths)*r.termsPerWave(), r.recipe.Wavefront == Spherical
	if spherical {
		terms = r.planTerms(s)
	}
	if r.halted() {
		terms = 0
	}
	r.spectra, r.strengths = resized(r.spectra, terms*r.recipe.Subcarriers)[:0], r.strengths[:0]
	for _, e := range r.ends() {
		e.makeRoom(terms, asBeams)
	}
	for i := 0; i < len(s.Paths) && !r.halted(); i++ {
		delayed(s, i, r.response)
		r.tx.face(i)
		r.rx.face(i)
		if spherical {
			r.addSpherical(&s.Paths[i], &r.spherical.plans[i], r.response)
		} else {
			r.addWave(&s.Paths[i], [2][]complex64{r.tx.narrowResponse(i), r.rx.narrowResponse(i)}, r.response)
		}
	}
}

// addWave adds the terms of a wave that has these responses on the elements, and this spectrum without the path's gain.
func (r *Rater) addWave(path *schema.Path, responses [2][]complex64, spectrum []complex128) {
	gain, gains := path.Gain, [4]complex128{1}
	if r.tx.ports*r.rx.ports > 1 && path.Power() > 0 {
		gain = complex(math.Sqrt(path.Power()), 0)
		cmplxs.Scale(1/gain, gains[:copy(gains[:], path.PortGains)])
	}
	for part := range r.termsPerWave() {
		tx, rx := gains[:r.tx.ports], []complex128{1}
		if r.rx.ports == 2 { // a term for each of the transmitter's ports
			tx, rx = []complex128{0, 0}, []complex128{gains[part], gains[r.tx.ports+part]}
			tx[part] = 1
		}
		term := len(r.strengths)
		r.tx.keep(term, responses[txEnd], tx[:r.tx.ports])
		r.rx.keep(term, responses[rxEnd], rx)
		r.spectra = append(r.spectra, spectrum...)
		own := r.spectra[term*len(spectrum):]
		cmplxs.Scale(gain, own)
		r.strengths = append(r.strengths, math.Sqrt(powerOf(own)/float64(len(own))))
	}
}
