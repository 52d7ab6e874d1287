package radar

import (
	"slices"

	"beamloom/internal/propagation"
	"beamloom/internal/propagation/doppler"
	"beamloom/internal/scene"
	"beamloom/internal/scene/body"
	"beamloom/internal/scene/material"
	"beamloom/schema"
)

// Echoes are kept down to these shares of a bin's noise. A body's direct ones go lower, since many of them add up.
const weakestDirect, weakestIndirect = 0.03, 0.3

// weakestOfBody is the share of a body's strongest direct echo down to which its multipath is kept.
const weakestOfBody = 0.01

// target is a vehicle, a person or a drone in its place.
type target struct {
	*shape
	frame schema.Frame
	// The body is its shape times stretch. The axes of shrunk lead from the scene into the shape's frame.
	stretch     vec
	shrunk      schema.Frame
	areaStretch float64
	radiusM     float64
	velocityMps vec
	number      int // 1 + its index in the snapshot
}

// mirror is a face of the scene, or a panel of a target. Its normal points to the radar's side.
type mirror struct {
	scene.Plane
	surface *material.Surface
	face    int32
	on      *target
	panel   *panel
}

// view is a way to look at one target: straight, or in a mirror that leaves this share of the field.
type view struct {
	*mirror
	imageM vec // of the radar, in the body's frame
	share  complex128
}

// way leads from the radar to a scattering centre.
type way struct {
	bearing
	// firstM is where it meets the mirror, or else the centre.
	firstM, centreM vec
	// back is the direction in which it leaves the centre again, in the body's frame.
	back vec
	// field has the pattern, the distance and all losses.
	field               complex128
	lengthM, openingMps float64
	bounces             int
}

func (s *Sounder) placeTargets(vehicles []schema.Vehicle, carrier string) {
	// Each vehicle may have its own size, so the shapes are not kept for ever.
	if s.shapes == nil || len(s.shapes) > 64+2*len(vehicles) {
		s.shapes = map[body.Shape]*shape{}
	}
	s.targets, s.velocityMps = s.targets[:0], vec{}
	for i, vehicle := range vehicles {
		if carrier != "" && vehicle.ID == carrier {
			s.velocityMps = vehicle.VelocityMps
			continue
		}
		vehicle.CenterM = vehicle.CenterM.Sub(s.geometry.OriginM)
		if vehicle.CenterM.Sub(s.frame.OriginM).Length()-vehicle.SizeM.Length()/2 > s.radar.RangeM() {
			continue
		}
		s.targets = append(s.targets, s.targetOf(vehicle, i+1))
	}
	s.mirrors, s.all = append(s.mirrors[:0], s.background.mirrors...), screen{targets: s.all.targets[:0]}
	for i := range s.targets {
		t := &s.targets[i]
		s.all.targets = append(s.all.targets, t)
		for _, p := range t.mirrors {
			normal := t.frame.WorldDirection(p.Normal)
			plane := scene.Plane{Normal: normal, OffsetM: p.OffsetM + normal.Dot(t.frame.OriginM)}
			if t.twoSided || plane.HeightM(s.frame.OriginM) > 0 {
				surface := s.surfaces[len(s.geometry.Source.Materials)+p.Part.Material()]
				s.mirrors = append(s.mirrors, mirror{Plane: plane.Facing(s.frame.OriginM), surface: surface, on: t, panel: p})
			}
		}
	}
}

// targetOf gives all people of one pose the same shape, since building one takes longer than finding its echoes.
func (s *Sounder) targetOf(vehicle schema.Vehicle, number int) target {
	key, shapes := s.bodies.ShapeOf(vehicle), s.shapes
	if vehicle.Class != schema.RoadVehicle {
		key.SizeM, shapes = vehicle.Class.UsualSizeM(), s.figures
	}
	if shapes[key] == nil {
		shapes[key] = newShape(key, s.bodies[vehicle.Body] != nil)
	}
	f, by := vehicle.Frame(), schema.V(vehicle.SizeM.X/key.SizeM.X, vehicle.SizeM.Y/key.SizeM.Y, vehicle.SizeM.Z/key.SizeM.Z)
	return target{
		shape: shapes[key], frame: f, stretch: by, areaStretch: (by.X + by.Y) / 2 * by.Z,
		shrunk:  schema.Frame{OriginM: f.OriginM, Forward: f.Forward.Scale(1 / by.X), Left: f.Left.Scale(1 / by.Y), Up: f.Up.Scale(1 / by.Z)},
		radiusM: vehicle.SizeM.Length() / 2, velocityMps: vehicle.VelocityMps, number: number,
	}
}

func (t *target) stretched(pointM vec) vec {
	return vec{X: pointM.X * t.stretch.X, Y: pointM.Y * t.stretch.Y, Z: pointM.Z * t.stretch.Z}
}

// bounce returns the place in a mirror at which the radar sees a point.
func (s *Sounder) bounce(m *mirror, pointM vec) (atM vec, found bool) {
	radarM, heightM := m.HeightM(s.frame.OriginM), m.HeightM(pointM)
	if heightM <= 0 {
		return vec{}, false
	}
	atM = s.frame.OriginM.AddScaled(pointM.AddScaled(m.Normal, -2*heightM).Sub(s.frame.OriginM), radarM/(radarM+heightM))
	if m.on != nil {
		awayM := atM.Sub(m.on.frame.OriginM)
		return atM, awayM.Dot(awayM) < m.on.radiusM*m.on.radiusM && m.panel.holds(m.on.frame.LocalDirection(awayM))
	}
	return atM, s.still.MayShow(m.face, atM)
}

// addTarget takes the direct view first, so that its strongest echo tells which multipath matters.
func (s *Sounder) addTarget(t *target) {
	s.ways = slices.Grow(s.ways[:0], len(t.centres))[:len(t.centres)]
	for i := range s.ways {
		s.ways[i] = s.ways[i][:0]
	}
	s.leastPower = weakestDirect * s.noiseGain
	first := len(s.echoes)
	s.addView(t, nil, s.frame.OriginM)
	s.leastPower = weakestIndirect * s.noiseGain
	for _, echo := range s.echoes[first:] {
		s.leastPower = max(s.leastPower, weakestOfBody*schema.Power(echo.Gain))
	}
	for i := range s.mirrors {
		if atM, found := s.bounce(&s.mirrors[i], t.frame.OriginM); found && s.mirrors[i].on != t {
			s.addView(t, &s.mirrors[i], atM)
		}
	}
}

// addView adds the echoes that go out or come back by way of a mirror, which shows the target's middle at a point. Without a
// mirror it adds the direct ones.
func (s *Sounder) addView(t *target, m *mirror, atM vec) {
	radarM := s.frame.OriginM
	v := view{mirror: m, imageM: t.frame.LocalPoint(radarM), share: 1}
	if m != nil {
		v.imageM = t.frame.LocalPoint(m.MirrorPoint(radarM))
		v.share = propagation.Mirrored(atM.Sub(radarM).Unit(), s.frame.Up, propagation.Mirror{Normal: m.Normal, Surface: m.surface})
	}
	screened := false
	for i := range t.centres {
		c, ways := &t.centres[i], s.ways[i]
		var w way
		if !s.layOut(&w, t, c, &v) || screened && s.hiddenAsBefore(&w, m) || !s.matters(t, c, &w, &v, ways) {
			continue
		}
		if !screened {
			s.before.narrow(&s.all, atM, t.frame.OriginM, t.radiusM)
			if m != nil {
				s.beforeMirror.narrow(&s.all, radarM, atM, t.radiusM)
			}
			screened = true
		}
		if !s.open(&w, m) {
			continue
		}
		s.complete(&w, t, m)
		s.addEcho(t, c, &w, &w)
		for j := range ways {
			s.addEcho(t, c, &ways[j], &w)
			s.addEcho(t, c, &w, &ways[j])
		}
		s.ways[i] = append(ways, w)
	}
}

// layOut finds the way to a centre that faces the view, whatever may stand in it.
func (s *Sounder) layOut(w *way, t *target, c *centre, v *view) (found bool) {
	pointM := t.stretched(c.pointM)
	awayM := v.imageM.Sub(pointM)
	if awayM.Dot(c.normal) <= 0 && !t.twoSided {
		return false
	}
	w.lengthM, w.centreM = awayM.Length(), t.frame.WorldPoint(pointM)
	w.back, w.firstM = awayM.Scale(1/w.lengthM), w.centreM
	if v.mirror == nil {
		return true
	}
	w.firstM, found = s.bounce(v.mirror, w.centreM)
	return found
}

func (s *Sounder) gain(t *target, c *centre, out, back *way) complex128 {
	return out.field * back.field * complex(s.scattered(t.areaStretch*t.crossSectionM2(c, out.back, back.back)), 0)
}

// matters gives a way its field, and reports whether it would give an echo that is kept: by itself, or with the centre's
// first way. The antenna's peak is tried first, which is quicker than its pattern.
func (s *Sounder) matters(t *target, c *centre, w *way, v *view, others []way) bool {
	w.field = v.share * complex(1/w.lengthM, 0)
	alone, together := schema.Power(s.gain(t, c, w, w)), 0.0
	if len(others) > 0 {
		together = schema.Power(s.gain(t, c, w, &others[0]))
	}
	enough := func(field float64) bool {
		return alone*field*field*field*field > s.leastPower || together*field*field > s.leastPower
	}
	if !enough(s.antenna.peak) {
		return false
	}
	field := s.fieldTowards(w.firstM.Sub(s.frame.OriginM).Unit())
	w.field *= complex(field, 0)
	return enough(field)
}

func (s *Sounder) hiddenAsBefore(w *way, m *mirror) bool {
	if m == nil {
		return s.before.hidesAsBefore(s.frame.OriginM, w.centreM)
	}
	return s.beforeMirror.hidesAsBefore(s.frame.OriginM, w.firstM) || s.before.hidesAsBefore(w.firstM, w.centreM)
}

func (s *Sounder) open(w *way, m *mirror) bool {
	radarM := s.frame.OriginM
	if m == nil {
		return !s.before.hides(radarM, w.centreM) && s.still.Clear(radarM, w.centreM)
	}
	return !s.beforeMirror.hides(radarM, w.firstM) && !s.before.hides(w.firstM, w.centreM) &&
		s.still.Clear(radarM, w.firstM) && s.still.Clear(w.firstM, w.centreM) && (m.on != nil || s.still.Shows(m.face, w.firstM))
}

// complete gives an open way its bearing, speed, phase and losses.
func (s *Sounder) complete(w *way, t *target, m *mirror) {
	var motion doppler.Way
	var mirrorsM []vec
	leaving := w.firstM.Sub(s.frame.OriginM).Unit()
	motion.Turn(s.velocityMps, leaving)
	if m != nil {
		var velocityMps vec
		if m.on != nil {
			velocityMps = m.on.velocityMps
		}
		motion.Turn(velocityMps, m.MirrorDirection(leaving))
		w.bounces, mirrorsM = 1, []vec{w.firstM}
	}
	motion.Turn(t.velocityMps, vec{})
	w.bearing, w.openingMps = s.bearingOf(leaving), -motion.ShiftHz(1)
	w.field *= s.travelled(w.lengthM) * s.weakened(mirrorsM, w.centreM)
}

func (s *Sounder) addEcho(t *target, c *centre, out, back *way) {
	echo := echoOf(s.gain(t, c, out, back), out.lengthM+back.lengthM, out.bearing, back.bearing)
	echo.SpeedMps, echo.Target, echo.Bounces = (out.openingMps+back.openingMps)/2, t.number, 1+out.bounces+back.bounces
	if schema.Power(echo.Gain) > s.leastPower && echo.RangeM < s.radar.RangeM() {
		s.echoes = append(s.echoes, echo)
	}
}
