package blob

import (
	"bytes"
	"hash/adler32"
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

func TestTheChecksumIsTheStandardLibrarys(t *testing.T) {
	random, noise := schema.Random(1, "checksum"), make([]byte, 200_003)
	for i := range noise {
		noise[i] = byte(random.Uint32())
	}
	for _, data := range [][]byte{nil, noise[:63], noise[:64], noise[:65536], noise, bytes.Repeat([]byte{255}, len(noise))} {
		if got, want := adler(data), adler32.Checksum(data); got != want {
			t.Errorf("%d bytes: got %x, want %x", len(data), got, want)
		}
	}
}
