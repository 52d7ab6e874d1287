package render

import (
	"math"
	"slices"

	"beamloom/schema"
)

// lidar holds the buffers of one sweep. In the scanner's frame a ray is (cos a, sin a, t), with a its column's azimuth
// and t the tangent of its laser's elevation. Within a column a convex polygon covers one interval of t, over which the
// nearness, here 1/(distance in the scanner's plane), is linear in t.
type lidar struct {
	schema.Lidar
	headings        []point
	tangents        []float32
	secants         []float32
	lowest, highest float64 // tangent

	frame    schema.Frame
	nearness []float32
	corners  []schema.Vec3
	// floors and ceilings bound t, as functions of a column's heading.
	floors, ceilings []ramp
	columns          []column
	// labels has each ray's place in struck. It is empty in a sweep of ranges alone.
	labels []uint32
	struck []struck
}

// column is a polygon's part in one azimuth step.
type column struct {
	first     int32 // ray
	low, high float32
	nearness  float32 // at t = 0
}

// Sweep casts a LIDAR's rays and returns their ranges, 0 where there is no return. It reuses the given buffer.
func (r *Renderer) Sweep(scanner schema.Lidar, placement schema.Placement, rangesM []float32) []float32 {
	return r.sweep(scanner, placement, rangesM, false)
}

func (r *Renderer) sweep(scanner schema.Lidar, placement schema.Placement, rangesM []float32, labelled bool) []float32 {
	l := &r.lidar
	l.prepare(scanner)
	l.frame, l.nearness = r.stage.local(placement.Pose), resized(rangesM, scanner.Rays())
	l.labels, l.struck = l.labels[:0], l.struck[:0]
	if labelled {
		l.labels = resized(l.labels, scanner.Rays())
	}
	r.sweepScenery(placement)
	eye := l.frame.OriginM
	for _, v := range r.fleet.around(eye, placement.Carrier) {
		if l.reaches(&v.bounds) {
			paint := paintReflectivity(v.ID)
			v.visitFacing(eye, func(s *surface) { l.draw(&s.polygon, partReflectivity(v.model.faces[s.face].part, paint)) })
		}
	}
	kernels.toRanges(l.nearness, l.secants, float32(scanner.RangeM))
	return l.nearness
}

func (l *lidar) drawScenery(stage *Stage) {
	clear(l.nearness)
	eye := l.frame.OriginM
	stage.tree.walk(eye, func(n *node) bool { return l.reaches(&n.bounds) }, func(i int32) {
		if solid := &stage.solids[i]; l.reaches(&solid.bounds) {
			l.draw(&solid.polygon, solid.reflectivity)
		}
	})
	stage.visitPlants(eye, l.reaches, func(p *plant) {
		if p.crown != nil {
			l.drawCrown(p.crown)
		}
		reflectivity := float32(leavesReflectivity)
		if p.crown != nil {
			reflectivity = plainReflectivity // of its trunk
		}
		p.visitFacing(eye, func(s *surface) { l.draw(&s.polygon, reflectivity) })
	})
}

func sameRays(a, b schema.Lidar) bool {
	return a.AzimuthSteps == b.AzimuthSteps && a.AzimuthStepRad == b.AzimuthStepRad && slices.Equal(a.ElevationsRad, b.ElevationsRad)
}

func (l *lidar) prepare(scanner schema.Lidar) {
	l.RangeM = scanner.RangeM
	if sameRays(scanner, l.Lidar) {
		return
	}
	*l = lidar{Lidar: scanner}
	l.ElevationsRad = slices.Clone(scanner.ElevationsRad)
	for step := range scanner.AzimuthSteps {
		sin, cos := math.Sincos(float64(step) * scanner.AzimuthStepRad)
		l.headings = append(l.headings, point{cos, sin})
	}
	for _, elevationRad := range scanner.ElevationsRad {
		l.tangents = append(l.tangents, float32(math.Tan(elevationRad)))
		l.secants = append(l.secants, float32(1/math.Cos(elevationRad)))
	}
	const rounding = 1e-6
	l.lowest, l.highest = float64(slices.Min(l.tangents))-rounding, float64(slices.Max(l.tangents))+rounding
}

// reaches reports whether a box is within range and not wholly above the highest laser.
func (l *lidar) reaches(b *box) bool {
	below := through(l.frame.OriginM, l.frame.Up.Scale(-1))
	return b.squaredDistance(l.frame.OriginM) <= l.RangeM*l.RangeM && -b.highest(&below) <= max(0, l.highest)*l.RangeM
}

func (l *lidar) draw(p *polygon, reflectivity float32) {
	eyeHeight := p.plane.at(l.frame.OriginM)
	if math.Abs(eyeHeight) < 1e-9 {
		return
	}
	l.corners = l.corners[:0]
	for _, corner := range p.corners {
		l.corners = append(l.corners, l.frame.LocalPoint(corner))
	}
	l.boundTangents(eyeHeight > 0)
	nearness := l.frame.LocalDirection(p.plane.gradient).Scale(-1 / eyeHeight)
	l.columns = l.columns[:0]
	if len(l.floors) == 0 || len(l.ceilings) == 0 {
		// The polygon surrounds the axis.
		l.addColumns(0, l.AzimuthSteps, nearness)
	} else {
		fromRad, toRad := azimuthsOf(l.corners)
		l.visitSector(fromRad, toRad, func(first, end int) { l.addColumns(first, end, nearness) })
	}
	switch {
	case len(l.columns) == 0:
	case len(l.labels) == 0:
		kernels.fillColumns(l.nearness, l.tangents, l.columns, float32(nearness.Z))
	default:
		labelColumns(l.nearness, l.labels, l.tangents, l.columns, float32(nearness.Z), uint32(len(l.struck)))
		l.struck = append(l.struck, struck{reflectivity, float32(math.Abs(eyeHeight))})
	}
}

// visitSector visits the runs of steps between two azimuths, in every turn of the scanner.
func (l *lidar) visitSector(fromRad, toRad float64, visit func(first, end int)) {
	const slackSteps = 1e-6
	for turnRad := -2 * math.Pi; (fromRad+turnRad)/l.AzimuthStepRad < float64(l.AzimuthSteps); turnRad += 2 * math.Pi {
		first := math.Ceil((fromRad+turnRad)/l.AzimuthStepRad - slackSteps)
		last := math.Floor((toRad+turnRad)/l.AzimuthStepRad + slackSteps)
		visit(max(int(first), 0), min(int(last)+1, l.AzimuthSteps))
	}
}

// boundTangents turns the plane through the scanner and each edge into a floor or a ceiling for t.
func (l *lidar) boundTangents(front bool) {
	l.floors, l.ceilings = l.floors[:0], l.ceilings[:0]
	from := l.corners[len(l.corners)-1]
	for _, to := range l.corners {
		inward := from.Cross(to)
		from = to
		if front {
			inward = inward.Scale(-1)
		}
		// The slack keeps a ray along a shared edge from slipping between two polygons.
		size := math.Abs(inward.X) + math.Abs(inward.Y) + math.Abs(inward.Z)
		slack, rise := 1e-10*size, math.Copysign(greater(math.Abs(inward.Z), 1e-13*size), inward.Z)
		if bound := (ramp{-inward.X / rise, -inward.Y / rise, -slack / rise}); rise > 0 {
			l.floors = append(l.floors, bound)
		} else {
			l.ceilings = append(l.ceilings, bound)
		}
	}
}

// azimuthsOf returns the sector that holds a polygon which does not surround the axis.
func azimuthsOf(corners []schema.Vec3) (fromRad, toRad float64) {
	// Corners are compared with the middle, which unlike a corner cannot lie on the axis.
	middle := centroid(corners)
	rightmost, leftmost := middle, middle
	turn := func(a, b schema.Vec3) float64 { return a.X*b.Y - a.Y*b.X }
	for _, corner := range corners {
		if turn(middle, corner) < 0 && turn(rightmost, corner) < 0 {
			rightmost = corner
		} else if turn(middle, corner) > 0 && turn(leftmost, corner) > 0 {
			leftmost = corner
		}
	}
	fromRad, toRad = math.Atan2(rightmost.Y, rightmost.X), math.Atan2(leftmost.Y, leftmost.X)
	if toRad < fromRad-1e-9 {
		toRad += 2 * math.Pi
	}
	return fromRad, toRad
}

func (l *lidar) addColumns(first, end int, nearness schema.Vec3) {
	for step := first; step < end; step++ {
		heading, low, high := l.headings[step], l.lowest, l.highest
		for _, floor := range l.floors {
			low = greater(low, floor.at(heading.x, heading.y))
		}
		for _, ceiling := range l.ceilings {
			high = lesser(high, ceiling.at(heading.x, heading.y))
		}
		if low <= high {
			l.columns = append(l.columns, column{
				int32(step * len(l.tangents)), float32(low), float32(high), float32(nearness.X*heading.x + nearness.Y*heading.y),
			})
		}
	}
}
