package orchestrator

import (
	"golang.org/x/sync/errgroup"

	"beamloom/internal/formats/osm"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Past this many files in a folder, shared file systems and Parquet readers get slow.
const manyShards = 5000

// claimFolder begins the dataset, or brings the manifest of the one that is there up to date, and stores the scene.
func (r *run) claimFolder() (err error) {
	if r.data == nil {
		if s := r.stage.Scenario; s.Episodes/s.ShardEpisodes > manyShards {
			r.Log("warning: this makes %d shards; a larger shard_episodes, such as %d, gives fewer files",
				s.Episodes/s.ShardEpisodes, s.Episodes/1000)
		}
		if r.data, err = dataset.Create(r.Dir, r.manifest()); err != nil {
			return err
		}
		// Another process may have been first.
		if err := r.checkSameScenario(); err != nil {
			return err
		}
	}
	scenario := &r.stage.Scenario
	if r.data.Episodes > scenario.Episodes {
		r.Log("%s already has %d episodes, and keeps them all", r.Dir, r.data.Episodes)
	}
	if r.data.Episodes < scenario.Episodes {
		// A refusal must come before the manifest promises more episodes.
		if err := r.checkSameEngines(); err != nil {
			return err
		}
	}
	if err := r.updateManifest(); err != nil {
		return err
	}
	return r.storeScene()
}

func (r *run) manifest() dataset.Manifest {
	scenario := &r.stage.Scenario
	credit := ""
	if r.stage.World.Scene.Origin != nil {
		credit = osm.Credit
	}
	return dataset.Manifest{
		Identity: r.identity.digest, Episodes: scenario.Episodes, ShardEpisodes: scenario.ShardEpisodes,
		Seed: scenario.Seed, IntervalS: scenario.IntervalS, Scenario: scenario.Resolved(),
		Engines: r.simulator.Engines(), Build: schema.Version(), CPUClass: cpuClass(),
		Ignored: r.stage.World.Scene.Ignored, Credit: credit,
		Sensors: scenario.SensorList(), Stations: scenario.StoredStations(),
	}
}

// updateManifest writes only if something changed, so that a part that starts late cannot undo a finished manifest.
func (r *run) updateManifest() error {
	scenario := &r.stage.Scenario
	scenario.Episodes = max(scenario.Episodes, r.data.Episodes)
	resolved := scenario.Resolved()
	if scenario.Episodes == r.data.Episodes && len(scenarios.Differences(r.data.Scenario, resolved)) == 0 {
		return nil
	}
	return r.data.Update(func(m *dataset.Manifest) { m.Episodes, m.Scenario = scenario.Episodes, resolved })
}

// storeScene writes the XML file after the meshes that it names. Each file waits for the disk, so several go at once.
func (r *run) storeScene() error {
	const filesAtOnce = 16
	files := r.identity.sceneFiles
	meshes, xml := files[:len(files)-1], files[len(files)-1]
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for _, mesh := range meshes {
		group.Go(func() error { return r.data.WriteFile("scene/"+mesh.Name, mesh.Data) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return r.data.WriteFile("scene/"+xml.Name, xml.Data)
}
