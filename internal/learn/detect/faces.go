package detect

import (
	"math"

	"beamloom/schema"
)

// The refiner sees the picture as it lies on a box's side and end, with a margin all round. A box that is right then
// looks the same from near and far, and one that is wrong shows its vehicle shifted, by a share of its own size.
const (
	marginColumns, sideColumns, endColumns = 5, 18, 12
	faceColumns                            = 2*marginColumns + sideColumns + endColumns
	marginRows, bodyRows                   = 3, 14
	faceRows                               = 2*marginRows + bodyRows
	faceValues                             = faceColumns * faceRows * placeValues
	// stanceValues tell the refiner where the box stands. A value for each kind follows them.
	stanceValues = 16 + 4*len(wavelengthsM)
)

// wavelengthsM let the refiner learn where lanes lie.
var wavelengthsM = [...]float64{2, 3, 4.5, 7, 12}

func (f *Fleet) refinerInputs() int { return faceValues + stanceValues + len(f.Kinds) }

// stance is a box as a camera faces it. Along and across are its axes, both pointing away from the camera, so that the
// mirror images of one view are alike.
type stance struct {
	*guess
	along, across   schema.Vec3
	alongM, acrossM float64 // from the camera to the centre
	// handedness is 1 if across lies to the left of along, and otherwise -1.
	handedness float64
	// unitsM are those of the refiner's place, which is the shift along and across.
	unitsM [2]float64
}

func (l *lens) face(g *guess) stance {
	body, offsetM := frameOf(&g.Box), g.CenterM.Sub(l.OriginM)
	forward, left := math.Copysign(1, offsetM.Dot(body.Forward)), math.Copysign(1, offsetM.Dot(body.Left))
	s := stance{guess: g, along: body.Forward.Scale(forward), across: body.Left.Scale(left), handedness: forward * left}
	s.alongM, s.acrossM = offsetM.Dot(s.along), offsetM.Dot(s.across)
	s.unitsM = [2]float64{0.5 + 0.03*s.alongM, 0.3 + 0.03*s.acrossM}
	return s
}

// feet returns where each column of samples stands, along and across from the camera. One more gives the last its edge.
func (s *stance) feet() (feetM [faceColumns + 1]schema.Vec3) {
	halfM := s.SizeM.Scale(0.5)
	corner := schema.V(s.alongM-halfM.X, s.acrossM-halfM.Y, 0)
	sideEnd, farCorner := corner.Add(schema.V(s.SizeM.X, 0, 0)), corner.Add(schema.V(0, s.SizeM.Y, 0))
	// A face that is turned away is hidden, and the vehicle's outline then ends at the near corner.
	first, last := sideEnd, farCorner
	if corner.Y < 0 {
		first = corner
	}
	if corner.X < 0 {
		last = corner
	}
	beside := func(edgeM schema.Vec3, columns int) schema.Vec3 {
		stepM := s.SizeM.Y / endColumns * float64(columns)
		return edgeM.AddScaled(schema.V(-edgeM.Y, edgeM.X, 0), stepM/max(edgeM.Length(), 0.1))
	}
	for i := range feetM {
		switch side, end := i-marginColumns, i-marginColumns-sideColumns; {
		case side < 0:
			feetM[i] = beside(first, side)
		case end < 0:
			feetM[i] = sideEnd.AddScaled(corner.Sub(sideEnd), float64(side)/sideColumns)
		case end <= endColumns:
			feetM[i] = corner.AddScaled(farCorner.Sub(corner), float64(end)/endColumns)
		default:
			feetM[i] = beside(last, end-endColumns)
		}
	}
	return feetM
}

// unseen stands for a sample outside the picture.
const unseen pixel = 1 << 63

// plumb is a column of samples from the top down. One more than the rows gives the last its edge, and the rest fill a vector.
type plumb [faceRows + 4]pixel

// unwrap writes the refiner's input.
func (l *lens) unwrap(picture *pyramid, s *stance, features []float32) {
	var colours [faceColumns + 1]plumb
	stepM := s.SizeM.Z / bodyRows
	topM, down := s.CenterM.Z+s.SizeM.Z/2+marginRows*stepM-l.OriginM.Z, l.LocalDirection(schema.V(0, 0, -stepM))
	for i, footM := range s.feet() {
		pointM := l.LocalDirection(schema.V(0, 0, topM).AddScaled(s.along, footM.X).AddScaled(s.across, footM.Y))
		// The level whose pixels lie about as far apart as the samples do.
		_, halvings := math.Frexp(0.8 * stepM * l.focalPx / max(pointM.X, 0.1))
		halvings = min(max(halvings, 0), len(picture)-1)
		scaled, scale := &picture[halvings], 1/float64(int(1)<<halvings)
		if !l.sampleVectors(&colours[i], scaled, scale, pointM, down) {
			l.sample(&colours[i], scaled, scale, pointM, down)
		}
	}
	for i := range faceColumns {
		values := features[i*faceRows*placeValues:][:faceRows*placeValues]
		if !describePlumbVectors(values, &colours[i], &colours[i+1]) {
			describePlumb(values, &colours[i], &colours[i+1])
		}
	}
	l.describeStance(s, features[faceValues:])
}

func (l *lens) sample(colours *plumb, scaled *level, scale float64, topM, downM schema.Vec3) {
	for j := range faceRows + 1 {
		pointM := topM.AddScaled(downM, float64(j))
		colours[j] = unseen
		if x, y := l.project(pointM); pointM.X > 0 && x >= 0 && x < float64(l.width) && y >= 0 && y < float64(l.height) {
			colours[j] = scaled.at(x*scale, y*scale)
		}
	}
}

var unseenValues = [placeValues]float32{3: -0.7, 4: -0.7}

func describePlumb(values []float32, colours, beside *plumb) {
	edge := func(a, b pixel) int {
		if b == unseen {
			return 0
		}
		return contrast(a, b)
	}
	for j, colour := range colours[:faceRows] {
		if colour == unseen {
			copy(values[j*placeValues:], unseenValues[:])
		} else {
			describe(values[j*placeValues:], colour, edge(colour, beside[j]), edge(colour, colours[j+1]))
		}
	}
}

func (l *lens) describeStance(s *stance, features []float32) {
	rangeM, bearingRad := l.polar(s.CenterM)
	forward, left := math.Copysign(1, s.along.X), math.Copysign(1, s.across.Y)
	skew := s.handedness * math.Sin(2*s.YawRad)
	clear(features)
	for i, value := range [...]float64{
		2 * math.Log(rangeM/usualRangeM), 2 * s.alongM / rangeM, 2 * s.acrossM / rangeM,
		math.Asinh(s.alongM - s.SizeM.X/2), math.Asinh(s.acrossM - s.SizeM.Y/2), forward, left,
		2 * math.Tanh(5*skew), 2 * skew, math.Cos(2 * s.YawRad), math.Cos(s.YawRad),
		2 * wrap(bearingRad-l.yawRad) * s.handedness, math.Cos(2 * l.yawRad), math.Log(l.focalPx / 160),
		math.Asinh(s.CenterM.Y), groundM(&s.Box) - l.OriginM.Z + 2,
	} {
		features[i] = float32(value)
	}
	for i, wavelengthM := range wavelengthsM {
		sin, cos := math.Sincos(2 * math.Pi * s.CenterM.Y * left / wavelengthM)
		waves := features[stanceValues-4*(i+1):]
		waves[0], waves[1], waves[2], waves[3] = float32(sin), float32(cos), float32(sin*left), float32(cos*left)
	}
	features[stanceValues+s.kind] = 2
}

// encode writes the refiner's targets for a box that stands for this vehicle.
func (s *stance) encode(fleet *Fleet, truth *schema.Box, targets []float32) {
	fleet.encode(truth, s.handedness*wrap(truth.YawRad-s.YawRad), targets)
	offsetM := truth.CenterM.Sub(s.CenterM)
	targets[heatAt], targets[weightAt] = 1, importance(math.Hypot(s.alongM, s.acrossM))
	targets[placeAt] = float32(offsetM.Dot(s.along) / s.unitsM[0])
	targets[placeAt+1] = float32(offsetM.Dot(s.across) / s.unitsM[1])
}

// corrected is the inverse of encode.
func (s *stance) corrected(fleet *Fleet, outputs []float32) guess {
	g := fleet.decode(outputs)
	centerM := s.CenterM.AddScaled(s.along, float64(outputs[placeAt])*s.unitsM[0]).
		AddScaled(s.across, float64(outputs[placeAt+1])*s.unitsM[1])
	g.CenterM.X, g.CenterM.Y, g.YawRad = centerM.X, centerM.Y, wrap(s.YawRad+s.handedness*g.YawRad)
	g.spreadM = [2]float64{g.spreadM[0] * s.unitsM[0], g.spreadM[1] * s.unitsM[1]}
	return g
}
