package propagation

import (
	"math"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// mirror is the mean plane of bumpy detail. Its zero value leaves a stop on its own face.
type mirror struct {
	scene.Plane
	// share is Ament's factor exp(-φ²/2), where φ is the spread of the echoes' phases.
	share float64
	// liftM takes a ray test over the bumps.
	liftM float64
}

// steepest is the greatest slope between a facet and its mean plane.
const steepest = 0.1

// zoneSamples cover the unit disc evenly, in a spiral from its rim to its centre.
var zoneSamples = func() (samples [13][2]float64) {
	for i := range samples {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) * math.Phi)
		radius := math.Sqrt(1 - float64(i)/float64(len(samples)-1))
		samples[i] = [2]float64{radius * cos, radius * sin}
	}
	return samples
}()

// zoneRadiusM is that of the first Fresnel zone across a ray, at this place on its way.
func (t *Tracer) zoneRadiusM(atM, lengthM float64) float64 {
	return math.Sqrt(t.wavelengthM * atM * (lengthM - atM) / lengthM)
}

// fitMirror returns the mean plane where a ray turns, and the face in the middle. It fails where the stop's own face serves as it
// is, and where the surface is rough by Rayleigh's criterion or fills less than half of the zone.
func (s *search) fitMirror(fromM, toM vec, at *stop, radiusM float64) (m mirror, face int32, fits bool) {
	const flattest, rimSamples = 0.03, 4
	in, out := at.pointM.Sub(fromM), toM.Sub(at.pointM)
	normal := out.Unit().Sub(in.Unit()).Unit()
	cosine := max(out.Unit().Dot(normal), flattest)
	along := out.AddScaled(normal, -out.Dot(normal)).Unit()
	if cosine > 0.99 {
		along, _ = scene.Plane{Normal: normal}.Axes()
	}
	across, longM := normal.Cross(along), min(radiusM/cosine, max(radiusM, min(in.Length(), out.Length())/2))
	own, isFlat := s.moment.Face(at.face).Plane, s.moment.MayShow(at.face, at.pointM)
	radPerHeightM := 2 * s.radPerM * cosine

	var fit planeFit
	for i, sample := range &zoneSamples {
		// Further samples only add to the squares.
		if i == rimSamples && (isFlat || fit.count < rimSamples/2) || fit.squaresM2*radPerHeightM*radPerHeightM > float64(len(zoneSamples)) {
			return m, 0, false
		}
		pointM := at.pointM.AddScaled(along, sample[0]*longM).AddScaled(across, sample[1]*radiusM)
		var heightM float64
		face, heightM = s.moment.SurfaceNear(pointM, normal, steepest*longM)
		if face >= 0 {
			isFlat = isFlat && math.Abs(own.HeightM(pointM.AddScaled(normal, heightM))) < scene.FlatM
			fit.add(sample[0]*longM, sample[1]*radiusM, heightM)
		}
	}
	if face < 0 || 2*fit.count < len(zoneSamples) {
		return m, 0, false
	}
	spreadM := math.Sqrt(fit.squaresM2 / float64(fit.count-3))
	m.Normal = normal.AddScaled(along, -fit.slopes.X).AddScaled(across, -fit.slopes.Y).Unit()
	m.OffsetM = m.Normal.Dot(at.pointM.AddScaled(normal, fit.slopes.Z))
	spreadRad := spreadM * radPerHeightM
	m.share, m.liftM = math.Exp(-spreadRad*spreadRad/2), 4*spreadM
	return m, face, spreadRad < 1
}

// planeFit is the least squares of height = (u, v, 1)·slopes, by Cramer's rule.
type planeFit struct {
	byU, byV, byOne, heightsM, slopes vec
	// heightsM2 sums the squares of the heights, and squaresM2 those of what the plane leaves of them.
	heightsM2, squaresM2 float64
	count                int
}

func (f *planeFit) add(uM, vM, heightM float64) {
	place := vec{X: uM, Y: vM, Z: 1}
	f.byU, f.byV, f.byOne = f.byU.AddScaled(place, uM), f.byV.AddScaled(place, vM), f.byOne.Add(place)
	f.heightsM, f.heightsM2, f.count = f.heightsM.AddScaled(place, heightM), f.heightsM2+heightM*heightM, f.count+1
	if f.count > 3 {
		volume := func(a, b, c vec) float64 { return a.Dot(b.Cross(c)) }
		f.slopes = schema.V(volume(f.heightsM, f.byV, f.byOne), volume(f.byU, f.heightsM, f.byOne), volume(f.byU, f.byV, f.heightsM)).
			Scale(1 / volume(f.byU, f.byV, f.byOne))
		f.squaresM2 = max(0, f.heightsM2-f.slopes.Dot(f.heightsM))
	}
}
