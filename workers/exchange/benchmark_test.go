package exchange

import (
	"os"
	"testing"

	"beamloom/internal/must"
	"beamloom/internal/testfiles"
)

// These are for profiling. benchmarks/timings.py compares the commands with NumPy.
func BenchmarkImportChannels(b *testing.B) {
	options := visionFrom(exported(b, tiny(b), ExportOptions{Format: VisionV2X, Without: []string{"images", "detections"}}))
	for options.Out = fresh(b); b.Loop(); os.RemoveAll(options.Out) {
		must.Get(Import(b.Context(), options))
	}
}

func BenchmarkImportS010(b *testing.B) {
	options := raymobtimeFrom(testfiles.Shared(b, "data/raymobtime/s010_original_labels.npz"))
	for options.Out = fresh(b); b.Loop(); os.RemoveAll(options.Out) {
		must.Get(Import(b.Context(), options))
	}
}

func BenchmarkExportRates(b *testing.B) {
	dir, options := tiny(b), ExportOptions{Format: "npz", With: []string{"rates"}, Out: fresh(b)}
	for ; b.Loop(); os.RemoveAll(options.Out) {
		must.Get(Export(b.Context(), dir, options))
	}
}
