// Package blob encodes the pictures and LIDAR sweeps that a dataset stores, and reads them back. All but a
// SweepDecoder is safe for concurrent use.
package blob

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"image"
	"image/draw"
	_ "image/jpeg" // which an import keeps as it is
	"image/png"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// DepthStepM is the unit of a stored depth picture. Zero is sky, and 65535 stands for 655.35 m or more.
const DepthStepM = 0.01

// Numbers from the PNG specification.
const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	greyscale    = 0
	truecolour   = 2
	filterNone   = 0
	filterSub    = 1
	filterUp     = 2
)

// EncodePicture returns 8-bit RGB pixels as a PNG file.
func EncodePicture(width, height int, rgb []uint8) []byte {
	return encodePNG(width, height, 8, truecolour, filterNone, rgb)
}

// EncodePhoto is EncodePicture for pixels with grain, in which a search for repeats finds none.
func EncodePhoto(width, height int, rgb []uint8) []byte {
	return encodePNG(width, height, 8, truecolour, filterSub, rgb)
}

// EncodeMask returns an instance mask as a 16-bit grey PNG file.
func EncodeMask(width, height int, mask []uint16) []byte {
	pixels := make([]byte, 2*len(mask))
	for i, value := range mask {
		binary.BigEndian.PutUint16(pixels[2*i:], value)
	}
	return encodePNG(width, height, 16, greyscale, filterUp, pixels)
}

// EncodeDepth returns depths as a 16-bit grey PNG file in units of DepthStepM.
func EncodeDepth(width, height int, depthM []float32) []byte {
	steps := make([]uint16, len(depthM))
	for i, depth := range depthM {
		steps[i] = quantise(depth, 1/DepthStepM)
	}
	return EncodeMask(width, height, steps)
}

// quantise rounds a distance to whole steps. Only a distance that is not positive, which is no return, gives 0.
func quantise(distanceM, stepsPerM float32) uint16 {
	steps := distanceM*stepsPerM + 0.5
	switch {
	case !(distanceM > 0):
		return 0
	case steps >= math.MaxUint16:
		return math.MaxUint16
	}
	return max(uint16(steps), 1)
}

// DecodePicture reads a PNG or JPEG file as 8-bit RGB.
func DecodePicture(file []byte) (width, height int, rgb []uint8, err error) {
	width, height, rgb = decodeOwn(file)
	if rgb != nil {
		return width, height, rgb, nil
	}
	decoded, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return 0, 0, nil, fmt.Errorf("reading a picture: %w", err)
	}
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Rect, decoded, image.Point{}, draw.Src)
	rgb = make([]uint8, len(rgba.Pix)/4*3)
	for i := range len(rgb) / 3 {
		rgb[3*i], rgb[3*i+1], rgb[3*i+2] = rgba.Pix[4*i], rgba.Pix[4*i+1], rgba.Pix[4*i+2]
	}
	return rgba.Rect.Dx(), rgba.Rect.Dy(), rgb, nil
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// decodeOwn reads what EncodePicture and EncodePhoto write, in half the standard decoder's time. For any other file, whole or
// damaged, it returns nil.
func decodeOwn(file []byte) (width, height int, rgb []uint8) {
	const headerAt, dataAt, zlibHeader, afterData, mostRatio = 16, 41, 2, 16, 1032
	if len(file) < dataAt+zlibHeader+afterData {
		return 0, 0, nil
	}
	size, data := file[headerAt:][:8], file[dataAt:len(file)-afterData]
	width, height = int(binary.BigEndian.Uint32(size)), int(binary.BigEndian.Uint32(size[4:]))
	if width < 1 || height < 1 || width > mostRatio*len(data)/height ||
		!bytes.Equal(file, assemble(width, height, 8, truecolour, data)) {
		return 0, 0, nil
	}
	inflater := inflaters.Get().(io.Reader)
	defer inflaters.Put(inflater)
	stride := 3 * width
	rows := make([]byte, height*(stride+1))
	_ = inflater.(flate.Resetter).Reset(bytes.NewReader(data[zlibHeader:]), nil) // never fails
	if _, err := io.ReadFull(inflater, rows); err != nil {
		return 0, 0, nil
	}
	for y := range height {
		filter, row := rows[y*(stride+1)], rows[y*stride:][:stride]
		if filter > filterSub {
			return 0, 0, nil
		}
		copy(row, rows[y*(stride+1)+1:])
		var red, green, blue byte
		for ; filter == filterSub && len(row) >= 3; row = row[3:] {
			red, green, blue = red+row[0], green+row[1], blue+row[2]
			row[0], row[1], row[2] = red, green, blue
		}
	}
	return width, height, rows[:height*stride]
}

// DecodeMask is the inverse of EncodeMask.
func DecodeMask(file []byte) (width, height int, mask []uint16, err error) {
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return 0, 0, nil, fmt.Errorf("reading a mask or depth picture: %w", err)
	}
	grey, ok := decoded.(*image.Gray16)
	if !ok {
		return 0, 0, nil, fmt.Errorf("a mask or depth picture must be 16-bit grey, not %T", decoded)
	}
	mask = make([]uint16, len(grey.Pix)/2)
	for i := range mask {
		mask[i] = binary.BigEndian.Uint16(grey.Pix[2*i:])
	}
	return grey.Rect.Dx(), grey.Rect.Dy(), mask, nil
}

// DecodeDepth is the inverse of EncodeDepth.
func DecodeDepth(file []byte) (width, height int, depthM []float32, err error) {
	width, height, steps, err := DecodeMask(file)
	depthM = make([]float32, len(steps))
	for i, step := range steps {
		depthM[i] = float32(step) * DepthStepM
	}
	return width, height, depthM, err
}

// pngWriter holds the buffers of one encoding. The standard encoder tries five filters on every row, which takes
// longer than drawing the picture; flat colours compress best with none, photos with Sub and depths with Up.
type pngWriter struct {
	filtered   []byte
	compressed bytes.Buffer
	// Only the first looks for repeats.
	matching, huffman *flate.Writer
}

var pngWriters = sync.Pool{New: func() any {
	matching, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	huffman, _ := flate.NewWriter(nil, flate.HuffmanOnly)
	return &pngWriter{matching: matching, huffman: huffman}
}}

func encodePNG(width, height int, bitDepth, colourType, filter byte, pixels []byte) []byte {
	w := pngWriters.Get().(*pngWriter)
	defer pngWriters.Put(w)

	stride := len(pixels) / height
	w.filtered = slices.Grow(w.filtered[:0], len(pixels)+height)[:len(pixels)+height]
	for y := range height {
		line := w.filtered[y*(stride+1):][:stride+1]
		line[0] = filter
		switch row := pixels[y*stride:][:stride]; {
		case filter == filterSub:
			copy(line[1:], row[:3])
			subtract(line[4:], row[3:], row)
		case filter == filterUp && y > 0:
			subtract(line[1:], row, pixels[(y-1)*stride:])
		default:
			copy(line[1:], row)
		}
	}
	compressor := w.matching
	if filter == filterSub {
		compressor = w.huffman
	}
	// The zlib package would add this header and the checksum, at a seventh of the whole time.
	w.compressed.Reset()
	w.compressed.WriteString("\x78\x01")
	compressor.Reset(&w.compressed)
	_, _ = compressor.Write(w.filtered) // a bytes.Buffer takes everything
	_ = compressor.Close()
	return assemble(width, height, bitDepth, colourType, binary.BigEndian.AppendUint32(w.compressed.Bytes(), adler(w.filtered)))
}

// These have twins for AVX-512.
var subtract, adler = subtractPortable, adler32.Checksum

// subtractPortable takes bytes from bytes, eight at a time.
func subtractPortable(differences, from, taken []byte) {
	const top = 0x8080808080808080
	for ; len(differences) >= 8 && len(from) >= 8 && len(taken) >= 8; differences, from, taken = differences[8:], from[8:], taken[8:] {
		a, b := binary.LittleEndian.Uint64(from), binary.LittleEndian.Uint64(taken)
		binary.LittleEndian.PutUint64(differences, ((a|top)-b&^top)^(a^^b)&top)
	}
	for i := range differences {
		differences[i] = from[i] - taken[i]
	}
}

func assemble(width, height int, bitDepth, colourType byte, compressed []byte) []byte {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(height))
	file := append(make([]byte, 0, len(compressed)+64), pngSignature...)
	file = appendChunk(file, "IHDR", append(header, bitDepth, colourType, 0, 0, 0))
	file = appendChunk(file, "IDAT", compressed)
	return appendChunk(file, "IEND", nil)
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
