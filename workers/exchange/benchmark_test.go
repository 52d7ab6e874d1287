package exchange

import (
	"os"
	"testing"

	"beamloom/internal/testfiles"
	. "beamloom/workers/train/traintest" //nolint:staticcheck // Must reads best unqualified
)

// These are for profiling. benchmarks/timings.py compares the commands with NumPy.
func BenchmarkImportChannels(b *testing.B) {
	options := visionFrom(exported(b, tiny(b), ExportOptions{Format: VisionV2X, Without: []string{"images", "detections"}}))
	for options.Out = fresh(b); b.Loop(); os.RemoveAll(options.Out) {
		Must(Import(b.Context(), options))(b)
	}
}

func BenchmarkImportS010(b *testing.B) {
	options := raymobtimeFrom(testfiles.Shared(b, "data/raymobtime/s010_original_labels.npz"))
	for options.Out = fresh(b); b.Loop(); os.RemoveAll(options.Out) {
		Must(Import(b.Context(), options))(b)
	}
}

func BenchmarkExportRates(b *testing.B) {
	dir, options := tiny(b), ExportOptions{Format: "npz", With: []string{"rates"}, Out: fresh(b)}
	for ; b.Loop(); os.RemoveAll(options.Out) {
		Must(Export(b.Context(), dir, options))(b)
	}
}
