package propagation

import (
	"cmp"
	"context"
	"math"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// In a detailed scene the tubes see only the large faces, since detail would cut them into millions. This file finds the
// paths that touch detail. It launches rays from the transmitter, and whenever one passes near a receiver, solves the
// faces that it has met by images. So a path that is found is exact, and the cost does not follow the number of faces.
//
// A first round covers the sphere evenly. A second adds rays to the cells whose first met detail that was small beside
// the cell. Neither depends on the receivers.

const (
	cells  = 1 << 16
	cellSr = 4 * math.Pi / cells
	// The second round casts about furtherCasts times, and no cell gets more than mostFurtherRays.
	furtherCasts    = 200_000
	mostFurtherRays = 48
	// Rays thin out once the faces have left them less than this share of the field.
	thinningField = 0.4
	// A ray is near a receiver within this angle, and a wider one once it has thinned.
	nearRad, widestNearRad = 0.05, 0.25
)

// isDetailed reports whether a scene has too many small faces for tubes. The settings of the papers keep the exact search for
// as long as it is of any use. So do diffuse paths, since detail scatters only in tubes.
func isDetailed(census scene.Census, settings schema.RadioSettings) bool {
	const tooMany = 10_000
	isDefault, least := settings.Diffractions > 1 || settings.WithinDB > 0, tooMany
	if isDefault && !settings.Scattering {
		least = 500
	}
	return (isDefault || !settings.Scattering) && (census.Tiny >= tooMany || census.Detail >= max(least, 4*census.Large))
}

// find is a way whose points lie on its faces for one of a source's links.
type find struct {
	way
	link int32
}

// launcher is one goroutine's part in a launch.
type launcher struct {
	finds    map[find]struct{}
	glimpses map[glimpse]struct{}
	glances  []glance
	metFirst []bool // by face
}

// ray is a launched ray after some faces.
type ray struct {
	way
	atM, direction, departure vec
	lengthM                   float64
	// field bounds what the faces have left of it.
	field                      float64
	reflections, transmissions int
	metDetail                  bool
}

// density is the share of such rays that go on. Long ways have thinned them already, and in a town lead to the deepest shadows.
func (r *ray) density() float64 {
	const longM = 25
	return min(1, r.field*max(1, r.lengthM/longM)/thinningField)
}

// launch returns the ways that touch detail, for each link.
func (src *source) launch(ctx context.Context) ([][]way, error) {
	for _, s := range src.searches {
		s.launcher = launcher{finds: map[find]struct{}{}, glimpses: map[glimpse]struct{}{}, metFirst: make([]bool, s.moment.FaceCount())}
	}
	const cellsAtOnce = 64
	round := func(work func(s *search, cell int)) error {
		return share(src.searches, cells/cellsAtOnce, func(s *search, batch int) error {
			for cell := batch * cellsAtOnce; cell < (batch+1)*cellsAtOnce; cell++ {
				work(s, cell)
			}
			return ctx.Err()
		})
	}
	wanted, casts := make([]float64, cells), make([]int, cells)
	if err := round(func(s *search, cell int) { wanted[cell], casts[cell] = s.shoot(cell, 0) }); err != nil {
		return nil, err
	}
	total := 0.0
	for cell, rays := range wanted {
		total += rays * float64(casts[cell])
	}
	granted := min(1, furtherCasts/total)
	err := round(func(s *search, cell int) {
		for number := range int(wanted[cell]*granted + fraction(float64(cell)*math.E)) {
			s.shoot(cell, 1+number)
		}
	})

	if first := src.searches[0]; first.settings.Diffractions > 0 {
		src.placeGlimpses(first.moment)
		if first.multipleEdges && err == nil {
			err = src.launchFromEdges(ctx)
		}
	}
	ways := make([][]way, len(src.links))
	src.glances = make([][]glance, len(src.links))
	for _, s := range src.searches {
		for f := range s.finds {
			ways[f.link] = append(ways[f.link], f.way)
		}
		for _, g := range s.glances {
			src.glances[g.link] = append(src.glances[g.link], g)
		}
		s.launcher = launcher{}
	}
	for link := range ways {
		slices.SortFunc(ways[link], compareWays)
		ways[link] = slices.Compact(ways[link])
		slices.SortFunc(src.glances[link], func(a, b glance) int {
			return cmp.Or(compareWays(a.way, b.way), cmp.Compare(a.departure.Z, b.departure.Z), cmp.Compare(a.onward.X, b.onward.X))
		})
		src.glances[link] = slices.CompactFunc(src.glances[link], func(a, b glance) bool { return a.way == b.way })
	}
	return ways, err
}

func fraction(x float64) float64 { return x - math.Floor(x) }

// aim is the direction of one of a cell's rays. The cells are a Fibonacci lattice, and the rays of one a spiral in it.
func aim(cell, number int) vec {
	z := 1 - (2*float64(cell)+1)/cells
	sin, cos := math.Sincos(2 * math.Pi * fraction(float64(cell)*math.Phi))
	level := math.Sqrt(1 - z*z)
	middle := schema.V(level*cos, level*sin, z)
	if number == 0 {
		return middle
	}
	const overlap = 1.3 // discs do not tile
	radiusRad := math.Sqrt(overlap * cellSr / math.Pi * fraction(float64(number)*(math.Sqrt2-1)))
	up, across := math.Sincos(2 * math.Pi * fraction(float64(number+cell)*math.Phi))
	return middle.AddScaled(schema.V(-sin, cos, 0), radiusRad*across).AddScaled(schema.V(-z*cos, -z*sin, level), radiusRad*up).Unit()
}

// shoot follows one ray. It returns how many more its cell could use, and how many casts it took.
func (s *search) shoot(cell, number int) (wanted float64, casts int) {
	r := ray{atM: s.source.roots[0].Camera.ApexM, direction: aim(cell, number), field: 1}
	r.departure = r.direction
	rank := fraction(float64(cell)*math.Sqrt2 + float64(number)*math.Phi)
	for s.fliesOn(&r, rank) {
		casts++
		met, distanceM := s.moment.Cast(r.atM, r.direction)
		if met < 0 {
			break
		}
		if number == 0 {
			s.glimpse(&r, met)
		}
		face, density := s.moment.Face(met), r.density()
		r.atM, r.lengthM = r.atM.AddScaled(r.direction, distanceM), r.lengthM+distanceM
		cosine := math.Abs(r.direction.Dot(face.Normal))
		if !s.bounce(&r, met, cosine, fraction(float64(cell+cells*number)*math.Pi*float64(casts))) {
			break
		}
		if face.IsDetail {
			r.metDetail = true
			wanted += raysFor(float64(face.AreaM2)*cosine/(r.lengthM*r.lengthM)) * min(1, r.field/thinningField)
		}
		if r.metDetail {
			s.passReceivers(&r, min(nearRad/math.Sqrt(density), widestNearRad), number == 0)
		}
	}
	return min(wanted, mostFurtherRays), casts
}

// fliesOn reports whether a ray may meet another face. Its density must be above its rank, so the rays that are left stay evenly spread.
func (t *Tracer) fliesOn(r *ray, rank float64) bool {
	return r.density() > rank && t.allows(int(r.count)+1) && (r.reflections < t.settings.Reflections || r.transmissions < t.settings.Transmissions)
}

// raysFor is how many rays in a cell would find most faces of this solid angle. Faces under a microsteradian are not
// worth it: they lie deep within a Fresnel zone.
func raysFor(faceSr float64) float64 {
	const leastSr = 2e-6
	if faceSr < leastSr {
		return mostFurtherRays * math.Sqrt(faceSr/leastSr)
	}
	return min(1+3*cellSr/faceSr, mostFurtherRays)
}

// bounce takes a ray off a face or through it, with odds that follow the two fields. The lot is between 0 and 1.
func (s *search) bounce(r *ray, number int32, cosine, lot float64) bool {
	face := s.moment.Face(number)
	var reflected, transmitted float64
	if r.reflections < s.settings.Reflections {
		reflected = s.ceilings[face.Material].reflectedAt(cosine)
	}
	if r.transmissions < s.settings.Transmissions {
		transmitted = s.ceilings[face.Material].transmitted
	}
	if lot*(reflected+transmitted) < reflected {
		r.add(schema.Reflection, number)
		r.direction, r.field = face.MirrorDirection(r.direction), r.field*reflected
		r.reflections++
		return true
	}
	r.add(schema.Transmission, number)
	r.field *= transmitted
	r.transmissions++
	return transmitted > 0
}

// passReceivers notes the ray's way for each receiver that it passes within an angle of, and that the way can serve.
func (s *search) passReceivers(r *ray, withinRad float64, mayReaim bool) {
	src, imageM, last := s.source, r.atM.AddScaled(r.direction, -r.lengthM), r.parts[r.count-1]
	src.receivers.InCone(imageM, r.direction, r.lengthM/2, withinRad, func(link int32) bool {
		// Most miss the last face.
		plane, sight := s.moment.Face(last).Plane, src.receiversM[link].Sub(imageM)
		share := -plane.HeightM(imageM) / plane.Normal.Dot(sight)
		if !(share > 0 && share < 1) {
			return true
		}
		f := find{r.way, link}
		if s.moment.MayShow(last, imageM.AddScaled(sight, share)) && s.note(&f) {
			return true
		}
		if mayReaim && sight.Unit().Cross(r.direction).Length() < withinRad/2 && !s.reaim(f) && s.multipleEdges {
			s.glances = append(s.glances, glance{find: f, departure: r.departure})
		}
		return true
	})
}

// note keeps a way if its points lie on its faces, and reports whether they do.
func (s *search) note(f *find) bool {
	if _, known := s.finds[*f]; known {
		return true
	}
	solved := &s.route
	solved.stops, solved.lengthM = solved.stops[:0], 0
	if !solved.addStretch(s.moment, &f.way, 0, int(f.count), s.source.roots[0].Camera.ApexM, s.source.receiversM[f.link]) ||
		!solved.mayLieOnFaces(s.moment) {
		return false
	}
	s.finds[*f] = struct{}{}
	return true
}

// reaim tries the faces that a ray meets if it sets out as a way's planes would have it, and reports whether they serve.
func (s *search) reaim(f find) bool {
	for range reaims {
		if !s.shift(&f.way, s.departureBy(&f.way, s.source.receiversM[f.link])) {
			break
		}
		if s.note(&f) {
			return true
		}
	}
	return false
}

const reaims = 3

// departureBy is the direction in which a ray leaves the transmitter to reach a point by the planes of a way without edges.
func (s *search) departureBy(w *way, pointM vec) vec {
	for i, face := range slices.Backward(w.parts[:w.count]) {
		if w.kinds[i] == schema.Reflection {
			pointM = s.moment.Face(face).MirrorPoint(pointM)
		}
	}
	return pointM.Sub(s.source.roots[0].Camera.ApexM).Unit()
}

// shift gives a way's faces the numbers of those that a ray from the transmitter meets. On a tiled or scanned wall these are
// their neighbours, which few launched rays meet in just that order. It reports whether that is a new way with like faces.
func (s *search) shift(w *way, direction vec) bool {
	before, atM := *w, s.source.roots[0].Camera.ApexM
	for i := range w.count {
		met, distanceM := s.moment.Cast(atM, direction)
		if met < 0 || math.Abs(s.moment.Face(met).Normal.Dot(s.moment.Face(w.parts[i]).Normal)) < math.Cos(scene.SharpRad) {
			return false
		}
		w.parts[i], atM = met, atM.AddScaled(direction, distanceM)
		if w.kinds[i] == schema.Reflection {
			direction = s.moment.Face(met).MirrorDirection(direction)
		}
	}
	return *w != before
}
