package render

import (
	"slices"

	"beamloom/schema"
)

// backdrop is what a camera that never moves sees without vehicles. A picture that starts from it is the same, bit for
// bit, as one drawn anew.
type backdrop struct {
	optics schema.Camera
	pose   schema.Pose
	// The buffers once the scenery is drawn.
	nearness []float32
	labels   []uint32
	patches  []patch
	// The labels with the scenery's own shadows, and the colours that those give.
	shadowed, colours []uint32
	// The natural look has these in place of shadowed.
	responses []response
	last      lastPicture
}

func isOnStation(placement schema.Placement) bool {
	return placement.Carrier == "" && placement.Sensor != ""
}

// backdropOf returns nil unless the placement is that of a station's sensor.
func (r *Renderer) backdropOf(optics schema.Camera, placement schema.Placement) *backdrop {
	if !isOnStation(placement) {
		return nil
	}
	b := r.backdrops[placement.Sensor]
	if b == nil || b.optics != optics || b.pose != placement.Pose {
		var c camera // of its own, since the patches' outlines stay in its buffer
		c.begin(r.stage.local(placement.Pose), optics, r.air)
		c.drawScenery(r.stage)
		b = &backdrop{optics: optics, pose: placement.Pose, labels: slices.Clone(c.labels), patches: slices.Clone(c.patches)}
		if optics.Natural {
			b.respond(&c)
		} else {
			c.drawShadows(r.stage, &fleet{}, "")
			c.shade(nil)
		}
		b.nearness, b.shadowed, b.colours = c.nearness, c.labels, c.colours
		r.backdrops[placement.Sensor] = b
	}
	return b
}

// respond keeps the responses of a camera's scenery, and colours it as if no vehicle shaded it and no lamp shone.
func (b *backdrop) respond(c *camera) {
	b.responses, c.shades, c.lamplight = make([]response, len(c.labels)), make([]uint32, len(c.labels)), make([]float32, len(c.labels))
	for first, end := 0, 0; first < len(c.labels); first = end {
		x, y := first%c.width, first/c.width
		end = first + kernels.runLength(c.labels[first:(y+1)*c.width])
		c.respond(&c.patches[c.labels[first]>>flagBits], nil, b.responses[first:end], x, y)
	}
	c.light(b.responses, 0)
}

// restore takes the place of drawScenery.
func (b *backdrop) restore(c *camera) {
	copy(c.nearness, b.nearness)
	copy(c.labels, b.labels)
	c.patches = append(c.patches[:0], b.patches...)
}

// copyColours fills a run of pixels with this label, from the first on, if the backdrop has just those.
func (b *backdrop) copyColours(run []uint32, first int, label uint32) bool {
	same := b != nil && b.shadowed[first] == label && kernels.runLength(b.shadowed[first:][:len(run)]) == len(run)
	if same {
		copy(run, b.colours[first:])
	}
	return same
}

// sweptBackdrop is a backdrop for a LIDAR: its buffers once the scenery is drawn.
type sweptBackdrop struct {
	scanner  schema.Lidar
	pose     schema.Pose
	nearness []float32
	labels   []uint32
	struck   []struck
}

// sweepScenery draws the scenery into the LIDAR's buffers, or copies it there for a station's sensor.
func (r *Renderer) sweepScenery(placement schema.Placement) {
	l, b := &r.lidar, r.sweptBackdrops[placement.Sensor]
	switch {
	case !isOnStation(placement):
		l.drawScenery(r.stage)
	case b == nil || b.pose != placement.Pose || !sameRays(b.scanner, l.Lidar) || b.scanner.RangeM != l.RangeM || len(b.labels) != len(l.labels):
		l.drawScenery(r.stage)
		r.sweptBackdrops[placement.Sensor] = &sweptBackdrop{
			l.Lidar, placement.Pose, slices.Clone(l.nearness), slices.Clone(l.labels), slices.Clone(l.struck),
		}
	default:
		copy(l.nearness, b.nearness)
		copy(l.labels, b.labels)
		l.struck = append(l.struck, b.struck...)
	}
}
