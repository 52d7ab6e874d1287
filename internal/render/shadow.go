package render

import (
	"cmp"
	"slices"

	"beamloom/internal/scene/body"
	"beamloom/schema"
)

// sun is the direction to the sun when no hour is given: high, behind and to the right of the forward lanes, so that a
// street has a sunny and a shady side.
var sun = schema.FromAngles(schema.Radians(-138), schema.Radians(36))

// Shadows are polygons, found by projecting what casts them onto each surface. Unlike a shadow map they are sharp at
// any distance, and cost nothing for each pixel.

// beam is the volume between a polygon and a far light.
type beam struct {
	receiver *polygon
	toLight  schema.Vec3
	planes   []affine
	clipper  clipper
	shadow   []schema.Vec3
}

func (b *beam) aim(receiver *polygon, toLight schema.Vec3) {
	side := 1.0
	if receiver.plane.gradient.Dot(toLight) < 0 {
		side = -1
	}
	// The gap keeps a surface from shading itself and its neighbours in the plane.
	const gapM = 0.005
	b.receiver, b.toLight, b.planes = receiver, toLight, b.planes[:0]
	from := receiver.corners[len(receiver.corners)-1]
	for _, to := range receiver.corners {
		b.planes = append(b.planes, through(from, toLight.Cross(to.Sub(from)).Scale(side)))
		from = to
	}
	b.planes = append(b.planes, receiver.plane.scale(side).minus(gapM))
}

// cast returns a polygon's shadow on the receiver, with its corners in the receiver's sense, until the next call.
func (b *beam) cast(caster *polygon) []schema.Vec3 {
	b.shadow = b.shadow[:0]
	lightward := b.receiver.plane.gradient.Dot(b.toLight)
	for _, corner := range b.clipper.clip(caster.corners, b.planes) {
		b.shadow = append(b.shadow, corner.AddScaled(b.toLight, -b.receiver.plane.at(corner)/lightward))
	}
	if lightward*caster.plane.gradient.Dot(b.toLight) < 0 {
		slices.Reverse(b.shadow)
	}
	return b.shadow
}

// seenFromSun returns a box around the shadow that a box would cast at height 0. It keeps its heights.
func (b *box) seenFromSun(toSun schema.Vec3) box {
	x, y := -toSun.X/toSun.Z, -toSun.Y/toSun.Z
	lowX, lowY, highX, highY := x*b.low.Z, y*b.low.Z, x*b.high.Z, y*b.high.Z
	return box{
		b.low.Add(schema.V(lesser(lowX, highX), lesser(lowY, highY), 0)),
		b.high.Add(schema.V(greater(lowX, highX), greater(lowY, highY), 0)),
	}
}

// mayShade takes boxes as seen from the sun.
func (b *box) mayShade(receiver *box) bool {
	return b.high.Z > receiver.low.Z && b.overlapsInPlan(receiver)
}

// visitCasters visits the solids and plants that may stand between a box and the sun.
func (s *Stage) visitCasters(bounds *box, toSun schema.Vec3, visit func(*polygon)) {
	receiver := bounds.seenFromSun(toSun)
	mayShade := func(b *box) bool { return new(b.seenFromSun(toSun)).mayShade(&receiver) }
	s.tree.walk(bounds.low, func(n *node) bool { return mayShade(&n.bounds) }, func(i int32) {
		if mayShade(&s.solids[i].bounds) {
			visit(&s.solids[i].polygon)
		}
	})
	s.visitPlants(bounds.low, mayShade, func(p *plant) {
		if p.crown != nil {
			visit(p.crown.shadowCaster(toSun))
		}
		for i := range p.faces {
			if p.faces[i].plane.gradient.Dot(toSun) > 0 {
				visit(&p.faces[i].polygon)
			}
		}
	})
}

// shadowsOn returns the static scene's shadows on a polygon, without those that lie inside a larger one.
func (s *Stage) shadowsOn(receiver *polygon, toSun schema.Vec3) []polygon {
	type sized struct {
		polygon
		areaM2 float64
	}
	var all []sized
	var b beam
	b.aim(receiver, toSun)
	s.visitCasters(&receiver.bounds, toSun, func(caster *polygon) {
		const smallestShadowM2 = 1e-4
		corners := b.cast(caster)
		if areaM2 := areaVector(corners).Length(); areaM2 > smallestShadowM2 {
			all = append(all, sized{polygon{slices.Clone(corners), receiver.plane, boxAround(corners)}, areaM2})
		}
	})
	slices.SortStableFunc(all, func(a, b sized) int { return cmp.Compare(b.areaM2, a.areaM2) })
	var kept []polygon
	for _, shadow := range all {
		covers := func(larger polygon) bool {
			return !slices.ContainsFunc(shadow.corners, func(corner schema.Vec3) bool { return !larger.encloses(corner) })
		}
		const largestFew = 32
		if !slices.ContainsFunc(kept[:min(len(kept), largestFew)], covers) {
			kept = append(kept, shadow.polygon)
		}
	}
	return kept
}

// vehicleShade is what one vehicle has to do with the sun in one snapshot.
type vehicleShade struct {
	known, shadersKnown bool
	toSun               schema.Vec3
	casts               []*polygon // its own faces that make up its shadow
	shadeBy             []*polygon // solids that may shade it, once a camera has seen it
	floor               polygon    // darkens the ground beneath it
	corners             [4]schema.Vec3
}

func (v *vehicle) inSun(toSun schema.Vec3) *vehicleShade {
	s := &v.shade
	if s.known && s.toSun == toSun {
		return s
	}
	s.known, s.shadersKnown, s.toSun, s.casts = true, false, toSun, s.casts[:0]
	surfaces := v.body()
	for i := range surfaces {
		// A road vehicle's wheels lie almost wholly in the shadow of its body.
		if (v.model.faces[i].part < body.Underside || v.Class != schema.RoadVehicle) && surfaces[i].plane.gradient.Dot(toSun) > 0 {
			s.casts = append(s.casts, &surfaces[i].polygon)
		}
	}
	for i, corner := range [4][2]float64{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}} {
		s.corners[i] = v.frame.WorldPoint(schema.V(corner[0]*v.SizeM.X/2, corner[1]*v.SizeM.Y/2, 0))
	}
	s.floor = polygon{s.corners[:], through(v.frame.OriginM, v.frame.Up), v.bounds}
	return s
}

func (v *vehicle) shadedBy(stage *Stage, toSun schema.Vec3) []*polygon {
	s := v.inSun(toSun)
	if !s.shadersKnown {
		s.shadersKnown, s.shadeBy = true, s.shadeBy[:0]
		stage.visitCasters(&v.bounds, toSun, func(caster *polygon) { s.shadeBy = append(s.shadeBy, caster) })
	}
	return s.shadeBy
}

// drawnShadow is a shadow on one patch of the present picture.
type drawnShadow struct {
	outline []point
	label   uint32 // the patch's
	flag    uint32
}

// drawShadows flags the pixels that the sun does not reach. The carrier casts no shadow, as it is not seen.
func (c *camera) drawShadows(stage *Stage, fleet *fleet, carrier string) {
	c.casters = c.casters[:0]
	for i := range fleet.vehicles {
		if v := &fleet.vehicles[i]; carrier == "" || v.ID != carrier {
			c.casters = append(c.casters, vehicleCaster{v, v.bounds.seenFromSun(c.air.toSun)})
		}
	}
	for number := 1; number < len(c.patches); number++ {
		p := &c.patches[number]
		if p.sunward < grazing || p.emissive {
			continue
		}
		c.beam.aim(&p.polygon, c.air.toSun)
		if p.vehicle > 0 {
			for _, caster := range fleet.vehicles[p.vehicle-1].shadedBy(stage, c.air.toSun) {
				c.drawShadow(c.beam.cast(caster), number, inShadow)
			}
		} else {
			shadows := c.air.shadowsOn(p.surface)
			for i := range shadows {
				c.drawShadow(shadows[i].corners, number, inShadow)
			}
		}
		c.drawVehicleShadows(number)
	}
}

// grazing is the cosine to the sun below which a surface counts as turned away from it.
const grazing = 0.02

type vehicleCaster struct {
	*vehicle
	fromSun box
}

func (c *camera) drawVehicleShadows(number int) {
	p := &c.patches[number]
	receiver := p.bounds.seenFromSun(c.air.toSun)
	for i := range c.casters {
		v := &c.casters[i]
		if v.number == p.vehicle || !v.fromSun.mayShade(&receiver) {
			continue
		}
		// The shadow ends where the top of the vehicle falls on the lowest point of the patch.
		fall := c.air.toSun.Scale((p.bounds.low.Z - v.bounds.high.Z) / c.air.toSun.Z)
		reach := v.bounds.union(box{v.bounds.low.Add(fall), v.bounds.high.Add(fall)})
		reach.low.Z = min(v.bounds.low.Z, p.bounds.low.Z)
		if c.excludes(&reach) {
			continue
		}
		shade := v.inSun(c.air.toSun)
		for _, caster := range shade.casts {
			c.drawShadow(c.beam.cast(caster), number, inShadow)
		}
		if p.ground && v.Class == schema.RoadVehicle {
			c.skylight.aim(&p.polygon, height.gradient)
			c.drawShadow(c.skylight.cast(&shade.floor), number, underVehicle)
		}
	}
}

func (c *camera) drawShadow(corners []schema.Vec3, number int, flag uint32) {
	if len(corners) == 0 {
		return
	}
	outline := c.outline(corners)
	if len(outline) == 0 {
		return
	}
	label := uint32(number) << flagBits
	spans := c.scan(outline, c.patches[number].front, ramp{})
	if len(spans) > 0 && kernels.flagSpans(c.labels, spans, label, flag) {
		c.keep(outline)
		c.shadows = append(c.shadows, drawnShadow{outline, label, flag})
	}
}
