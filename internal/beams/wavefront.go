package beams

import (
	"math"

	"beamloom/schema"
)

type vec = schema.Vec3

// A front is the wave of one path between two of its points. It spreads from a source or its image as a sphere, or
// from an edge as Keller's cones. Along the path it is exact for flat faces and parallel edges.
type front struct {
	originM vec // the source, or a point on the edge
	// lengthM and amplitude are what the wave brings along, apart from the way from its source.
	lengthM, amplitude float64

	// edge is a unit vector, and zero for a sphere. The wave reached it as from a source behindM from it and alongM along it.
	edge            vec
	behindM, alongM float64
	// boundaries point away from the edge, along the borders of its shadow and of its two faces' reflections.
	boundaries [3]vec
	// transition is 1/(2πk·behindM), which sets the width of the region about a boundary, and leadM is an eighth of a wavelength.
	transition, leadM float64
}

// tinyM keeps a point that lies on a source or an edge from dividing by zero.
const tinyM = 1e-9

// at returns the length of the way to a point, and the amplitude there up to a constant.
//
// Behind an edge the way is the straight line that results from turning the point about the edge into the source's
// plane. The diffraction coefficient has a term F(2kL·sin²(θ/2))/sin(θ/2) for the angle θ from each boundary. Their
// weights depend on the faces and the field, but only the nearest changes quickly, so their powers are simply added. With
// q = 1/(1 + πx), the transition function F(x) has about the power 1 - q and the phase q·π/4, which shortens the way.
func (f *front) at(pointM vec) (lengthM, amplitude float64) {
	wayM := pointM.Sub(f.originM)
	if f.edge == (vec{}) {
		distanceM := wayM.Length() + tinyM
		return f.lengthM + distanceM, f.amplitude / distanceM
	}
	alongM := wayM.Dot(f.edge)
	radiusM := wayM.AddScaled(f.edge, -alongM).Length()
	acrossM, slideM := radiusM+f.behindM, alongM-f.alongM
	distanceM := math.Sqrt(acrossM*acrossM + slideM*slideM)
	widthM := distanceM * f.transition
	offM := func(boundary int) float64 { // radius·sin²(θ/2), widened by the transition
		return math.Abs(radiusM-wayM.Dot(f.boundaries[boundary]))/2 + widthM
	}
	a, b, c := offM(0), offM(1), offM(2)
	power := (a*b + (a+b)*c) / (a * b * c * distanceM)
	return f.lengthM + distanceM - f.leadM*min(1, power*widthM*distanceM), f.amplitude * math.Sqrt(power)
}

func mirrored(v, normal vec) vec { return v.AddScaled(normal, -2*v.Dot(normal)) }

func (f *front) reflect(t *turn) {
	f.originM = t.pointM.Add(mirrored(f.originM.Sub(t.pointM), t.axis))
	if f.edge == (vec{}) {
		return
	}
	f.edge = mirrored(f.edge, t.axis)
	for i := range f.boundaries {
		f.boundaries[i] = mirrored(f.boundaries[i], t.axis)
	}
}

// diffract stands a point source in for the wave, such that the way's length along the new edge keeps its value, its
// slope and its curvature. A source at the distance R whose rays meet the edge with the cosine a gives the slope a and
// the curvature (1 - a²)/R.
func (f *front) diffract(t *turn, radPerM float64) {
	lengthM, amplitude := f.at(t.pointM)
	// The ray is as long as the way from the source, once that is unfolded about any earlier edge.
	wayM, edge := t.pointM.Sub(f.originM), t.axis
	rayM, widening := wayM, 0.0
	if f.edge != (vec{}) {
		alongM := wayM.Dot(f.edge)
		radialM := wayM.AddScaled(f.edge, -alongM)
		radiusM := radialM.Length() + tinyM
		rayM = radialM.Scale((radiusM+f.behindM)/radiusM).AddScaled(f.edge, alongM-f.alongM)
		// Round the old edge the wave curves more than a sphere would, by the ratio of the two radii.
		round := f.edge.Cross(radialM).Dot(edge) / radiusM
		widening = round * round * f.behindM / radiusM
	}
	distanceM := rayM.Length() + tinyM
	cos := rayM.Dot(edge) / distanceM
	sinSquared := max(1-cos*cos, 1e-12)
	sourceM, sin := distanceM*sinSquared/(sinSquared+widening), math.Sqrt(sinSquared)
	behindM := sourceM*sin + tinyM
	shadow := unitOrZero(rayM.AddScaled(edge, -cos*distanceM))
	f.originM, f.lengthM, f.amplitude = t.pointM, lengthM-sourceM, amplitude*sourceM/math.Sqrt(behindM)
	f.edge, f.behindM, f.alongM = edge, behindM, -cos*sourceM
	f.boundaries[0], f.boundaries[1], f.boundaries[2] = shadow, mirrored(shadow, t.normals[0]), mirrored(shadow, t.normals[1])
	f.transition, f.leadM = 1/(2*math.Pi*radPerM*behindM), math.Pi/4/radPerM
}

func (f *front) pass(t *turn, radPerM float64) {
	switch t.kind {
	case schema.Reflection:
		f.reflect(t)
	case schema.Diffraction:
		f.diffract(t, radPerM)
	case schema.Scatter:
		lengthM, amplitude := f.at(t.pointM)
		*f = front{originM: t.pointM, lengthM: lengthM, amplitude: amplitude}
	}
}

// A turn is a point where a path changes its front.
type turn struct {
	kind    byte
	pointM  vec
	axis    vec    // the face's normal, or the edge
	normals [2]vec // of an edge's faces, or zero if they are not known
	taper   schema.Taper
}

// course is a path's geometry, measured from the transmitter.
type course struct {
	turns     []turn
	antennasM [2]vec
	isTapered bool
}

// set takes the first and the last direction from the path's angles, which engines round less than its points.
func (c *course) set(path *schema.Path, txM, rxM vec) {
	in := schema.FromAngles(path.DepartureAzimuthRad, path.DepartureZenithRad)
	c.turns, c.isTapered = c.turns[:0], len(path.Tapers) > 0
	if len(path.PointsM) == 0 {
		c.antennasM[rxEnd] = in.Scale(path.DelayS * schema.SpeedOfLightMps)
		return
	}
	atM, edges, normals, tapers := in.Scale(path.PointsM[0].Sub(txM).Length()), path.Edges, path.EdgeNormals, path.Tapers
	for i, pointM := range path.PointsM {
		out, legM := in, 0.0
		if i+1 == len(path.PointsM) {
			out, legM = schema.FromAngles(path.ArrivalAzimuthRad, path.ArrivalZenithRad).Scale(-1), rxM.Sub(pointM).Length()
		} else {
			leg := path.PointsM[i+1].Sub(pointM)
			legM = leg.Length()
			if legM > tinyM {
				out = leg.Scale(1 / legM)
			}
		}
		switch kind, kink := path.Interactions[i], unitOrZero(in.Sub(out)); kind {
		case schema.Reflection, schema.Scatter:
			c.turns = append(c.turns, turn{kind: kind, pointM: atM, axis: kink})
		case schema.Diffraction:
			edge := likelyEdge(in, kink)
			if len(edges) > 0 {
				edge, edges = edges[0], edges[1:]
			}
			var faces [2]vec
			normals = normals[copy(faces[:], normals):]
			var taper [1]schema.Taper
			tapers = tapers[copy(taper[:], tapers):]
			// Keller's law puts the edge square to the kink. A path over several edges only comes near that.
			edge = unitOrZero(edge.AddScaled(kink, -edge.Dot(kink)))
			if edge != (vec{}) {
				c.turns = append(c.turns, turn{kind, atM, edge, faces, taper[0]})
			}
		}
		atM, in = atM.AddScaled(out, legM), out
	}
	c.antennasM[rxEnd] = atM
}

func unitOrZero(v vec) vec {
	if length := v.Length(); length > 1e-9 {
		return v.Scale(1 / length)
	}
	return vec{}
}

// likelyEdge stands in for an edge that a path does not name: an upright one where that fits, and else a level one.
func likelyEdge(in, kink vec) vec {
	up := vec{Z: 1}
	if math.Abs(kink.Z) < 0.02 {
		return up
	}
	if level := unitOrZero(up.Cross(kink)); level != (vec{}) {
		return level
	}
	return unitOrZero(up.Cross(in))
}

// from follows the wave of a source that stands offsetM from one end's antenna. The result is measured from the other's.
func (c *course) from(end int, offsetM vec, radPerM float64) front {
	f := front{originM: c.antennasM[end].Add(offsetM), amplitude: 1}
	for i := range c.turns {
		if end == rxEnd {
			i = len(c.turns) - 1 - i
		}
		f.pass(&c.turns[i], radPerM)
	}
	f.originM = f.originM.Sub(c.antennasM[1-end])
	return f
}
