package propagation

import (
	"math"
	"math/rand/v2"
	"slices"

	"beamloom/schema"
)

// finder follows the rays of one batch.
type finder struct {
	mapper *mapper
	*search
	random *rand.Rand
	shot
	sightings []sighting
	lights    []light
}

// bentRay is a ray that may have left an edge.
type bentRay struct {
	ray
	// coefficient bounds the size of the last edge's, in √m. The ray had come edgeM by then.
	coefficient, edgeM float64
	// Along its edge, if that is its only one and upright, it could be aimed this much lower or higher.
	lowerRad, higherRad float64
	// alongFace is the face of that edge along which it runs, or -1.
	alongFace int32
}

// fieldAt bounds the field after a length, relative to a free one.
func (r *bentRay) fieldAt(lengthM float64) float64 {
	if r.edges == 0 {
		return r.field
	}
	return r.field * min(1, r.coefficient*math.Sqrt(1/r.edgeM+1/(lengthM-r.edgeM)))
}

func (f *finder) shoot() {
	if f.emitter < 0 {
		direction := schema.FromAngles(2*math.Pi*float64(f.along), math.Acos(1-2*float64(f.turns[1].lot)))
		r := bentRay{ray: ray{atM: f.antennas[fromTx].frame.OriginM, direction: direction, field: 1}}
		f.follow(&r, f.seeksEdge && f.settings.Diffractions > 0)
		return
	}
	e := &f.mapper.emitters[f.emitter]
	t := e.tube
	r := bentRay{ray: ray{atM: t.Camera.ApexM, field: math.Sqrt(t.gain), reflections: int(t.reflections), transmissions: int(t.transmissions)}}
	r.addTube(t, fromTx)
	alongM := e.fromM + float64(f.along)*(e.toM-e.fromM)
	if !f.bend(&r, e.wedge, alongM) {
		return
	}
	const upright = 0.99
	if rise := f.moment.Wedge(e.wedge).Direction.Z; math.Abs(rise) > upright {
		fromRad, toRad := rise*(e.fromM-alongM)/r.lengthM, rise*(e.toM-alongM)/r.lengthM
		r.lowerRad, r.higherRad = -min(fromRad, toRad), max(fromRad, toRad)
	}
	f.follow(&r, f.seeksEdge && f.multipleEdges)
}

// bend takes a ray straight to a point of a wedge, and turns it to a place on Keller's cone. The odds of an angle fall off
// from a shadow or reflection boundary as the field does.
func (f *finder) bend(r *bentRay, number int32, alongM float64) bool {
	wedge := f.moment.Wedge(number)
	pointM := wedge.At(alongM)
	var from, to litEdge
	if !from.place(r.atM, wedge) || !f.allows(int(r.count)+1) {
		return false
	}
	leg := pointM.Sub(r.atM)
	legM, fromRad := leg.Length(), from.angleRad(wedge)
	// Each face gives a reflection boundary if it is lit, and else a shadow boundary.
	mirrorRad, shadowRad := math.Abs(math.Pi-fromRad), wedge.OpenRad-math.Abs(wedge.OpenRad-math.Pi-fromRad)
	if fromRad > wedge.OpenRad/2 {
		shadowRad, mirrorRad = mirrorRad, shadowRad
	}
	const narrowestRad = 0.015
	toRad, turn := shadowRad, f.turns[r.edges]
	if turn.fromMirror {
		toRad = mirrorRad
	}
	lot := 2*float64(turn.lot) - 1
	toRad += math.Copysign(narrowestRad*(math.Expm1(math.Log(1+math.Pi/narrowestRad)*math.Abs(lot))), lot)
	r.alongFace, r.lowerRad, r.higherRad = -1, 0, 0
	if toRad <= 0 {
		toRad, r.alongFace = 0, wedge.Faces[0]
	} else if toRad >= wedge.OpenRad {
		toRad, r.alongFace = wedge.OpenRad, wedge.Faces[1]
	}
	to.aboveM, to.acrossM = math.Sincos(toRad)
	sinCone, cosCone := from.radiusM/legM, leg.Dot(wedge.Direction)/legM
	r.lengthM += legM
	r.field = r.fieldAt(r.lengthM)
	if r.edges > 0 && !f.mapper.litBy[lightKey{r.name(), number, int32(alongM / stretchM)}] {
		if l, found := f.lightFrom(&r.way, r.atM, number, alongM, r.lengthM, r.field); found {
			f.lights = append(f.lights, l)
		}
	}
	r.atM = pointM
	r.direction = wedge.Direction.Scale(cosCone).AddScaled(wedge.AlongFace, sinCone*to.acrossM).AddScaled(wedge.FaceNormal, sinCone*to.aboveM)
	const farM = 1000 // the bound of a path that is this far from the edge at both ends is that of the coefficient
	from.radiusM, to.radiusM = farM, farM
	r.coefficient, r.edgeM = f.diffractedShare(wedge, &from, &to, 2*farM)*math.Sqrt(farM/2)/sinCone, r.lengthM
	r.add(schema.Diffraction, number)
	return true
}

// bendAtRim bends a ray at that edge of a face which it passes most closely.
func (f *finder) bendAtRim(r *bentRay, face int32) bool {
	nearest, nearestM, onRayM := int32(-1), math.Inf(1), 0.0
	f.moment.EachWedgeOf(face, func(number int32) {
		if alongM, missM := passing(f.moment.Wedge(number), r.atM, r.direction); missM < nearestM && alongM > leastLegM {
			nearest, nearestM, onRayM = number, missM, alongM
		}
	})
	if nearest < 0 {
		return false
	}
	wedge := f.moment.Wedge(nearest)
	return f.bend(r, nearest, r.atM.AddScaled(r.direction, onRayM).Sub(wedge.StartM).Dot(wedge.Direction))
}

// follow notes the cells that a ray passes. If it seeks an edge, it first goes to one of the next face that it meets.
func (f *finder) follow(r *bentRay, seeksEdge bool) {
	if r.edges > 0 && r.alongFace >= 0 {
		if !f.multipleEdges || !f.bendAtRim(r, r.alongFace) || r.alongFace >= 0 {
			return
		}
	} else if seeksEdge {
		if face, _ := f.moment.Cast(r.atM, r.direction); face < 0 || !f.bendAtRim(r, face) || r.alongFace >= 0 {
			return
		}
	}
	for {
		face, lengthM := f.moment.Cast(r.atM, r.direction)
		f.passCells(r, lengthM)
		if face < 0 || !f.allows(int(r.count)+1) {
			return
		}
		r.atM, r.lengthM = r.atM.AddScaled(r.direction, lengthM), r.lengthM+lengthM
		if math.Abs(f.moment.Face(face).Normal.Z) > math.Sqrt2/2 {
			r.lowerRad, r.higherRad = r.higherRad, r.lowerRad
		}
		if !f.bounce(&r.ray, face, math.Abs(r.direction.Dot(f.moment.Face(face).Normal)), f.random.Float64()) {
			return
		}
	}
}

// passCells sights the cells that a ray meets within a length, and one that it only passes over or under. From another point
// of an upright edge, a ray would take the same course at another height.
func (f *finder) passCells(r *bentRay, lengthM float64) {
	const closeM, closeRad = 1, 0.03
	cells := f.mapper.cells
	enterM, leaveM := cells.Within(r.atM, r.direction, lengthM)
	if enterM >= leaveM {
		return
	}
	cells.Crossings(r.atM, r.direction, enterM, leaveM, func(cell int, atM float64) { f.sight(r, cell, r.lengthM+atM) })
	atM := enterM + f.random.Float64()*(leaveM-enterM)
	cell, overM := cells.Under(r.atM.AddScaled(r.direction, atM))
	wayM := r.lengthM + atM
	if nearM := closeM + closeRad*(wayM-r.edgeM); overM < nearM+r.lowerRad*wayM && -overM < nearM+r.higherRad*wayM {
		f.sight(r, cell, wayM)
	}
}

// sight notes a ray's way if it is new to a cell, and could matter there.
func (f *finder) sight(r *bentRay, cell int, lengthM float64) {
	m, field := f.mapper, r.fieldAt(lengthM)/lengthM
	if power := field * field * f.unitPower; power >= max(leastSightedShare*m.gainOf(cell), weakestPath) && m.open[cell] && !m.isDrawn(&r.way) {
		if name := r.name(); !slices.Contains(m.spreadTo[cell], name) {
			f.sightings = append(f.sightings, sighting{lead{way: r.way, power: power}, name, int32(cell), new(f.shot)})
		}
	}
}
