package orchestrator

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"beamloom/internal/must"
	"beamloom/internal/testfiles"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/verify"
)

// If a test here fails, users' datasets or the papers' figures have changed. Mend the program, never the fixture.

func released(t *testing.T, name string) string {
	// Rounding in the vector code tips how a few lit areas are cut up, in the release as now.
	if name == "lidar" && strings.Contains(cpuClass(), "avx2") && strings.Contains(runtime.Version(), "simd") {
		name += "-avx512"
	}
	return filepath.Join(testfiles.Root(t), "testdata/format1-runs", name)
}

func copyOf(t *testing.T, dir string) string {
	copied := t.TempDir()
	must.Do(os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func runReleased(t *testing.T, name, dir string, sets ...string) (*Result, error) {
	return generateFrom(t.Context(), t, released(t, name+".yaml"), Options{Dir: dir}, sets...)
}

// asReleased allows for another processor's last digits, and for what paths have gained since.
var asReleased = cmp.Options{
	cmpopts.EquateApprox(1e-7, 1e-9), cmpopts.IgnoreFields(schema.Path{}, "Edges", "EdgeNormals"),
	cmp.Comparer(func(a, b complex128) bool { return schema.Power(a-b) <= 1e-12*max(schema.Power(a), schema.Power(b)) }),
}

// sameSamples compares the episodes that the released dataset has.
func sameSamples(t *testing.T, dir string, want *dataset.Dataset) {
	t.Helper()
	all := func(d *dataset.Dataset) (rows []dataset.Sample) {
		for row, err := range d.Samples() {
			if must.Do(err); row.Episode < want.Episodes {
				rows = append(rows, row)
			}
		}
		return rows
	}
	if diff := cmp.Diff(all(want), all(must.Get(dataset.Open(dir))), asReleased); diff != "" {
		t.Errorf("the samples differ from the release's:\n%.3000s", diff)
	}
}

func sameLabels(t *testing.T, dir string, want *dataset.Dataset) {
	t.Helper()
	got := must.Get(must.Get(dataset.Open(dir)).Labels(dataset.DefaultLabels))
	stored := must.Get(want.Labels(dataset.DefaultLabels))
	for _, shard := range must.Get(want.Whole()) {
		if diff := cmp.Diff(must.Get(stored.Read(shard)), must.Get(got.Read(shard)), asReleased); diff != "" {
			t.Errorf("the labels differ from the release's:\n%.3000s", diff)
		}
	}
}

func mustBeSound(t *testing.T, dir string) {
	t.Helper()
	if faults := must.Get(verify.Run(t.Context(), dir, verify.Options{})).Faults; len(faults) > 0 {
		t.Errorf("verify finds %v", faults)
	}
}

func TestThePapersPresetsKeepTheirSamplesAndLabels(t *testing.T) {
	for _, name := range []string{"vision", "lidar", "tiny"} {
		t.Run(name, func(t *testing.T) {
			dir, want := t.TempDir(), must.Get(dataset.Open(released(t, name)))
			must.Get(runReleased(t, name, dir))
			sameSamples(t, dir, want)
			sameLabels(t, dir, want)
			if diff := cmp.Diff(want.Engines, must.Get(dataset.Open(dir)).Engines); diff != "" {
				t.Errorf("the engines' versions differ:\n%s", diff)
			}
		})
	}
}

func TestReleasedDatasetsResumeAndGrow(t *testing.T) {
	for _, name := range []string{"vision", "lidar", "tiny", "own"} {
		t.Run(name, func(t *testing.T) {
			want, dir := must.Get(dataset.Open(released(t, name))), copyOf(t, released(t, name))
			mustBeSound(t, dir)
			if result := must.Get(runReleased(t, name, dir)); result.Simulated != 0 {
				t.Errorf("simulated %d episodes of a whole dataset", result.Simulated)
			}
			if got := must.Get(dataset.Open(dir)).LabelSets; !cmp.Equal(got, want.LabelSets) {
				t.Errorf("the labels were made again, so stored models no longer fit: %v", got)
			}

			dir = copyOf(t, released(t, name))
			must.Do(os.Remove(filepath.Join(dir, "samples", want.Plan()[0].Name())))
			if result := must.Get(runReleased(t, name, dir)); result.Simulated != 2 {
				t.Errorf("simulated %d episodes, want the 2 that were lost", result.Simulated)
			}
			sameLabels(t, dir, want)
			for _, episodes := range []string{"episodes=4", "episodes=5"} {
				if result := must.Get(runReleased(t, name, dir, episodes)); result.Simulated != 1 {
					t.Errorf("simulated %d episodes, want 1 more", result.Simulated)
				}
			}
			sameSamples(t, dir, want)
			mustBeSound(t, dir)
			// Readers take a folder for one table, so new shards must have the old ones' columns.
			if last := string(must.Get(os.ReadFile(filepath.Join(dir, "samples/00000004-00000004.parquet")))); strings.Contains(last, "pitch_rad") {
				t.Error("a new shard has more columns than the old ones")
			}
		})
	}
}

func TestAReleasedDatasetStillRefusesAnotherScenario(t *testing.T) {
	dir := copyOf(t, released(t, "own"))
	_, err := runReleased(t, "own", dir, "radio.paths=7")
	wantError(t, err, true, "radio.paths: 5 there, 7 here")
	for file, change := range map[string][2]string{"poses.csv": {"-20,3", "-21,3"}, "yard.obj": {"9 12", "9 13"}} {
		path := filepath.Join(t.TempDir(), file)
		text := strings.ReplaceAll(string(must.Get(os.ReadFile(released(t, file)))), change[0], change[1])
		must.Do(os.WriteFile(path, []byte(text), 0o666))
		_, err = runReleased(t, "own", dir, map[string]string{"poses.csv": "traffic", "yard.obj": "scene"}[file]+".file="+path)
		wantError(t, err, true, "has changed")
	}
	testfiles.SameTree(t, dir, released(t, "own"))
}

func TestADatasetWithARetiredKeyOpensButDoesNotGrow(t *testing.T) {
	dir := copyOf(t, released(t, "wedges"))
	mustBeSound(t, dir)
	_, err := runReleased(t, "own", dir)
	wantError(t, err, true, "radio.wedges: sionna there")
}

func TestTheReleasesManifestAndSceneAreChecked(t *testing.T) {
	for file, change := range map[string][2]string{
		"manifest.json": {"28000000000", "3500000000"}, "scene/scene.xml": {`"concrete"`, `"metal"`},
	} {
		dir := copyOf(t, released(t, "vision"))
		path := filepath.Join(dir, file)
		must.Do(os.WriteFile(path, []byte(strings.ReplaceAll(string(must.Get(os.ReadFile(path))), change[0], change[1])), 0o666))
		_, err := dataset.Open(dir)
		wantError(t, err, true, "not what the samples were made from")
	}
}

func TestALostSceneIsPutBack(t *testing.T) {
	for _, name := range []string{"vision", "own"} {
		dir := copyOf(t, released(t, name))
		must.Do(os.RemoveAll(filepath.Join(dir, "scene")))
		if faults := must.Get(verify.Run(t.Context(), dir, verify.Options{})).Faults; len(faults) != 1 {
			t.Errorf("%s: verify finds %v, want the scene", name, faults)
		}
		must.Get(runReleased(t, name, dir))
		mustBeSound(t, dir)
	}
}

// A lost manifest is matched to its shards by the identity alone, so no new key or field may change that.
func TestTheIdentityOfAScenarioStays(t *testing.T) {
	dir := t.TempDir()
	must.Get(runReleased(t, "own", dir, "episodes=1", "radio.paths=5", "radio.diffractions=1", "radio.scattering_reflections=0",
		"radio.bodies=box"))
	if got, want := must.Get(dataset.Open(dir)).Identity, "4a1c8ab155f0f3cfd7f7e24389aac06ee8bdb2af549117d2c5c124ddc76a18e7"; got != want {
		t.Errorf("the identity is %s, want %s; does every new key have its tag absent?", got, want)
	}
}
