package detect

import "slices"

// pixel holds red, green and blue in lanes of 16 bits, so that one addition or product serves all three.
type pixel uint64

const (
	eachLane pixel = 0x0001_0001_0001
	lowBytes       = 0xff * eachLane
)

// blend goes from a to b as the share goes from 0 to 256.
func blend(a, b, share pixel) pixel { return (a*(256-share) + b*share + 128*eachLane) >> 8 & lowBytes }

// contrast sums the three colours' absolute differences.
func contrast(a, b pixel) int {
	raised := a + 256*eachLane - b
	negative := ^raised >> 8 & eachLane
	return int((raised&lowBytes ^ negative*0xff + negative) * eachLane >> 32 & 0xffff)
}

// A place in a picture reaches a network as its colour and its contrasts to the right and downwards. Paint comes in
// any colour, and contrasts spare the network the learning of edges between all of them.
const placeValues = 5

// A colour c becomes c/shadeUnit + blackShade, and a contrast c becomes mostEdge·c/(c + halfEdge).
const shadeUnit, blackShade, mostEdge, halfEdge = 96, -1.2, 3, 150

var shades, edges = func() (shades [256]float32, edges [2048]float32) {
	for i := range shades {
		shades[i] = float32(i)/shadeUnit + blackShade
	}
	for i := range edges {
		edges[i] = mostEdge * float32(i) / float32(i+halfEdge)
	}
	return shades, edges
}()

func shade(values []float32, colour pixel) {
	values[0], values[1], values[2] = shades[uint8(colour)], shades[uint8(colour>>16)], shades[uint8(colour>>32)]
}

// describe takes contrasts of up to two pairs of pixels each.
func describe(values []float32, colour pixel, across, down int) {
	_ = values[placeValues-1]
	shade(values, colour)
	values[3], values[4] = edges[across&2047], edges[down&2047]
}

// level is a picture at one scale. Its last column and row are there twice, so that every pixel has neighbours.
type level struct {
	width, height int
	pixels        []pixel
}

func (l *level) resize(width, height int) {
	size := (width + 1) * (height + 1)
	l.width, l.height, l.pixels = width, height, slices.Grow(l.pixels[:0], size)[:size]
}

func (l *level) row(y int) []pixel { return l.pixels[y*(l.width+1):][:l.width+1] }

func (l *level) repeatEdges() {
	for y := range l.height {
		row := l.row(y)
		row[l.width] = row[l.width-1]
	}
	copy(l.row(l.height), l.row(l.height-1))
}

// at interpolates the colour at a place inside the picture.
func (l *level) at(x, y float64) pixel {
	column, row := max(int(256*x)-128, 0), max(int(256*y)-128, 0)
	first, across := row>>8*(l.width+1)+column>>8, pixel(column&255)
	upper, lower := l.pixels[first:first+2], l.pixels[first+l.width+1:][:2]
	return blend(blend(upper[0], upper[1], across), blend(lower[0], lower[1], across), pixel(row&255))
}

// pyramid is a picture, and its halves down to a sixteenth.
type pyramid [5]level

func (p *pyramid) load(l *lens, rgb []uint8) {
	p[0].resize(l.width, l.height)
	for y := range l.height {
		row, colours := p[0].row(y)[:l.width], rgb[3*y*l.width:]
		for x := widenVectors(row, colours); x < len(row); x++ {
			colour := colours[3*x : 3*x+3]
			row[x] = pixel(colour[0]) | pixel(colour[1])<<16 | pixel(colour[2])<<32
		}
	}
	p[0].repeatEdges()
	for i := 1; i < len(p); i++ {
		fine, coarse := &p[i-1], &p[i]
		coarse.resize((fine.width+1)/2, (fine.height+1)/2)
		for y := range coarse.height {
			upper, lower, row := fine.row(2*y), fine.row(2*y+1), coarse.row(y)[:coarse.width]
			for x := halveVectors(row, upper, lower); x < len(row); x++ {
				row[x] = (upper[2*x] + upper[2*x+1] + lower[2*x] + lower[2*x+1] + 2*eachLane) >> 2 & lowBytes
			}
		}
		coarse.repeatEdges()
	}
}
