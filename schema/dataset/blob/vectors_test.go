package blob

import (
	"bytes"
	"math"
	"testing"

	"beamloom/schema"
)

func TestVectorCodeGivesThePortableBytes(t *testing.T) {
	fastFind, fastSubtract := findEntries, subtract
	defer func() { findEntries, subtract = fastFind, fastSubtract }()
	random := schema.Random(1, "blobs")
	for _, model := range []string{"vlp16", "hdl32e", "hdl64e2", "os1_128"} {
		lidar := schema.LidarModel(model)
		lidar.AzimuthSteps = 41
		rangesM, intensities := make([]float32, lidar.Rays()), make([]uint8, lidar.Rays())
		for i := range rangesM {
			unusual := []float32{0, -1, 1e-6, farthestM, float32(math.NaN()), 120 * random.Float32()}
			rangesM[i], intensities[i] = 20, uint8(random.Uint32())
			if random.IntN(8) == 0 {
				rangesM[i] = unusual[random.IntN(len(unusual))]
			}
		}
		encode := func() []byte { return append(EncodeSweep(lidar, rangesM), EncodeIntensities(lidar, intensities)...) }
		findEntries, subtract = findEntriesPortable, subtractPortable
		want := encode()
		findEntries, subtract = fastFind, fastSubtract
		if !bytes.Equal(encode(), want) {
			t.Errorf("%s: the bytes differ", model)
		}
	}
}
