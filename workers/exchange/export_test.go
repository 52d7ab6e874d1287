package exchange

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"beamloom/internal/formats/insite"
	"beamloom/internal/formats/numpy"
	"beamloom/internal/formats/scenefile"
	"beamloom/internal/must"
	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/internal/testfiles"
	"beamloom/schema"
	"beamloom/workers/labelled"
)

func TestASnapshotTracesToItsOwnPaths(t *testing.T) {
	c := must.Get(labelled.Open(tiny(t), ""))
	links := allLinks(t, c)
	want := links[slices.IndexFunc(links, func(l labelled.Link) bool { return !l.LOS && l.Snapshot > 0 && len(l.Paths) > 0 })]
	options := ExportOptions{Episode: &want.Episode, Snapshot: &want.Snapshot}
	check := func(place *schema.Scene, link schema.Link) {
		tracer := must.Get(propagation.New(scene.New(place), c.Scenario.Radio.Settings()))
		got := must.Get(tracer.Trace(t.Context(), nil, []schema.Link{link}, 1))[0][0]
		if w := want.Paths[0]; got.Interactions != w.Interactions || math.Abs(got.DelayS/w.DelayS-1) > 1e-5 ||
			math.Abs(cmplx.Abs(got.Gain/w.Gain)-1) > 0.02 {
			t.Errorf("%s: the strongest path is %+v, want %+v", options.Format, got, w)
		}
	}

	options.Format = "sionna"
	dir := exported(t, tiny(t), options)
	var antennas struct{ Transmitters, Receivers []antennaEntry }
	must.Do(json.Unmarshal(must.Get(os.ReadFile(filepath.Join(dir, "antennas.json"))), &antennas))
	at := func(entry antennaEntry) schema.Antenna {
		return schema.Antenna{Name: entry.Name, Pose: schema.Pose{PositionM: schema.FromArray(entry.PositionM)}}
	}
	check(must.Get(scenefile.Load(filepath.Join(dir, "scene.xml"), nil)),
		schema.Link{Tx: at(antennas.Transmitters[0]), Rx: at(antennas.Receivers[0])})

	options.Format = "insite"
	project := must.Get(insite.Load(filepath.Join(exported(t, tiny(t), options), insite.StudyFile), nil))
	check(project.Scene, schema.Link{Tx: project.Study.Transmitters[0].Antennas[0], Rx: project.Study.Receivers[0].Antennas[0]})
}

func TestASnapshotHasNoPeopleOfMetal(t *testing.T) {
	dir := fresh(t)
	generate(t, dir, "episodes=1", "traffic.snapshots=1", "sensors=null", "vehicles.walker={class: pedestrian}", "weather.rain=5")
	all := allLinks(t, must.Get(labelled.Open(dir, "")))[0].Vehicles
	onRoad := len(slices.DeleteFunc(slices.Clone(all), func(v schema.Vehicle) bool { return v.Class != schema.RoadVehicle }))
	result := must.Get(Export(t.Context(), dir, ExportOptions{Format: "sionna", Out: fresh(t)}))
	meshes := must.Get(scenefile.Load(filepath.Join(result.Path, "scene.xml"), nil)).Meshes
	meshes = slices.DeleteFunc(meshes, func(m schema.Mesh) bool { return !strings.Contains(m.Name, "vehicle-") })
	notes := strings.Join(result.Notes, " ")
	if onRoad == len(all) || len(meshes) != onRoad || !strings.Contains(notes, "pedestrians") || !strings.Contains(notes, "rain") {
		t.Errorf("%d of %d are road vehicles, and the export has %d, with the notes %q", onRoad, len(all), len(meshes), notes)
	}
}

func TestACloudLiesOnTheWorld(t *testing.T) {
	groundShare := func(noise string) float64 {
		content := must.Get(os.ReadFile(exported(t, tiny(t), ExportOptions{Format: "pcd", Episode: new(2), LidarNoise: noise})))
		_, body, _ := bytes.Cut(content, []byte("DATA binary\n"))
		onGround := 0
		for point := range slices.Chunk(numpy.View[float32](bytes.Clone(body)), 3) {
			if math.Abs(float64(point[2])) < 0.003 {
				onGround++
			}
		}
		return float64(onGround) / float64(len(body)/12)
	}
	if clean, noisy := groundShare(""), groundShare("klautau"); clean < 0.2 || noisy > clean/5 {
		t.Errorf("%g of the clean points and %g of the noisy ones lie on the ground", clean, noisy)
	}
}

func TestExportsAreRepeatableAndOverwriteNothing(t *testing.T) {
	for _, format := range []string{"parquet", "npz", "deepmimo"} {
		out := exported(t, tiny(t), ExportOptions{Format: format})
		testfiles.SameTree(t, exported(t, tiny(t), ExportOptions{Format: format, Out: t.TempDir()}), out)
		_, err := Export(t.Context(), tiny(t), ExportOptions{Format: format, Out: out})
		refused(t, err, "already holds")
	}
	mine := put(t.TempDir(), "mine.pcd", []byte("mine"))
	_, err := Export(t.Context(), tiny(t), ExportOptions{Format: "pcd", Out: mine})
	if refused(t, err, "new file"); string(must.Get(os.ReadFile(mine))) != "mine" {
		t.Error("a file was overwritten")
	}
}

func TestAnInterruptedExportLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	dir := t.TempDir()
	_, err := Export(ctx, tiny(t), ExportOptions{Format: "npz", Out: dir, Progress: func(int, int) { cancel() }})
	if left := must.Get(os.ReadDir(dir)); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("%v, and %v is left", err, left)
	}
}

func TestBadExportOptions(t *testing.T) {
	for words, options := range map[string]ExportOptions{
		"parquet":                     {Format: "parquett"},
		"--with rays does not apply":  {Format: "npz", With: []string{"rays"}},
		"--snapshot does not apply":   {Format: "deepmimo", Snapshot: new(1)},
		"no station \"bs\"":           {Format: "npz", Station: "bs"},
		"--model needs":               {Format: "npz", Models: []string{"vbala"}},
		"no model \"vbla\"":           {Format: "npz", With: []string{"features"}, Models: []string{"vbla"}},
		"its episodes are 0 to 9":     {Format: "sionna", Episode: new(10)},
		"no link in snapshot 99":      {Format: "insite", Episode: new(1), Snapshot: new(99)},
		"give --receiver":             {Format: "pcd", Receiver: "nobody"},
		"looks a scenario up in lowe": {Format: "deepmimo", Out: filepath.Join(t.TempDir(), "Demo")},
	} {
		if options.Out == "" {
			options.Out = fresh(t)
		}
		_, err := Export(t.Context(), tiny(t), options)
		refused(t, err, words)
	}
}
