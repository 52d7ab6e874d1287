package orchestrator

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"beamloom/internal/formats/osm"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Past this many files in a folder, shared file systems and Parquet readers get slow.
const manyShards = 5000

// restoreManifest writes the manifest again if the folder has shards and none.
func (r *run) restoreManifest() error {
	data, err := dataset.Restore(r.Dir, r.manifest())
	if errors.Is(err, dataset.ErrNoDataset) {
		return nil
	}
	if err != nil {
		return err
	}
	r.Log("%s had lost its manifest, which is now written again", r.Dir)
	return r.join(data)
}

// join takes up a dataset that was not there when the run began.
func (r *run) join(data *dataset.Dataset) error {
	r.data = data
	if err := r.readBegun(&r.stage.Scenario); err != nil {
		return err
	}
	return r.checkSameScenario()
}

// claimFolder begins the dataset, or brings the one that is there up to date.
func (r *run) claimFolder() error {
	scenario := &r.stage.Scenario
	if r.data == nil {
		if scenario.Episodes/scenario.ShardEpisodes > manyShards {
			r.Log("warning: this makes %d shards; a larger shard_episodes, such as %d, gives fewer files",
				scenario.Episodes/scenario.ShardEpisodes, scenario.Episodes/1000)
		}
		manifest := r.manifest()
		manifest.Engines, manifest.Notes = r.simulator.Engines(), r.simulator.Notes()
		r.warnIfRemadeOtherwise(manifest.Engines)
		data, err := dataset.Create(r.Dir, manifest)
		if err != nil {
			return err
		}
		// Another process may have been first.
		if err := r.join(data); err != nil {
			return err
		}
	}
	if r.data.Episodes < scenario.Episodes {
		// A refusal must come before the manifest promises more episodes.
		if err := r.checkSameEngines(); err != nil {
			return err
		}
	}
	if err := r.storeSources(); err != nil {
		return err
	}
	if r.data.Episodes > scenario.Episodes {
		if err := r.stopShort(); err != nil {
			return err
		}
	}
	if err := r.updateManifest(); err != nil {
		return err
	}
	return r.data.TakeBackSpares()
}

// manifest lacks only what the engines say of themselves.
func (r *run) manifest() dataset.Manifest {
	scenario := &r.stage.Scenario
	credit := ""
	if r.stage.World.Scene.Origin != nil {
		credit = osm.Credit
	}
	return dataset.Manifest{
		Identity: r.identity, Episodes: scenario.Episodes, ShardEpisodes: scenario.ShardEpisodes,
		Seed: scenario.Seed, IntervalS: scenario.IntervalS,
		Scenario: scenario.Resolved(), Defaults: append([]string{}, scenario.Defaults...),
		Build: schema.Version(), CPUClass: cpuClass(), Ignored: r.stage.World.Scene.Ignored, Credit: credit,
		SceneNotes: r.stage.SceneNotes(), BandsHz: scenario.BandsHz(), Groups: scenario.Receivers.GroupNames(),
		Sensors: scenario.SensorList(), Stations: scenario.StoredStations(),
		Weather: scenario.Weather != nil, Signals: dataset.SignalsOf(&r.stage.World.Scene),
		Inputs: r.sources.inputs, Files: r.sources.checksums,
	}
}

// stopShort serves a run that asks for fewer episodes than the dataset was to have. A dataset that is whole or was, or that
// others are working on, keeps its number. One that was stopped on its way goes back to the size at which it was last
// finished, since its labels and models are for that, or else ends where its episodes do.
func (r *run) stopShort() error {
	asked := r.stage.Scenario.Episodes
	missing, err := r.data.Missing()
	if err != nil {
		return err
	}
	if len(missing) == 0 || r.data.LabelledEpisodes() == r.data.Episodes || r.Part != nil ||
		slices.ContainsFunc(journalOf(r.Dir).activities(), func(a Activity) bool { return !a.dead() }) {
		r.Log("%s is to have %d episodes, and keeps them all", r.Dir, r.data.Episodes)
		return nil
	}
	shards, err := r.data.Shards()
	if err != nil {
		return err
	}
	episodes, planned := r.data.LabelledEpisodes(), r.data.Episodes
	if asked > episodes {
		episodes = max(asked, gaps(shards, planned)[0][0])
	}
	setAside, err := r.data.Shrink(episodes)
	if err != nil {
		return err
	}
	r.Log("%s was on its way to %d episodes, and now ends at %d; --episodes %d goes on", r.Dir, planned, episodes, planned)
	if setAside > 0 {
		r.Log("%d shards past that wait in %s, which you may delete", setAside, r.data.Path(dataset.SpareFolder))
	}
	return nil
}

// updateManifest writes only if something changed, so that a part that starts late cannot undo a finished manifest.
func (r *run) updateManifest() error {
	scenario := &r.stage.Scenario
	scenario.Episodes = max(scenario.Episodes, r.data.Episodes)
	stored, err := scenarios.FromResolved(r.data.Scenario, nil, nil)
	if err == nil && scenario.Card == (scenarios.Card{}) {
		scenario.Card = stored.Card
	}
	resolved := scenario.Resolved()
	if scenario.Episodes == r.data.Episodes && len(scenarios.Differences(r.data.Scenario, resolved)) == 0 {
		return nil
	}
	return r.data.Update(func(m *dataset.Manifest) { m.Episodes, m.Scenario = scenario.Episodes, resolved })
}

// storeSources writes the scene and the inputs where the dataset lacks them or has them damaged.
func (r *run) storeSources() error {
	lost := func(folder string) bool { return len(r.data.CheckFiles(folder)) > 0 }
	scene, inputs := lost(dataset.SceneFolder) || r.data.Files[dataset.SceneXML] == "", lost(dataset.InputsFolder) || r.data.Inputs == nil
	if err := r.sources.store(r.data, scene, inputs); err != nil {
		return err
	}
	replaced := func(name string) bool {
		return scene && strings.HasPrefix(name, dataset.SceneFolder) || inputs && strings.HasPrefix(name, dataset.InputsFolder)
	}
	files := map[string]string{}
	maps.Copy(files, r.data.Files)
	maps.DeleteFunc(files, func(name, _ string) bool { return replaced(name) })
	for name, sum := range r.sources.checksums {
		if replaced(name) {
			files[name] = sum
		}
	}
	if maps.Equal(files, r.data.Files) && r.data.Inputs != nil {
		return nil
	}
	return r.data.Update(func(m *dataset.Manifest) {
		m.Files = files
		if inputs {
			m.Inputs = r.sources.inputs
		}
	})
}
