package orchestrator

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"beamloom/adapters"
	"beamloom/adapters/builtin"
	"beamloom/adapters/registry"
	"beamloom/internal/must"
	"beamloom/internal/testfiles"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// small is seven quick episodes in three shards, with every kind of column.
var small = []string{
	"episodes=7", "shard_episodes=3", "interval=1s", "radio.reflections=1", "radio.diffractions=0", "sensors=null",
	"sensors.front={kind: camera, width: 32, height: 16, depth: true, mask: true}", "sensors.roof={kind: lidar, range: 5}",
}

func generate(t *testing.T, options Options, sets ...string) (*Result, error) {
	t.Helper()
	return generateFrom(t.Context(), t, "tiny", options, append(small, sets...)...)
}

func generateFrom(ctx context.Context, t *testing.T, file string, options Options, sets ...string) (*Result, error) {
	t.Helper()
	if options.Engines == nil {
		options.Engines = registry.Default()
	}
	scenario, err := scenarios.Load(file, sets, options.Engines.Catalog())
	if err != nil {
		t.Fatal(err)
	}
	return Generate(ctx, scenario, options)
}

// mustSimulate generates, and checks how many episodes that took.
func mustSimulate(t *testing.T, episodes int, options Options, sets ...string) {
	t.Helper()
	result, err := generate(t, options, sets...)
	if err != nil {
		t.Fatal(err)
	}
	if result.Simulated != episodes {
		t.Errorf("simulated %d episodes, want %d", result.Simulated, episodes)
	}
}

func cleanRun(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	mustSimulate(t, 7, Options{Dir: dir, Workers: 1})
	return dir
}

func wantError(t *testing.T, err error, badInput bool, text string) {
	t.Helper()
	if err == nil || schema.IsBadInput(err) != badInput || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v (bad input: %v), want %q (bad input: %v)", err, schema.IsBadInput(err), text, badInput)
	}
}

type frames = iter.Seq2[schema.RadioFrame, error]

// tamperedRadio is the built-in radio with a test's own doing between it and the worker.
type tamperedRadio struct {
	adapters.Radio
	info   func(*adapters.Info)
	tamper func(episode int, honest frames) frames
}

func (r tamperedRadio) Info() adapters.Info {
	info := r.Radio.Info()
	if r.info != nil {
		r.info(&info)
	}
	return info
}

func (r tamperedRadio) Trace(ctx context.Context, request adapters.RadioRequest) frames {
	if r.tamper == nil {
		return r.Radio.Trace(ctx, request)
	}
	return r.tamper(request.Episode.Number, r.Radio.Trace(ctx, request))
}

func (r tamperedRadio) registry() *registry.Registry {
	engines, driver := registry.Default(), builtin.Radio
	driver.Open = func(ctx context.Context, setup adapters.RadioSetup) (_ adapters.Radio, err error) {
		opened := r
		opened.Radio, err = builtin.Radio.Open(ctx, setup)
		return opened, err
	}
	engines.Radio = append(engines.Radio[:0:0], driver)
	return engines
}

func TestEveryRouteGivesTheSameBytes(t *testing.T) {
	clean := cleanRun(t)
	for name, route := range map[string]func(t *testing.T, dir string){
		"many workers": func(t *testing.T, dir string) { mustSimulate(t, 7, Options{Dir: dir, Workers: 16}) },
		"extended": func(t *testing.T, dir string) {
			mustSimulate(t, 2, Options{Dir: dir}, "episodes=2")
			mustSimulate(t, 2, Options{Dir: dir}, "episodes=4")
			mustSimulate(t, 3, Options{Dir: dir})
		},
		"asked for fewer": func(t *testing.T, dir string) {
			mustSimulate(t, 7, Options{Dir: dir})
			mustSimulate(t, 0, Options{Dir: dir}, "episodes=2")
		},
		"other models at first": func(t *testing.T, dir string) {
			mustSimulate(t, 7, Options{Dir: dir}, "models=null")
			mustSimulate(t, 0, Options{Dir: dir})
		},
		"parts resumed with another count": func(t *testing.T, dir string) {
			mustSimulate(t, 3, Options{Dir: dir, Part: &Part{1, 3}})
			mustSimulate(t, 0, Options{Dir: dir, Part: &Part{1, 3}})
			mustSimulate(t, 0, Options{Dir: dir, Part: &Part{8, 9}})
			mustSimulate(t, 4, Options{Dir: dir, Part: &Part{0, 2}})
			mustSimulate(t, 0, Options{Dir: dir})
		},
		"overlapping parts": func(t *testing.T, dir string) {
			var running sync.WaitGroup
			for _, part := range []Part{{0, 1}, {0, 2}, {0, 2}, {1, 2}, {2, 3}} {
				running.Go(func() {
					if _, err := generate(t, Options{Dir: dir, Part: &part}); err != nil {
						t.Error(err)
					}
				})
			}
			running.Wait()
			mustSimulate(t, 0, Options{Dir: dir})
		},
		"episodes that wait on disk": func(t *testing.T, dir string) {
			mustSimulate(t, 7, Options{Dir: dir, Workers: 4, holding: holding{bytesPerWorker: 1}})
		},
		"a part that outlives the labelling": func(t *testing.T, dir string) {
			slow := faultyAt(1, func(honest frames) frames {
				if _, err := generate(t, Options{Dir: dir}); err != nil {
					t.Error(err)
				}
				return honest
			})
			options := Options{Dir: dir, Engines: slow.registry(), Workers: 1, Part: &Part{1, 3}, holding: holding{slow: 1}}
			mustSimulate(t, 3, options)
		},
		"moved half way": func(t *testing.T, dir string) {
			elsewhere := filepath.Join(t.TempDir(), "first")
			mustSimulate(t, 3, Options{Dir: elsewhere, Part: &Part{0, 3}})
			must.Do(os.Rename(elsewhere, dir))
			mustSimulate(t, 4, Options{Dir: dir})
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "data")
			route(t, dir)
			testfiles.SameTree(t, dir, clean)
		})
	}
}

func TestOnlyADamagedShardIsMadeAgain(t *testing.T) {
	clean, dir := cleanRun(t), cleanRun(t)
	name := dataset.Shard{First: 3, Last: 5}.Name()
	for folder, episodes := range map[string]int{"samples": 3, "labels/default": 0} {
		path := filepath.Join(dir, folder, name)
		whole, err := os.ReadFile(path)
		must.Do(err)
		other, err := os.ReadFile(filepath.Join(dir, folder, dataset.Shard{First: 0, Last: 2}.Name()))
		must.Do(err)
		flipped := []byte(string(whole))
		flipped[len(flipped)/3] ^= 4
		for _, content := range [][]byte{nil, {}, whole[:len(whole)/2], flipped, other} {
			must.Do(os.Remove(path))
			if content != nil {
				must.Do(os.WriteFile(path, content, 0o666))
			}
			mustSimulate(t, episodes, Options{Dir: dir})
			testfiles.SameTree(t, dir, clean)
		}
	}
}

func TestAnotherScenarioIsRefused(t *testing.T) {
	clean, dir := cleanRun(t), cleanRun(t)
	for set, want := range map[string]string{
		"seed=2":                           "seed: 1 there, 2 here",
		"shard_episodes=4":                 "shard_episodes",
		"sensors.roof=null":                "sensors.roof",
		"scene.layout=5":                   "scene.layout",
		"receivers.array.elements=[8,1,1]": "beamloom label",
	} {
		_, err := generate(t, Options{Dir: dir}, set, "episodes=9")
		wantError(t, err, true, want)
	}
	upgraded := tamperedRadio{info: func(info *adapters.Info) { info.Version = "next" }}.registry()
	_, err := generate(t, Options{Dir: dir, Engines: upgraded}, "episodes=9")
	wantError(t, err, true, "this is version next")
	testfiles.SameTree(t, dir, clean)
}

func TestFilesCountByContent(t *testing.T) {
	const poses = "episode,snapshot,id,type,x,y,yaw_deg,length,width,height,receiver\n" +
		"0,0,a,car,14,-20,90,4,2,1.5,1\n1,0,a,car,14,-10,90,4,2,1.5,1\n"
	const ground = "v -50 -50 0\nv 50 -50 0\nv 50 50 0\nv -50 50 0\nusemtl itu_concrete\nf 1 2 3 4\n"
	dir := t.TempDir()
	run := func(posesName, poses, ground string, sets ...string) (*Result, error) {
		folder := t.TempDir()
		scenario := "extends: tiny\nsensors: null\nscene: ground.obj\ntraffic: {engine: replay, file: " + posesName + "}"
		for name, text := range map[string]string{"s.yaml": scenario, posesName: poses, "ground.obj": ground} {
			must.Do(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
		}
		return generateFrom(t.Context(), t, filepath.Join(folder, "s.yaml"), Options{Dir: dir}, sets...)
	}
	for _, name := range []string{"poses.csv", "poses.csv", "renamed.csv"} {
		if result, err := run(name, poses, ground); err != nil || result.Episodes != 2 {
			t.Fatalf("got %+v, %v, want the recording's 2 episodes", result, err)
		}
	}
	_, err := run("poses.csv", strings.Replace(poses, "-20", "-21", 1), ground)
	wantError(t, err, true, "has changed")
	_, err = run("poses.csv", poses, strings.Replace(ground, "v 50 50", "v 60 50", 1))
	wantError(t, err, true, "has changed")
	_, err = run("poses.csv", poses, ground, "episodes=3")
	wantError(t, err, true, "holds only 2")
}

func TestOtherPeoplesFilesAreLeftAlone(t *testing.T) {
	foreign := t.TempDir()
	must.Do(os.WriteFile(filepath.Join(foreign, "README.md"), []byte("mine"), 0o666))
	_, err := generate(t, Options{Dir: foreign})
	wantError(t, err, true, "not a dataset")
	if tree := testfiles.Tree(t, foreign); len(tree) != 2 {
		t.Errorf("the refused folder now holds %v", tree)
	}

	dir := t.TempDir()
	mustSimulate(t, 2, Options{Dir: dir}, "episodes=2")
	names := []string{"notes.txt", "samples/_notes", "scene/mine.ply", journalName + "/notes.txt"}
	must.Do(os.MkdirAll(filepath.Join(dir, journalName), 0o777))
	for _, name := range names {
		must.Do(os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	mustSimulate(t, 5, Options{Dir: dir})
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); errors.Is(err, os.ErrNotExist) {
			t.Error(err)
		}
	}
}

func TestTheCardCreditsOpenStreetMapOnlyForAMap(t *testing.T) {
	for file, want := range map[string]bool{"../internal/formats/scenefile/testdata/block.osm": true, "null": false} {
		dir := t.TempDir()
		mustSimulate(t, 1, Options{Dir: dir}, "episodes=1", "scene.file="+file)
		card := string(must.Get(os.ReadFile(filepath.Join(dir, "README.md"))))
		if strings.Contains(card, "OpenStreetMap contributors") != want {
			t.Errorf("the card for scene.file=%s:\n%s", file, card)
		}
	}
}
