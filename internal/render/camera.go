package render

import (
	"math"
	"slices"

	"beamloom/schema"
)

// A pixel's label is the number of the patch that it shows, 0 for sky, followed by these flags.
const (
	inShadow = 1 << iota
	underVehicle
	flagBits = iota
)

// patch is a surface that was drawn into the present picture.
type patch struct {
	*surface
	outline  []point
	nearness ramp
	front    bool // seen from the side of its normal
	// sunward is the cosine between the sun and the side that is seen.
	sunward float64
	pixels  int
	shader  shader  // set once pixels is not 0
	layers  *layers // the natural look's, likewise
}

// camera holds the buffers of one picture. Rows follow each other without a gap, and vector code may touch
// vectorSlack entries past the last.
type camera struct {
	view
	air            *air
	natural        bool
	nearness       []float32 // 1/depth, 0 for sky
	labels         []uint32
	colours        []uint32 // 0x00BBGGRR
	patches        []patch
	points         []point // holds the outlines
	scanner        scanner
	shadows        []drawnShadow
	beam, skylight beam
	casters        []vehicleCaster
	counts         []int
	scratch        textureScratch
	rim            [len(circle)]schema.Vec3 // of a crown
	// At night: the light that falls on each pixel from lamps, the colour of those that it shows, and room for one run.
	lamplight     []float32
	emission, run []uint32
	tiles         []tile
	// For the natural look: each pixel's shade, and room for one run, one vehicle's relief and the picture before it is softened.
	shades    []uint32
	responses []response
	samples   [len(layers{})][]uint32
	relief    relief
	panelRun  panelRun
	streaks   []schema.Vec3
	crisp     []uint8
	// For a lens: the picture before its distortion or blur, and room for the truth after.
	sharp         []uint8
	spareLabels   []uint32
	spareNearness []float32
}

const vectorSlack = 16

// resized returns a slice of this length, with spare room behind it, whose contents are arbitrary.
func resized[T any](buffer []T, length int) []T {
	return slices.Grow(buffer[:0], length+vectorSlack)[:length]
}

// Photograph draws what a camera sees into picture, reusing its buffers.
func (r *Renderer) Photograph(optics schema.Camera, placement schema.Placement, picture *schema.Picture) {
	c := &r.camera
	picture.Width, picture.Height = optics.Width, optics.Height
	picture.RGB = resized(picture.RGB, 3*optics.Width*optics.Height)
	if w := r.warpOf(optics); w != nil {
		c.sharp = resized(c.sharp, 3*w.pinhole.Width*w.pinhole.Height)
		r.expose(w.pinhole, placement, c.sharp)
		w.bend(c, picture.RGB, c.sharp)
	} else {
		r.expose(optics, placement, picture.RGB)
	}
	if optics.BlurPx > 0 {
		c.blur(picture, optics.BlurPx)
	}
	c.writeTruth(optics, picture)
	c.writeBoxes(&r.fleet, placement.Pose, picture)
}

// expose draws a pinhole's picture.
func (r *Renderer) expose(optics schema.Camera, placement schema.Placement, rgb []uint8) {
	c, still := &r.camera, r.backdropOf(optics, placement)
	c.begin(r.stage.local(placement.Pose), optics, r.air)
	eye := c.frame.OriginM
	if still != nil {
		still.restore(c)
	} else {
		c.drawScenery(r.stage)
	}
	c.drawSignals(r.signals)
	vehicles := r.fleet.around(eye, placement.Carrier)
	for _, v := range vehicles {
		if !c.excludes(&v.bounds) && !c.hides(&v.bounds) {
			v.visitFacing(eye, c.draw)
		}
	}
	if optics.Natural {
		c.exposeNaturally(still, &r.fleet, placement.Carrier)
		c.mirrorInWetGround()
		c.showGlare(&r.fleet, placement.Carrier, r.signals)
		c.crisp = resized(c.crisp, len(rgb))
		kernels.packRGB(c.crisp, c.colours)
		c.smoothEdges(c.crisp)
		kernels.soften(rgb, c.crisp, c.width)
		return
	}
	c.drawShadows(r.stage, &r.fleet, placement.Carrier)
	c.shade(still)
	if !r.air.plain {
		c.weather(&r.fleet)
	}
	kernels.packRGB(rgb, c.colours)
	c.smoothEdges(rgb)
}

func (c *camera) begin(frame schema.Frame, optics schema.Camera, air *air) {
	c.air, c.natural = air, optics.Natural
	c.aim(frame, optics)
	pixels := c.width * c.height
	c.nearness, c.labels, c.colours = resized(c.nearness, pixels), resized(c.labels, pixels), resized(c.colours, pixels)
	c.patches, c.points, c.shadows = append(c.patches[:0], patch{surface: &sky}), c.points[:0], c.shadows[:0]
}

func (c *camera) drawScenery(stage *Stage) {
	scenery, eye := stage.scenery(), c.frame.OriginM
	clear(c.nearness)
	clear(c.labels)
	scenery.tree.walk(eye,
		// Testing a few surfaces for being hidden costs as much as drawing them.
		func(n *node) bool { return !c.excludes(&n.bounds) && (n.count < 8 || !c.hides(&n.bounds)) },
		func(i int32) { c.draw(&scenery.surfaces[i]) })
	stage.visitPlants(eye, func(b *box) bool { return !c.excludes(b) && !c.hides(b) }, func(p *plant) {
		if p.crown != nil {
			c.drawCrown(p.crown)
		}
		p.visitFacing(eye, c.draw)
	})
}

var sky surface

func (c *camera) writeTruth(optics schema.Camera, picture *schema.Picture) {
	depthM, mask := picture.DepthM, picture.Mask
	picture.DepthM, picture.Mask = nil, nil
	if optics.Depth {
		picture.DepthM = resized(depthM, len(c.nearness))
		for i, nearness := range c.nearness {
			picture.DepthM[i] = 0
			if nearness > 0 {
				picture.DepthM[i] = 1 / nearness
			}
		}
	}
	if optics.Mask {
		picture.Mask = resized(mask, len(c.labels))
		for i, label := range c.labels {
			picture.Mask[i] = uint16(c.patches[label>>flagBits].vehicle)
		}
	}
}

func (c *camera) writeBoxes(fleet *fleet, pose schema.Pose, picture *schema.Picture) {
	c.counts = resized(c.counts, 1+len(fleet.vehicles))
	clear(c.counts)
	for i := range c.patches {
		c.counts[c.patches[i].vehicle] += c.patches[i].pixels
	}
	picture.Boxes = picture.Boxes[:0]
	for i := range fleet.vehicles {
		if v := &fleet.vehicles[i]; c.counts[v.number] > 0 {
			picture.Boxes = append(picture.Boxes, schema.Box{
				ID: v.ID, Type: v.Type, CenterM: c.frame.LocalPoint(v.frame.OriginM), SizeM: v.SizeM,
				YawRad: math.Remainder(v.YawRad-pose.YawRad, 2*math.Pi), VisiblePixels: c.counts[v.number],
			})
		}
	}
}
