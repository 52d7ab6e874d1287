package preview

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"beamloom/adapters/registry"
	"beamloom/internal/must"
	"beamloom/orchestrator"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/workers/simulate"
)

func load(t testing.TB, preset string, sets ...string) (*scenarios.Scenario, Options) {
	options := Options{Out: filepath.Join(t.TempDir(), "p.png"), Engines: registry.Default()}
	return must.Get(scenarios.Load(preset, sets, options.Engines.Catalog())), options
}

// markInPlan returns the middle of what the plan shows in the stations' colour.
func markInPlan(t *testing.T, file string) image.Point {
	t.Helper()
	picture := must.Get(png.Decode(bytes.NewReader(must.Get(os.ReadFile(file)))))
	var sum image.Point
	count := 0
	for y := range picture.Bounds().Dy() {
		for x := sheetWidth - gap - planWidth; x < sheetWidth; x++ {
			if r, g, b, _ := picture.At(x, y).RGBA(); [3]uint8{uint8(r), uint8(g), uint8(b)} ==
				[3]uint8{stationColour.R, stationColour.G, stationColour.B} {
				sum, count = sum.Add(image.Pt(x, y)), count+1
			}
		}
	}
	if count == 0 {
		t.Fatal("the plan shows no station")
	}
	return sum.Div(count)
}

func TestEstimateIsNearTheRun(t *testing.T) {
	scenario, options := load(t, "tiny", "episodes=4", "radio.reflections=1")
	result := must.Get(Run(t.Context(), scenario, options))
	if len(result.Links) != 1 || len(result.Warnings) > 0 || result.Estimate.Seconds <= 0 {
		t.Errorf("got %+v", result)
	}
	where := orchestrator.Options{Dir: t.TempDir(), Engines: options.Engines}
	run := must.Get(orchestrator.Generate(t.Context(), scenario, where))
	// A slow machine tries only the first episode, whose length is not the mean.
	for name, ratio := range map[string]float64{
		"links": float64(result.Estimate.Links) / float64(run.Links),
		"bytes": float64(result.Estimate.Bytes) / float64(run.Bytes),
	} {
		if math.Abs(ratio-1) > 0.35 {
			t.Errorf("the estimate has %.2f times the run's %s", ratio, name)
		}
	}
}

func TestAMisplacedStationIsDrawnAndNamed(t *testing.T) {
	var marks []image.Point
	for _, position := range []string{"[-90, -100, 3]", "[110, 100, 3]"} {
		scenario, options := load(t, "tiny", "stations.rsu.position="+position)
		if _, err := Run(t.Context(), scenario, options); err == nil || !strings.Contains(err.Error(), "zone") {
			t.Errorf("a zone off the road gave %v", err)
		}
		marks = append(marks, markInPlan(t, options.Out))
	}
	if moved := marks[1].Sub(marks[0]); moved.X < 100 || moved.Y > -100 {
		t.Errorf("towards +x and +y the station must move right and up, but moves by %v", moved)
	}

	scenario, options := load(t, "tiny", "episodes=1", "sensors=null", "stations.deep={position: [3, 0, -2]}")
	if _, err := Run(t.Context(), scenario, options); !schema.IsBadInput(err) || !strings.Contains(err.Error(), "under the ground") {
		t.Errorf("a buried station gave %v", err)
	}
	markInPlan(t, options.Out)

	scenario, options = load(t, "tiny", "episodes=1", "sensors=null", "stations.hidden={position: [-10, 0, 2]}")
	warnings := strings.Join(must.Get(Run(t.Context(), scenario, options)).Warnings, "\n")
	if !strings.Contains(warnings, "hidden is inside") || !strings.Contains(warnings, "station hidden has no path") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestLargeCamerasAreTriedOneAtATime(t *testing.T) {
	for size, want := range map[string][2]int{"width: 320, height: 120": {128, 1000}, "width: 4096, height: 2160": {1, 1}} {
		var sets []string
		for _, name := range []string{"front", "left", "back"} {
			sets = append(sets, "sensors."+name+"={kind: camera, "+size+"}")
		}
		scenario, _ := load(t, "tiny", sets...)
		if got := trialsAtOnce(scenario.SensorList()); got < want[0] || got > want[1] {
			t.Errorf("with %s, %d episodes are tried at once", size, got)
		}
	}
}

func TestOnlyAPreviewIsReplaced(t *testing.T) {
	scenario, options := load(t, "tiny", "episodes=1", "sensors=null")
	must.Get(Run(t.Context(), scenario, options))
	must.Get(Run(t.Context(), scenario, options))
	var theirs bytes.Buffer
	must.Do(png.Encode(&theirs, image.NewGray(image.Rect(0, 0, 9, 9))))
	must.Do(os.WriteFile(options.Out, theirs.Bytes(), 0o666))
	_, err := Run(t.Context(), scenario, options)
	if _, isInput := errors.AsType[*schema.InputError](err); !isInput ||
		!bytes.Equal(must.Get(os.ReadFile(options.Out)), theirs.Bytes()) {
		t.Errorf("another picture must be left alone, got %v", err)
	}
}

// BenchmarkPreview has the target of about a second.
func BenchmarkPreview(b *testing.B) {
	for _, preset := range []string{"vision-v2x", "lidar-v2i"} {
		b.Run(preset, func(b *testing.B) {
			scenario, options := load(b, preset)
			for b.Loop() {
				must.Get(Run(b.Context(), scenario, options))
			}
		})
	}
}

func TestThePathsAreThoseOfTheLabelledBand(t *testing.T) {
	strongestDB := func(sets ...string) float64 {
		scenario, options := load(t, "tiny", append(sets, "episodes=1", "traffic.snapshots=1", "sensors=null", "radio.reflections=1")...)
		p := &preview{Options: options, stage: must.Get(simulate.Settle(t.Context(), scenario, options.Engines))}
		must.Do(p.simulate(t.Context()))
		return p.strongestDB()
	}
	if got, want := strongestDB("radio.bands.low.frequency=3.5GHz", "labels.band=low"), strongestDB("radio.frequency=3.5GHz"); got != want {
		t.Errorf("the strongest path has %.1f dB, want %.1f", got, want)
	}
}
