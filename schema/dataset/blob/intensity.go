package blob

import (
	"fmt"
	"slices"

	"beamloom/schema"
)

// EncodeIntensities packs a byte for each of a LIDAR's rays: one zstd frame of each one's difference, modulo 256, from the
// same laser's a step earlier.
func EncodeIntensities(lidar schema.Lidar, intensities []uint8) []byte {
	w := sweepWriters.Get().(*sweepWriter)
	defer sweepWriters.Put(w)
	w.planes = append(w.planes[:0], intensities...)
	lasers := len(lidar.ElevationsRad)
	subtract(w.planes[lasers:], intensities[lasers:], intensities)
	w.compressed = w.zstd.EncodeAll(w.planes, w.compressed[:0])
	return slices.Clone(w.compressed)
}

// DecodeIntensities is the inverse of EncodeIntensities. A ray with no return has 0.
func DecodeIntensities(lidar schema.Lidar, packed []byte) ([]uint8, error) {
	intensities, err := sweepReader().DecodeAll(packed, make([]byte, 0, lidar.Rays()))
	if err != nil {
		return nil, fmt.Errorf("reading a sweep's intensities: %w", err)
	}
	if len(intensities) != lidar.Rays() {
		return nil, fmt.Errorf("there are %d intensities for the %d rays of the LIDAR", len(intensities), lidar.Rays())
	}
	later := intensities[len(lidar.ElevationsRad):]
	for i := range later {
		later[i] += intensities[i]
	}
	return intensities, nil
}
