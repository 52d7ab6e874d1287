//go:build goexperiment.simd && amd64

package avx512

import (
	"reflect"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
)

// GoMLX asks for a convolution over [batch, height, width, channels], and for its two gradients, by these axes.
var (
	forwardAxes        = convolutionAxes([4]int{0, 1, 2, 3}, [4]int{0, 1, 2, 3}, [4]int{0, 1, 2, 3})
	inputGradientAxes  = convolutionAxes([4]int{0, 1, 2, 3}, [4]int{0, 1, 3, 2}, [4]int{0, 1, 2, 3})
	kernelGradientAxes = convolutionAxes([4]int{3, 1, 2, 0}, [4]int{1, 2, 0, 3}, [4]int{2, 0, 1, 3})
)

func convolutionAxes(input, kernel, output [4]int) compute.ConvolveAxesConfig {
	return compute.ConvolveAxesConfig{
		InputBatch: input[0], InputSpatial: input[1:3], InputChannels: input[3],
		KernelSpatial: kernel[:2], KernelInputChannels: kernel[2], KernelOutputChannels: kernel[3],
		OutputBatch: output[0], OutputSpatial: output[1:3], OutputChannels: output[3],
	}
}

// convolution is the geometry of the forward pass. Its pairs are down and across, and margin is the padding before.
type convolution struct {
	batch, channels, filters            int
	input, output, taps, stride, margin [2]int
}

func newConvolution(input, kernel, output []int, stride, margin [2]int) convolution {
	return convolution{input[0], input[3], output[3], [2]int(input[1:]), [2]int(output[1:]), [2]int(kernel), stride, margin}
}

func (c *convolution) patchSize() int { return c.taps[0] * c.taps[1] * c.channels }
func (c *convolution) patches() int   { return c.batch * c.output[0] * c.output[1] }

// isWide asks for whole vectors of channels. GoMLX is as quick with fewer.
func isWide(channels ...int) bool {
	return !slices.ContainsFunc(channels, func(count int) bool { return count%lanes != 0 })
}

func pairOrOnes(values []int) [2]int {
	if len(values) != 2 {
		return [2]int{1, 1}
	}
	return [2]int(values)
}

func (t *tracer) ConvGeneral(
	first, second compute.Value, axes compute.ConvolveAxesConfig, strides []int, paddings [][2]int,
	inputDilations, kernelDilations []int, channelGroups, batchGroups int,
) (compute.Value, error) {
	shape, err := shapeinference.ConvGeneral(
		shapeOf(first), shapeOf(second), axes, strides, paddings, inputDilations, kernelDilations, channelGroups, batchGroups)
	if err != nil {
		return nil, err
	}
	a, b, result, ones := first.(*value), second.(*value), shape.Dimensions, [2]int{1, 1}
	stride, inputGaps, kernelGaps := pairOrOnes(strides), pairOrOnes(inputDilations), pairOrOnes(kernelDilations)
	var margin [2]int
	if len(paddings) == 2 {
		margin = [2]int{paddings[0][0], paddings[1][0]}
	}
	switch {
	case max(channelGroups, batchGroups) > 1 || shape.Rank() != 4:
	case !isWide(a.dimensions[3], b.dimensions[3], result[3]):
	case reflect.DeepEqual(axes, forwardAxes) && inputGaps == ones && kernelGaps == ones:
		c := newConvolution(a.dimensions, b.dimensions, result, stride, margin)
		if c.suitsWinograd() {
			return t.winograd(c, a, b), nil
		}
		return t.times(t.unfold(c, a), b.asRows(), result, false), nil
	case reflect.DeepEqual(axes, inputGradientAxes) && stride == ones && kernelGaps == ones && b.reversed != nil:
		margin = [2]int{b.dimensions[0] - 1 - margin[0], b.dimensions[1] - 1 - margin[1]}
		c := newConvolution(result, b.dimensions, a.dimensions, inputGaps, margin)
		if c.suitsWinograd() {
			c.channels, c.filters = c.filters, c.channels
			return t.winograd(c, a, t.transposed(b, 0, 1, 3, 2)), nil
		}
		return t.fold(c, t.times(a.asRows(), b.reversed.asRows().turned(), []int{c.patches(), c.patchSize()}, false)), nil
	case reflect.DeepEqual(axes, kernelGradientAxes) && stride == ones && inputGaps == ones:
		c := newConvolution(a.dimensions, result, b.dimensions, kernelGaps, margin)
		if c.suitsWinograd() {
			return t.winogradKernelGradient(c, a, b), nil
		}
		return t.times(t.unfold(c, a).turned(), b.asRows(), result, false), nil
	}
	return nil, unsupported("this convolution")
}

// eachRun visits the part of each row of each patch that lies inside the picture.
func (c *convolution) eachRun(patches, pictures []float32, visit func(ofPatch, ofPicture []float32)) {
	for row := range c.batch * c.output[0] {
		picture, top := row/c.output[0], row%c.output[0]*c.stride[0]-c.margin[0]
		for column := range c.output[1] {
			left := column*c.stride[1] - c.margin[1]
			first, end := max(left, 0), min(left+c.taps[1], c.input[1])
			for y := max(top, 0); y < min(top+c.taps[0], c.input[0]) && first < end; y++ {
				inPatches := (((row*c.output[1]+column)*c.taps[0]+y-top)*c.taps[1] + first - left) * c.channels
				inPictures, length := ((picture*c.input[0]+y)*c.input[1]+first)*c.channels, (end-first)*c.channels
				visit(patches[inPatches:][:length], pictures[inPictures:][:length])
			}
		}
	}
}

type unfolding struct {
	convolution
	pictures *value
}

// unfold gives each output's patch of the pictures a row.
func (t *tracer) unfold(c convolution, pictures *value) factor {
	key := unfolding{c, pictures}
	if t.unfolded[key] == nil {
		t.unfolded[key] = t.step([]int{c.patches(), c.patchSize()}, []*value{pictures}, func(result []float32, in [][]float32) {
			clear(result)
			c.eachRun(result, in[0], func(ofPatch, ofPicture []float32) { copy(ofPatch, ofPicture) })
		})
	}
	return t.unfolded[key].asRows()
}

// fold adds patches up into pictures.
func (t *tracer) fold(c convolution, patches *value) *value {
	return t.step([]int{c.batch, c.input[0], c.input[1], c.channels}, []*value{patches}, func(result []float32, in [][]float32) {
		clear(result)
		c.eachRun(in[0], result, func(ofPatch, ofPicture []float32) { combine(add, ofPicture, ofPicture, ofPatch) })
	})
}
