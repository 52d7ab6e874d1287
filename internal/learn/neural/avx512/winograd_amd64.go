//go:build goexperiment.simd && amd64

package avx512

// Winograd's F(4 x 4, 3 x 3) gives a tile of outputs as Aᵀ[(G g Gᵀ) ⊙ (Bᵀ d B)]A, for a kernel g and 6 x 6 inputs d (Lavin and
// Gray 2016). That is 36 products in place of 144, and over many channels each of the 36 is a product of matrices.
const (
	tileSide, kernelSide = 4, 3
	pointSide            = tileSide + kernelSide - 1
	points               = pointSide * pointSide
	// tilesAtOnce, and their products, stay in the second cache.
	tilesAtOnce = 30
)

func (c *convolution) suitsWinograd() bool {
	return c.taps == [2]int{kernelSide, kernelSide} && c.stride == [2]int{1, 1} && c.margin == [2]int{1, 1} &&
		c.input == c.output && min(c.input[0], c.input[1]) >= tileSide
}

// A band is a row of tiles. Bands are numbered through the whole batch.
func (c *convolution) bandsPerPicture() int { return ceilDiv(c.input[0], tileSide) }
func (c *convolution) tilesPerBand() int    { return ceilDiv(c.input[1], tileSide) }

func (c *convolution) eachBlock(visit func(firstBand, bands int)) {
	all := c.batch * c.bandsPerPicture()
	atOnce := ceilDiv(tilesAtOnce, c.tilesPerBand())
	for first := 0; first < all; first += atOnce {
		visit(first, min(atOnce, all-first))
	}
}

// pictureRow is one of a band's, counted from its top, or nil outside the picture.
func (c *convolution) pictureRow(pictures []float32, channels, band, row int) []float32 {
	y, length := band%c.bandsPerPicture()*tileSide+row, c.input[1]*channels
	if y < 0 || y >= c.input[0] {
		return nil
	}
	return pictures[(band/c.bandsPerPicture()*c.input[0]+y)*length:][:length]
}

// tileStep has a spare vector, which spreads the tiles over the cache's sets.
func tileStep(channels int) int { return points*channels + lanes }

// atPoint is the matrix of tiles and channels at one of the 36 points.
func atPoint(tiles []float32, point, channels int) matrix {
	return matrix{tiles[point*channels:], tileStep(channels), 1}
}

// toPoints transforms the tiles of some bands, each with a margin for inputs and without one for the outputs' gradient.
func (w *workspace) toPoints(c *convolution, into *scratch, pictures []float32, channels, margin, firstBand, bands int) []float32 {
	by, across := outputsToPoints, c.tilesPerBand()
	if margin > 0 {
		by = inputsToPoints
	}
	length, step := (across*tileSide+2*margin)*channels, tileStep(channels)
	band, halfway, tiles := w.band.take(pointSide*length), w.halfway.take(pointSide*length), into.take(bands*across*step)
	for i := range bands {
		for row := range tileSide + 2*margin {
			padded := band[row*length:][:length]
			clear(padded[:margin*channels])
			clear(padded[margin*channels+copy(padded[margin*channels:], c.pictureRow(pictures, channels, firstBand+i, row-margin)):])
		}
		by.apply(lines{halfway, length, 0}, lines{band, length, 0}, 1, length)
		for row := range pointSide {
			by.apply(lines{tiles[i*across*step+row*pointSide*channels:], channels, step},
				lines{halfway[row*length:], channels, tileSide * channels}, across, channels)
		}
	}
	return tiles
}

func (w *workspace) fromPoints(c *convolution, pictures, tiles []float32, firstBand, bands int) {
	across, channels := c.tilesPerBand(), c.filters
	length, step := across*tileSide*channels, tileStep(channels)
	band, halfway := w.band.take(tileSide*length), w.halfway.take(pointSide*length)
	for i := range bands {
		for row := range pointSide {
			pointsToOutputs.apply(lines{halfway[row*length:], channels, tileSide * channels},
				lines{tiles[i*across*step+row*pointSide*channels:], channels, step}, across, channels)
		}
		pointsToOutputs.apply(lines{band, length, 0}, lines{halfway, length, 0}, 1, length)
		for row := range tileSide {
			copy(c.pictureRow(pictures, channels, firstBand+i, row), band[row*length:])
		}
	}
}

// kernelStep is the distance between a transformed kernel's points, with a spare vector as in tileStep.
func (c *convolution) kernelStep() int { return c.channels*c.filters + lanes }

// transformKernel goes between a kernel's taps and its points, a piece of its channels and filters at a time.
func (w *workspace) transformKernel(c *convolution, by transform, to, from lines) {
	const piece = 16 * lanes
	toSide, fromSide := by.sides()
	halfway, size := w.halfway.take(toSide*fromSide*piece), c.channels*c.filters
	for first := 0; first < size; first += piece {
		width := min(piece, size-first)
		by.apply(lines{halfway, fromSide * piece, piece}, lines{from.values[first:], fromSide * from.apart, from.apart}, fromSide, width)
		by.apply(lines{to.values[first:], to.apart, toSide * to.apart}, lines{halfway, piece, fromSide * piece}, toSide, width)
	}
}

func (t *tracer) winograd(c convolution, pictures, kernel *value) *value {
	kernel = t.step([]int{points, c.kernelStep()}, []*value{kernel}, func(result []float32, in [][]float32) {
		t.transformKernel(&c, tapsToPoints, lines{result, c.kernelStep(), 0}, lines{in[0], c.channels * c.filters, 0})
	})
	v := t.step([]int{c.batch, c.input[0], c.input[1], c.filters}, []*value{pictures, kernel}, func(result []float32, in [][]float32) {
		c.eachBlock(func(firstBand, bands int) {
			count := bands * c.tilesPerBand()
			tiles, mixed := t.toPoints(&c, &t.tiles, in[0], c.channels, 1, firstBand, bands), t.mixed.take(count*tileStep(c.filters))
			for point := range points {
				t.multiply(&product{
					rows: count, depth: c.channels, columns: c.filters, result: atPoint(mixed, point, c.filters),
					a: atPoint(tiles, point, c.channels), b: matrix{in[1][point*c.kernelStep():], c.filters, 1},
					next: shareOf(in[1], (point+1)%points, c.kernelStep()),
				})
			}
			t.fromPoints(&c, result, mixed, firstBand, bands)
		})
	})
	v.multiplyAdds = c.patches() * c.patchSize() * c.filters
	return v
}

// winogradKernelGradient is Gᵀ[Σ (Bᵀ d B) ⊙ (A e Aᵀ)]G over the tiles, where e is the outputs' gradient.
func (t *tracer) winogradKernelGradient(c convolution, pictures, gradient *value) *value {
	sums := t.step([]int{points, c.kernelStep()}, []*value{pictures, gradient}, func(result []float32, in [][]float32) {
		c.eachBlock(func(firstBand, bands int) {
			tiles := t.toPoints(&c, &t.tiles, in[0], c.channels, 1, firstBand, bands)
			mixed := t.toPoints(&c, &t.mixed, in[1], c.filters, 0, firstBand, bands)
			for point := range points {
				p := product{
					rows: c.channels, depth: bands * c.tilesPerBand(), columns: c.filters,
					result: matrix{result[point*c.kernelStep():], c.filters, 1},
					a:      matrix{tiles[point*c.channels:], 1, tileStep(c.channels)}, b: atPoint(mixed, point, c.filters),
					next: shareOf(result, (point+1)%points, c.kernelStep()),
				}
				if firstBand > 0 {
					p.start = p.result
				}
				t.multiply(&p)
			}
		})
	})
	sums.multiplyAdds = c.patches() * c.patchSize() * c.filters
	return t.step([]int{kernelSide, kernelSide, c.channels, c.filters}, []*value{sums}, func(result []float32, in [][]float32) {
		t.transformKernel(&c, pointsToTaps, lines{result, c.channels * c.filters, 0}, lines{in[0], c.kernelStep(), 0})
	})
}
