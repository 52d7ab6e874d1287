package beams

import (
	"math"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// A plane wave is a product: a response at each end, times a spectrum. A spherical one is not, since the way from an
// element depends on the element at the other end, and its phase on the subcarrier. But both dependences are smooth. So
// the wave is worked out exactly at a few nodes, across one of the arrays and across the band, and interpolated between
// them. Each combination of nodes gives one product, a term, which the search takes as it would a path.

const (
	// termTolerance is the error that each interpolation may leave, as a share of the strongest path's amplitude.
	termTolerance = 0.003
	// loosestTolerance still gives a channel that correlates 0.99 with the true one.
	loosestTolerance = 0.03
	// rampTolerance is the least change across the arrays for which a taper is applied, as a share of the strongest path's amplitude.
	rampTolerance = 0.03
	// fadeNodes follow the kink where a fade begins.
	fadeNodes = 3
)

// plan says how a path is cut into terms.
type plan struct {
	course
	// swingsRad bounds, for each end and axis, the phase that depends on the places at both ends together.
	swingsRad [2][3]float64
	// centreM is the way between the arrays' centres less that between the antennas, and spreadM bounds how far the
	// way between any two elements is from it.
	centreM, spreadM float64

	ramps []ramp
	// fadesAlong marks the axes of each end along which a fade moves. It depends on the places at both ends together.
	fadesAlong [2][3]bool

	sampled   int // the end that has the nodes
	axisNodes [3]int
	bandNodes int
}

type sphericalSpace struct {
	plans []plan
	axes  [3]interpolation
	band  interpolation
	// The wave on each end's elements, and what it makes of the term in hand.
	fronts               [2]front
	lengthsM, amplitudes [2][]float64
	responses            [2][]complex64
	spectrum             []complex128
	// For findRamps.
	ramps     []ramp
	sightings [2][]sighting
	moved     []sighting
}

func (r *Rater) radPerM(offsetHz float64) float64 {
	return 2 * math.Pi * (r.recipe.CarrierHz + offsetHz) / schema.SpeedOfLightMps
}

// subcarrierHz is the offset from the carrier of a place in the band, where the lowest subcarrier stands at 0.
func (r *Rater) subcarrierHz(place float64) float64 {
	count := r.recipe.Subcarriers
	return (place - float64(count/2)) * r.recipe.BandwidthHz / float64(count)
}

// placeInBand turns a subcarrier's number, which is that of a discrete Fourier transform, into its place.
func (r *Rater) placeInBand(subcarrier int) int {
	place := subcarrier + r.recipe.Subcarriers/2
	if place >= r.recipe.Subcarriers {
		return place - r.recipe.Subcarriers
	}
	return place
}

// measureWave measures the wave between the arrays' centres and the ends of their axes.
func (r *Rater) measureWave(p *plan) {
	radPerM := r.radPerM(0)
	lengthM := func(f *front, atM vec) float64 {
		lengthM, _ := f.at(atM)
		return lengthM
	}
	fromAntenna, fromCentre := p.from(txEnd, vec{}, radPerM), p.from(txEnd, r.tx.centreM, radPerM)
	betweenM := lengthM(&fromCentre, r.rx.centreM)
	p.centreM = betweenM - lengthM(&fromAntenna, vec{})

	var spreadsM [2][3]float64
	var toTipsM [6]float64
	for i, tip := range r.rx.tips {
		toTipsM[i] = lengthM(&fromCentre, tip.atM) - betweenM
		spreadsM[rxEnd][tip.axis] = max(spreadsM[rxEnd][tip.axis], math.Abs(toTipsM[i]))
	}
	var jointM [3][3]float64
	for _, source := range r.tx.tips {
		fromTip := p.from(txEnd, source.atM, radPerM)
		toCentreM := lengthM(&fromTip, r.rx.centreM)
		spreadsM[txEnd][source.axis] = max(spreadsM[txEnd][source.axis], math.Abs(toCentreM-betweenM))
		for i, tip := range r.rx.tips {
			joint := &jointM[source.axis][tip.axis]
			*joint = max(*joint, math.Abs(lengthM(&fromTip, tip.atM)-toCentreM-toTipsM[i]))
		}
	}
	p.swingsRad, p.spreadM = [2][3]float64{}, 0
	for a := range 3 {
		p.spreadM += spreadsM[txEnd][a] + spreadsM[rxEnd][a]
		for b := range 3 {
			p.swingsRad[txEnd][a] += radPerM * jointM[a][b]
			p.swingsRad[rxEnd][b] += radPerM * jointM[a][b]
		}
	}
}

// choose settles the nodes for an error, as a share of the path's own amplitude, and returns the number of terms.
func (r *Rater) choose(p *plan, tolerance float64) int {
	var nodes [2]Array
	for end, e := range r.ends() {
		for axis, count := range e.Elements {
			nodes[end].Elements[axis] = nodesFor(p.swingsRad[end][axis], tolerance, count)
			if p.fadesAlong[end][axis] && p.fadesAlong[1-end] != [3]bool{} {
				nodes[end].Elements[axis] = max(nodes[end].Elements[axis], min(count, fadeNodes))
			}
		}
	}
	p.sampled = rxEnd
	if nodes[txEnd].Size() < nodes[rxEnd].Size() {
		p.sampled = txEnd
	}
	p.axisNodes = nodes[p.sampled].Elements
	p.bandNodes = nodesFor(math.Pi*r.recipe.BandwidthHz*p.spreadM/schema.SpeedOfLightMps, tolerance, r.recipe.Subcarriers)
	return nodes[p.sampled].Size() * p.bandNodes * r.termsPerWave()
}

// planTerms returns the number of the link's terms. It gives up accuracy before it takes more memory than mostNumbers.
func (r *Rater) planTerms(s *dataset.Sample) (terms int) {
	space, strongest := &r.spherical, 0.0
	space.plans = resized(space.plans, len(s.Paths))
	for end, e := range r.ends() {
		e.place(schema.SpeedOfLightMps / r.recipe.CarrierHz)
		room := roundUp(e.Size(), elementBlock)
		space.lengthsM[end], space.amplitudes[end] = resized(space.lengthsM[end], room), resized(space.amplitudes[end], room)
		space.responses[end] = resized(space.responses[end], room)
	}
	space.spectrum = resized(space.spectrum, r.recipe.Subcarriers)
	for i := range s.Paths {
		space.plans[i].set(&s.Paths[i], s.TxPositionM, s.RxPositionM)
		r.measureWave(&space.plans[i])
		strongest = max(strongest, s.Paths[i].Power())
	}
	for i := range s.Paths {
		r.findRamps(&space.plans[i], rampTolerance*math.Sqrt(strongest/s.Paths[i].Power()))
	}
	mostTerms := max(mostNumbers/numbersPerTerm(r.tx.size(), r.rx.size(), r.recipe.Subcarriers), len(s.Paths)*r.termsPerWave())
	for tolerance := termTolerance; ; tolerance *= 3 {
		terms = 0
		for i := range s.Paths {
			terms += r.choose(&space.plans[i], tolerance*math.Sqrt(strongest/s.Paths[i].Power()))
		}
		if terms <= mostTerms {
			return terms
		}
		if 3*tolerance > loosestTolerance {
			r.refuse(s)
		}
	}
}

// addSpherical adds a path's terms, given its spectrum between the two antennas.
func (r *Rater) addSpherical(path *schema.Path, p *plan, spectrum []complex128) {
	space, ends, carrier := &r.spherical, r.ends(), r.radPerM(0)
	sampled, whole := p.sampled, 1-p.sampled
	sample := func(f *front, end int) {
		sampleFront(f, &ends[end].offsetsM, space.lengthsM[end], space.amplitudes[end])
	}
	responses := [2][]complex64{space.responses[txEnd][:r.tx.Size()], space.responses[rxEnd][:r.rx.Size()]}
	toWhole, toSampled := &space.fronts[whole], &space.fronts[sampled]
	*toWhole, *toSampled = p.from(sampled, vec{}, carrier), p.from(whole, ends[whole].centreM, carrier)
	antennasM, antennasAmplitude := toWhole.at(vec{})
	sample(toSampled, sampled)
	var places [2]spot
	for axis, count := range ends[whole].Elements {
		places[whole][axis] = float64(count-1) / 2
	}
	p.taper(space.amplitudes[sampled], sampled, ends[sampled].Elements, places[whole])
	lagRad := (r.radPerM(r.subcarrierHz(1)) - r.radPerM(r.subcarrierHz(0))) * p.centreM // from one subcarrier to the next
	space.band.set(p.bandNodes, r.recipe.Subcarriers)
	for axis, nodes := range p.axisNodes {
		space.axes[axis].set(nodes, ends[sampled].Elements[axis])
	}
	for number := range (Array{Elements: p.axisNodes}).Size() {
		node, nodeM := [3]int{number % p.axisNodes[0], number / p.axisNodes[0] % p.axisNodes[1], number / p.axisNodes[0] / p.axisNodes[1]}, vec{}
		for axis := range node {
			places[sampled][axis] = space.axes[axis].places[node[axis]]
			nodeM = nodeM.AddScaled(ends[sampled].stepsM[axis], places[sampled][axis])
		}
		*toWhole = p.from(sampled, nodeM, carrier)
		sample(toWhole, whole)
		p.taper(space.amplitudes[whole], whole, ends[whole].Elements, places[sampled])
		toNodeM, nodeAmplitude := toSampled.at(nodeM)
		nodeAmplitude *= p.rampsAt(&places)
		for bandNode, place := range space.band.places {
			if r.halted() {
				return
			}
			radPerM := r.radPerM(r.subcarrierHz(place))
			formWave(space.responses[whole], space.lengthsM[whole], space.amplitudes[whole], antennasM, antennasAmplitude, radPerM)
			formWave(space.responses[sampled], space.lengthsM[sampled], space.amplitudes[sampled], toNodeM, nodeAmplitude, radPerM)
			if p.axisNodes != [3]int{1, 1, 1} {
				space.keepShareOf(node, space.responses[sampled], ends[sampled].Elements)
			}
			for k, value := range spectrum {
				// The delay between the centres is taken exactly, which leaves the interpolation half the swing.
				at := r.placeInBand(k)
				space.spectrum[k] = scale(value*quickPhasor((place-float64(at))*lagRad), space.band.share(at, bandNode))
			}
			r.addWave(path, responses, space.spectrum)
		}
	}
}

// keepShareOf leaves each element the share of its response that it takes from this node.
func (s *sphericalSpace) keepShareOf(node [3]int, responses []complex64, elements [3]int) {
	for up := range elements[2] {
		for left := range elements[1] {
			share := s.axes[2].share(up, node[2]) * s.axes[1].share(left, node[1])
			for forward := range elements[0] {
				by, z := float32(share*s.axes[0].share(forward, node[0])), responses[forward]
				responses[forward] = complex(real(z)*by, imag(z)*by)
			}
			responses = responses[elements[0]:]
		}
	}
}

const phasorSteps = 256

var phasorTable = func() (table [phasorSteps]complex128) {
	for step := range table {
		table[step] = phasor(2 * math.Pi * float64(step) / phasorSteps)
	}
	return table
}()

// quickPhasor is within 1e-11 of phasor, and several times as fast.
func quickPhasor(rad float64) complex128 {
	step := math.Floor(rad*(phasorSteps/(2*math.Pi)) + 0.5)
	rest := rad - step*(2*math.Pi/phasorSteps)
	squared := rest * rest
	return phasorTable[int64(step)&(phasorSteps-1)] * complex(1-squared*(0.5-squared*(1./24)), rest*(1-squared*(1./6)))
}
