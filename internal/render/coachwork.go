package render

import (
	"math"

	"beamloom/internal/render/texture"
	"beamloom/internal/scene/body"
	"beamloom/schema"
)

// panel is a model's face in the natural look. Its shading is that of a rounded surface, while its depth stays flat.
type panel struct {
	use    texture.Use
	edges  []panelEdge
	view   texture.View
	decals []texture.Decal
	// bulge turns the normal along each axis, for each metre from the middle.
	middleM, bulge schema.Vec3
}

// panelEdge turns the normal halfway to the neighbour's over the last stretch before it.
type panelEdge struct {
	inward affine // in metres
	perM   float64
	turn   schema.Vec3
}

var partUses = [body.Parts]texture.Use{
	body.Underside: texture.Shadow, body.Wheel: texture.Plastic, body.Tread: texture.Plastic, body.Trousers: texture.Trousers,
	body.Skin: texture.Skin, body.Hair: texture.Hair, body.Metal: texture.Alloy, body.Shins: texture.Shins,
	body.Forearms: texture.Forearms, body.Shoes: texture.Shoes, body.Hem: texture.Hem,
}

// roundness is how far from an edge a kind's shading begins to turn, and how much its panels bulge.
var roundness = [body.Kinds]struct{ reachM, bulge float64 }{
	body.Car: {0.2, 0.24}, body.Van: {0.16, 0.12}, body.Bus: {0.18, 0.05}, body.Truck: {0.07, 0.03},
	body.Walker: {1, 0}, body.Cyclist: {1, 0}, body.Quadcopter: {0.05, 0},
}

// coachwork returns a panel for each face.
func (m *model) coachwork() []panel {
	if m.panels != nil {
		return m.panels
	}
	normals := make(map[[2]schema.Vec3]schema.Vec3, 4*len(m.faces))
	for i := range m.faces {
		for k, from := range m.faces[i].corners {
			normals[[2]schema.Vec3{from, m.faces[i].corners[(k+1)%len(m.faces[i].corners)]}] = m.faces[i].plane.gradient
		}
	}
	trim, round := texture.TrimOf(m.shape), roundness[m.shape.Kind]
	_, builtIn := m.shape.Landmarks()
	m.panels = make([]panel, len(m.faces))
	for i := range m.faces {
		face, p := &m.faces[i], &m.panels[i]
		normal, spanM := face.plane.gradient, face.bounds.high.Sub(face.bounds.low).Max(schema.V(0.5, 0.5, 0.5))
		p.use, p.view, p.middleM = partUses[face.part], viewOf(face), face.bounds.centre()
		if builtIn {
			p.bulge = schema.V(1/spanM.X, 1/spanM.Y, 1/spanM.Z).Scale(2 * round.bulge)
		} else if face.part == body.Glass {
			p.use = texture.Pane
		}
		for k, from := range face.corners {
			to := face.corners[(k+1)%len(face.corners)]
			edge := panelEdge{inward: through(from, normal.Cross(to.Sub(from)).Unit())}
			if other, known := normals[[2]schema.Vec3{to, from}]; known && other.Dot(edge.inward.gradient) < 0 {
				edge.turn = other.Sub(normal).Scale(0.5)
			}
			edge.perM = 1 / lesser(round.reachM, greater(1.8*edge.inward.at(centroid(face.corners)), 1e-4))
			p.edges = append(p.edges, edge)
		}
		if face.part != body.Underside && face.part != body.Tread {
			low, high := m.extent(p.view, face.bounds.low, face.bounds.high)
			p.decals = appendOverlapping(nil, trim[p.view], low, high)
		}
	}
	return m.panels
}

func viewOf(face *modelFace) texture.View {
	switch n := face.plane.gradient; {
	case face.part == body.Wheel:
		return texture.Wheels
	case face.part != body.Glass && math.Abs(n.Z) > 0.9:
		return texture.Above
	case math.Abs(n.Y) > math.Abs(n.X):
		return texture.Flank
	case n.X > 0:
		return texture.Nose
	}
	return texture.Tail
}

// flatten takes the two axes of a view from a vector.
func flatten(view texture.View, v schema.Vec3) point {
	switch view {
	case texture.Nose, texture.Tail:
		return point{math.Abs(v.Y), v.Z}
	case texture.Above:
		return point{v.X, math.Abs(v.Y)}
	}
	return point{v.X, v.Z}
}

// extent bounds, in a view's coordinates, the box between two points of the model.
func (m *model) extent(view texture.View, a, b schema.Vec3) (low, high point) {
	nearest, farthest := lesser(math.Abs(a.Y), math.Abs(b.Y)), greater(math.Abs(a.Y), math.Abs(b.Y))
	if a.Y*b.Y < 0 {
		nearest = 0
	}
	upM := m.shape.SizeM.Z / 2
	return flatten(view, schema.V(lesser(a.X, b.X), nearest, lesser(a.Z, b.Z)+upM)),
		flatten(view, schema.V(greater(a.X, b.X), farthest, greater(a.Z, b.Z)+upM))
}

func overlaps(d *texture.Decal, low, high point) bool {
	halfU := d.HalfU + math.Abs(d.Lean)*d.HalfV
	return d.U+halfU > low.x && d.U-halfU < high.x && d.V+d.HalfV > low.y && d.V-d.HalfV < high.y
}

func appendOverlapping(kept, decals []texture.Decal, low, high point) []texture.Decal {
	for i := range decals {
		if overlaps(&decals[i], low, high) {
			kept = append(kept, decals[i])
		}
	}
	return kept
}

// coat is a texture.Coat in linear light.
type coat struct {
	albedo          schema.Vec3
	gloss, emission float64
}

type wardrobe [texture.Uses]coat

func newWardrobe(palette *texture.Palette) *wardrobe {
	w := new(wardrobe)
	for use, c := range palette {
		w[use] = coat{albedoOf(c.Colour), c.Gloss, c.Emission}
	}
	return w
}

// respondBody shades a run of a vehicle's pixels, a stretch at a time, since few decals lie on each.
func (c *camera) respondBody(v *vehicle, p *patch, run []response, x, y int) {
	for ; len(run) > stretchPx; run, x = run[stretchPx:], x+stretchPx {
		c.respondBody(v, p, run[:stretchPx], x, y)
	}
	m, sky, first := v.model, c.air.sky(), y*c.width+x
	panel, flatNormal := &m.coachwork()[p.face], m.faces[p.face].plane.gradient
	if !p.front {
		flatNormal = flatNormal.Scale(-1)
	}
	// The eye and the rays, in the model's frame.
	toModel := func(direction schema.Vec3) schema.Vec3 { return times(v.frame.LocalDirection(direction), v.shrink) }
	stageRay, stagePerX := c.ray(x, y), c.frame.Left.Scale(-1/c.focalPx)
	eye, ray, perX := toModel(c.frame.OriginM.Sub(v.frame.OriginM)), toModel(stageRay), toModel(stagePerX)
	depthM := 1 / float64(c.nearness[first])
	s, coats, upM := &c.panelRun, v.coats(), m.shape.SizeM.Z/2
	s.pixels = len(run)
	for i, nearness := range c.nearness[first:][:len(run)] {
		s.depthM[i] = float64(1 / nearness)
		at := eye.AddScaled(ray.AddScaled(perX, float64(i)), s.depthM[i])
		flat := flatten(panel.view, schema.V(at.X, at.Y, at.Z+upM))
		s.x[i], s.y[i], s.z[i], s.u[i], s.v[i] = at.X, at.Y, at.Z, flat.x, flat.y
		s.setCoat(i, coats[panel.use])
	}
	if len(panel.decals) > 0 {
		offsetM := ray.Scale(depthM)
		right := flatten(panel.view, perX.AddScaled(offsetM, -p.nearness.perX))
		down := flatten(panel.view, toModel(c.frame.Up.Scale(-1/c.focalPx)).AddScaled(offsetM, -p.nearness.perY))
		pixelM := point{depthM * greater(math.Abs(right.x), math.Abs(down.x)), depthM * greater(math.Abs(right.y), math.Abs(down.y))}
		s.perM = point{1 / (pixelM.x + 1e-9), 1 / (pixelM.y + 1e-9)}
		last := len(run) - 1
		low, high := m.extent(panel.view, eye.Add(offsetM), eye.AddScaled(ray.AddScaled(perX, float64(last)), 1/float64(c.nearness[first+last])))
		low, high = point{low.x - pixelM.x, low.y - pixelM.y}, point{high.x + pixelM.x, high.y + pixelM.y}
		for i := range panel.decals {
			if d := &panel.decals[i]; overlaps(d, low, high) {
				kernels.layDecal(s, d, &coats[d.Use], panel.edges)
			}
		}
	}
	kept := sky.kept(depthM * stageRay.Length())
	var lit glint
	for i := range run {
		depthM, at, own := s.depthM[i], s.pointM(i), s.coat(i)
		// Light changes slowly over a panel, so neighbours share it. Every other row begins with a single pixel.
		if i == 0 || (x+i+y)%2 == 0 {
			look := stageRay.AddScaled(stagePerX, float64(i))
			normal := v.frame.WorldDirection(panel.normalAt(at, flatNormal))
			lit = sky.shineOn(c.frame.OriginM.AddScaled(look, depthM), normal, depthM/c.focalPx, at.Z+upM)
			var mottle float64
			if v.Class == schema.RoadVehicle {
				lit.mirror(sky, look.Scale(1/look.Length()), 1-float64(c.shades[first+i]&0xffff)/fullShade)
				mottle = 0.9 + (0.12+0.14*normal.Z)*sky.clouds.At(0.15*at.X+v.SizeM.X, 0.25*at.Y+0.03*at.Z) // dirt
			} else {
				mottle = 1 + 0.6*sky.clouds.At(1.5*(at.X+at.Y), 0.7*at.Z+at.Y) // folds of cloth
			}
			lit.sky, lit.sun = mottle*lit.sky, mottle*lit.sun
		}
		light := lit.headOn.Scale(own.gloss).AddScaled(lit.glancing, lesser(1, 20*own.gloss))
		if sky.lampsOn {
			light = light.AddScaled(own.albedo, own.emission)
		}
		run[i].setBehind(own.albedo, light, lit.sky, lit.sun, sky, kept)
	}
}

func (p *panel) normalAt(atM, flatNormal schema.Vec3) schema.Vec3 {
	normal := flatNormal.Add(times(atM.Sub(p.middleM), p.bulge))
	for k := range p.edges {
		edge := &p.edges[k]
		if share := 1 - edge.inward.at(atM)*edge.perM; share > 0 {
			normal = normal.AddScaled(edge.turn, share)
		}
	}
	return normal.Scale(1 / math.Sqrt(normal.Dot(normal)+1e-12))
}

// glint is the light at a point of a body.
type glint struct {
	pointM, normal schema.Vec3
	// open is the share of the light that comes past the body itself and the ground, and sunlit that past the static scene.
	open, sunlit float64
	sky, sun     float64 // as in a response
	// What it mirrors is headOn times its gloss, plus glancing.
	headOn, glancing schema.Vec3
}

func (s *skylight) shineOn(pointM, normal schema.Vec3, pixelM, aboveGroundM float64) glint {
	g := glint{pointM: pointM, normal: normal, open: 0.45 + 0.55*lesser(1, aboveGroundM)}
	if sunward := normal.Dot(s.toSun); sunward > 0 && s.fromSun.X > 0 {
		g.sunlit = s.sunlight.share(pointM, normal, pixelM)
		g.sun = g.sunlit * sunward * (0.4 + 0.6*g.open)
	}
	g.sky = g.open * (0.72 + 0.28*normal.Z + 0.15*s.fromSun.Y)
	return g
}

// mirror adds the street and the sun, as an eye sees them that looks in a direction.
func (g *glint) mirror(s *skylight, look schema.Vec3, unshaded float64) {
	cosine := -look.Dot(g.normal)
	mirrored := look.AddScaled(g.normal, 2*cosine)
	g.headOn = s.mirrored(g.pointM, mirrored).Scale(g.open)
	g.glancing = g.headOn.Scale(0.6 * fresnel(0, cosine))
	if toSun := mirrored.Dot(s.toSun); toSun > 0.6 {
		near := 1 / (1 + 120*(1-lesser(toSun, 1)))
		g.headOn = g.headOn.AddScaled(s.fromSun, g.sunlit*unshaded*(50*near*near+6*(toSun-0.6)*(toSun-0.6)))
	}
}
