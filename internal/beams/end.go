package beams

import (
	"gonum.org/v1/gonum/cmplxs"

	"beamloom/schema"
)

// The two ends of a link.
const (
	txEnd = iota
	rxEnd
)

// end is one end of the link that a Rater has loaded.
type end struct {
	*device
	frame      schema.Frame
	directions []vec    // for each path, in the device's frame
	waves      []wave   // for each path, as a plane wave
	listed     waveList // the same, where the link has a closed form

	terms     int
	asBeams   bool         // whether the terms are kept as gains, or as responses
	gains     []complex128 // for each beam, then each term
	responses []complex64  // for each term, then each port

	// Where the elements stand in the world, from element 0.
	stepsM   [3]vec
	offsetsM [3][]float64 // by axis, with zeros up to a whole elementBlock
	centreM  vec
	tips     []tip

	// Of the path in hand: the measured beams' amplitudes, and working space.
	amplitudes                      []float64
	plane, overlapping, projections []complex128
	narrowed, onPorts               []complex64
	// The responses of the terms whose gains are still due, and working space.
	waiting, weighed []complex64
}

// A tip is where a line through the array's centre leaves it.
type tip struct {
	axis int
	atM  vec
}

func (e *end) aim(d *device, yawRad float64, paths []schema.Path, direction func(*schema.Path) vec) {
	e.device, e.directions, e.waves = d, e.directions[:0], e.waves[:0]
	e.frame = schema.Pose{YawRad: yawRad + d.yawOffsetRad, TiltRad: d.tiltRad}.Frame()
	for i := range paths {
		e.directions = append(e.directions, e.frame.LocalDirection(direction(&paths[i])))
		e.waves = append(e.waves, d.waveFrom(e.directions[i]))
	}
}

// place works out where the elements stand.
func (e *end) place(wavelengthM float64) {
	e.centreM, e.tips = vec{}, e.tips[:0]
	for i := range e.offsetsM {
		e.offsetsM[i] = resized(e.offsetsM[i], roundUp(e.Size(), elementBlock))
		clear(e.offsetsM[i])
	}
	stride := 1
	for axis, along := range [3]vec{e.frame.Forward, e.frame.Left, e.frame.Up} {
		stepM := along.Scale(e.SpacingWavelengths * wavelengthM)
		for coordinate, partM := range stepM.Array() {
			for i, offsetsM := stride, e.offsetsM[coordinate]; i < stride*e.Elements[axis]; i++ {
				offsetsM[i] = offsetsM[i-stride] + partM
			}
		}
		stride *= e.Elements[axis]
		e.stepsM[axis], e.centreM = stepM, e.centreM.AddScaled(stepM, float64(e.Elements[axis]-1)/2)
	}
	for axis, count := range e.Elements {
		if halfM := e.stepsM[axis].Scale(float64(count) / 2); count > 1 {
			e.tips = append(e.tips, tip{axis, e.centreM.Add(halfM)}, tip{axis, e.centreM.Sub(halfM)})
		}
	}
}

// formBeams takes each path for a term, in closed form where a beam allows that.
func (e *end) formBeams(halted func() bool) {
	e.makeRoom(len(e.waves), true)
	e.listed.set(e.Array, e.waves)
	for b := 0; b < len(e.beams) && !halted(); b++ {
		if beam := &e.beams[b]; beam.weights == nil {
			e.overlaps(e.gainsOf(b), &e.listed, &beam.wave)
			cmplxs.Scale(beam.factor, e.gainsOf(b))
		}
	}
	for i := 0; e.anyWeighted && i < len(e.waves) && !halted(); i++ {
		response := e.planeResponse(i)
		for b := range e.beams {
			if weights := e.beams[b].weights; weights != nil {
				e.gains[b*e.terms+i] = cmplxs.Dot(weights, response)
			}
		}
	}
}

// planeResponse is valid until the next call.
func (e *end) planeResponse(path int) []complex128 {
	e.plane = e.appendResponse(e.plane[:0], &e.waves[path])
	return e.plane
}

// narrowResponse is planeResponse in single precision.
func (e *end) narrowResponse(path int) []complex64 {
	e.narrowed = appendNarrowed(e.narrowed[:0], e.planeResponse(path))
	return e.narrowed
}

func appendNarrowed(to []complex64, values []complex128) []complex64 {
	for _, value := range values {
		to = append(to, complex64(value))
	}
	return to
}

func (e *end) makeRoom(terms int, asBeams bool) {
	e.terms, e.asBeams = terms, asBeams
	if asBeams {
		e.gains, e.waiting = resized(e.gains, terms*len(e.beams)), e.waiting[:0]
	} else {
		e.responses = resized(e.responses, terms*e.inputs())
	}
}

// face looks the measured beams up in a path's direction.
func (e *end) face(path int) {
	if e.measured != nil && e.asBeams {
		e.amplitudes = appendAmplitudes(e.amplitudes[:0], e.measured, e.directions[path])
	}
}

// keep takes a term's response on the elements, and its factor for each of their ports.
func (e *end) keep(term int, response []complex64, factors []complex128) {
	if len(factors) > 1 || factors[0] != 1 {
		e.onPorts = resized(e.onPorts, e.inputs())
		for port, factor := range factors {
			for i, value := range response {
				e.onPorts[port*len(response)+i] = complex64(factor * complex128(value))
			}
		}
		response = e.onPorts
	}
	switch {
	case !e.asBeams:
		copy(e.responses[term*len(response):], response)
	case e.measured != nil:
		for beam, amplitude := range e.amplitudes {
			e.gains[beam*e.terms+term] = scale(complex128(response[0]), amplitude)
		}
	default:
		e.waiting = append(e.waiting, response...)
		if rows := len(e.waiting) / len(response); rows == rowsAtOnce || term+1 == e.terms {
			e.weigh(term+1-rows, rows)
		}
	}
}

// weigh applies the beams to the waiting terms. Single precision is four times as fast here, and far finer than termTolerance.
func (e *end) weigh(first, rows int) {
	conjugates := e.conjugates()
	columns := len(conjugates) / e.inputs()
	e.weighed = resized(e.weighed, rows*columns)
	multiply(e.weighed, e.waiting, conjugates, e.inputs(), columns)
	for beam := range e.beams {
		gains := e.gains[beam*e.terms+first:][:rows]
		for row := range gains {
			gains[row] = complex128(e.weighed[row*columns+beam])
		}
	}
	e.waiting = e.waiting[:0]
}

func (e *end) gainsOf(beam int) []complex128 { return e.gains[beam*e.terms:][:e.terms] }
