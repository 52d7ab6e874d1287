package render

import (
	"encoding/binary"
	"math"

	"beamloom/internal/render/texture"
)

// kernelSet is the loops that run for every pixel or ray. All versions give the same bits, which is why each product
// below is rounded by a conversion before it is added to anything.
type kernelSet struct {
	// fillSpans draws the pixels that are nearer than what they show, and reports whether there were any.
	fillSpans func(nearness []float32, labels []uint32, spans []span, perPixel float32, label uint32) bool
	// flagSpans sets a flag on the pixels of one patch, and reports whether any of them lay in the spans.
	flagSpans  func(labels []uint32, spans []span, label, flag uint32) bool
	anyFarther func(nearness []float32, width int, pixels window, than float32) bool
	runLength  func(labels []uint32) int
	// fill and texture may write past the end of the run.
	fill    func(run []uint32, colour uint32)
	texture func(run []uint32, s *shader, x, y int, light *light, scratch *textureScratch)
	packRGB func(rgb []uint8, colours []uint32)
	// These serve the natural look.
	soften   func(rgb, sharp []uint8, width int)
	layDecal func(s *panelRun, d *texture.Decal, over *coat, edges []panelEdge)

	fillColumns func(nearness, tangents []float32, columns []column, perTangent float32)
	// toRanges turns a sweep's nearnesses into ranges, in place.
	toRanges func(nearness, secants []float32, farthestM float32)
}

// textureScratch is where vector code keeps its results for a stretch of pixels, in groups of eight.
type textureScratch struct {
	located [textureStretch / 8]locatedGroup
	// For the lower and the upper row: where two neighbouring texels are, and what they are.
	offsets [textureStretch / 8][2][8]uint32
	pairs   [textureStretch / 8][2][8]uint64
}

// locatedGroup has eight pixels' places along u, and then along v.
type locatedGroup struct{ levels, texels, shares [16]int32 }

const textureStretch = 256

var portableKernels = kernelSet{
	fillSpans, flagSpans, anyFarther, runLength, fill, textureRun, packRGB, soften, layDecal, fillColumns, toRanges,
}

// kernels is the fastest set that this build and CPU can run.
var kernels = portableKernels

// tieMargin lets the first of two coincident surfaces keep its pixels, whatever the rounding.
const tieMargin = 1 + 1.0/(1<<18)

func fillSpans(nearness []float32, labels []uint32, spans []span, perPixel float32, label uint32) (drawn bool) {
	for _, s := range spans {
		labels := labels[s.first:s.end]
		for i, old := range nearness[s.first:s.end] {
			if value := s.nearness + float32(perPixel*float32(i)); value > old*tieMargin {
				nearness[int(s.first)+i], labels[i], drawn = value, label, true
			}
		}
	}
	return drawn
}

func flagSpans(labels []uint32, spans []span, label, flag uint32) (drawn bool) {
	for _, s := range spans {
		run := labels[s.first:s.end]
		for i, old := range run {
			if (old^label)>>flagBits == 0 {
				run[i], drawn = old|flag, true
			}
		}
	}
	return drawn
}

func anyFarther(nearness []float32, width int, pixels window, than float32) bool {
	for y := pixels.top; y < pixels.bottom; y++ {
		for x := pixels.left; x < pixels.right; x++ {
			if nearness[y*width+x] < than {
				return true
			}
		}
	}
	return false
}

func runLength(labels []uint32) int {
	for i, label := range labels {
		if label != labels[0] {
			return i
		}
	}
	return len(labels)
}

func fill(run []uint32, colour uint32) {
	for i := range run {
		run[i] = colour
	}
}

// filterSteps is the number of steps in which two texels are mixed.
const filterSteps = 16

// levelBias makes the chosen level's texels between 0.7 and 1.4 pixels wide.
const levelBias = math.Sqrt2

// textureRun averages the texture over each pixel's footprint, along each axis apart. Light leaves a texel's top byte as it is.
func textureRun(run []uint32, s *shader, x, y int, light *light, _ *textureScratch) {
	for i := range run {
		column, row := float32(x+i), float32(y)
		depth := 1 / s.nearness.at(column, row)
		levelU, u, shareU := s.u.locate(&s.nearness, column, row, depth)
		levelV, v, shareV := s.v.locate(&s.nearness, column, row, depth)
		pitch := s.u.texels>>levelU + 1
		texel := s.u.levelStart(levelU)*s.rows + (s.v.levelStart(levelV)+v)*pitch + u
		// Each word holds two neighbouring texels, and half of their bytes are mixed at a time.
		const halves = 0x00ff00ff00ff00ff
		lower := binary.LittleEndian.Uint64(s.atlas[4*texel:])
		upper := binary.LittleEndian.Uint64(s.atlas[4*(texel+pitch):])
		across := shareU | (filterSteps-shareU)<<32
		redBlue := uint32((lower&halves*(filterSteps-shareV) + upper&halves*shareV) * across >> 32)
		green := uint32((lower>>8&halves*(filterSteps-shareV) + upper>>8&halves*shareV) * across >> 32)
		run[i] = light.on(redBlue>>8&0xff, green>>8&0xff, redBlue>>24) | green&0xff000000
	}
}

func (r *ramp32) at(x, y float32) float32 { return float32(r.perX*x) + r.inRow(y) }

func (r *ramp32) inRow(y float32) float32 { return float32(r.perY*y) + r.offset }

func (a *shaderAxis) levelStart(level int32) int32 {
	return int32(texture.Axis{Texels: int(a.texels)}.LevelStart(int(level)))
}

// locate returns a level, the first of the two of its texels that a pixel covers, and the second one's share. A
// magnified texel keeps its sharp edge, since the share changes only while the pixel straddles it.
func (a *shaderAxis) locate(nearness *ramp32, x, y, depth float32) (level, texel int32, share uint64) {
	abs := func(value float32) uint32 { return math.Float32bits(value) &^ (1 << 31) }
	position := a.at(x, y) * depth
	footprint := depth * math.Float32frombits(
		max(abs(a.perX-float32(position*nearness.perX)), abs(a.perY-float32(position*nearness.perY))))
	level = min(max(int32(math.Float32bits(footprint*levelBias))>>23-127, 0), a.lastLevel)
	shrink := math.Float32frombits(uint32(127-level) << 23)
	position = float32(position*shrink) - 0.5
	whole := float32(math.Floor(float64(position)))
	straddle := min(max(footprint*shrink, finestFootprint), 1)
	steps := min(max(int32((position-whole-0.5)*filterSteps/straddle+(filterSteps/2+0.5)), 0), filterSteps)
	return level, int32(whole) & (a.texels>>level - 1), uint64(steps)
}

// finestFootprint is the least width, in texels, over which an edge is smoothed.
const finestFootprint = 1.0 / 64

func packRGB(rgb []uint8, colours []uint32) {
	rgb = rgb[:len(rgb)+1]
	for i, colour := range colours {
		binary.LittleEndian.PutUint32(rgb[3*i:], colour)
	}
}

func fillColumns(nearness, tangents []float32, columns []column, perTangent float32) {
	for _, c := range columns {
		rays := nearness[c.first:][:len(tangents)]
		for laser, tangent := range tangents {
			if tangent >= c.low && tangent <= c.high {
				if value := c.nearness + float32(perTangent*tangent); value > rays[laser] {
					rays[laser] = value
				}
			}
		}
	}
}

func toRanges(nearness, secants []float32, farthestM float32) {
	for ; len(nearness) > 0; nearness = nearness[len(secants):] {
		for laser, secant := range secants {
			nearness[laser] = secant / nearness[laser]
			if nearness[laser] > farthestM {
				nearness[laser] = 0
			}
		}
	}
}
