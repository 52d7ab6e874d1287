package orchestrator

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"beamloom/internal/files"
	"beamloom/internal/formats/mitsuba"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/simulate"
)

// identity is a digest of all that decides the samples: the scenario's keys, the scene as it was loaded, and the
// content of the other files named. Where those files lie is no part of it.
type identity struct {
	digest     string
	sceneFiles []mitsuba.File
}

func identify(stage *simulate.Stage) (identity, error) {
	sceneFiles, err := mitsuba.Encode(&stage.World.Scene, stage.Scenario.Radio.FrequencyHz)
	if err != nil {
		return identity{}, err
	}
	if town := stage.World.Town; town != nil {
		sceneFiles = slices.Insert(sceneFiles, 0, mitsuba.File{Name: "roads.xodr", Data: []byte(town.OpenDRIVE)})
	}
	sum := sha256.New()
	sum.Write(stage.Scenario.Sampling())
	for _, file := range sceneFiles {
		fmt.Fprintf(sum, "\n%s %x", file.Name, sha256.Sum256(file.Data))
	}
	named := stage.Scenario.Files()
	for _, key := range slices.Sorted(maps.Keys(named)) {
		if key == "scene.file" || strings.HasPrefix(key, "models.") {
			continue
		}
		content, err := digestFile(named[key])
		if err != nil {
			return identity{}, schema.BadInput("%s: %w", key, err)
		}
		fmt.Fprintf(sum, "\n%s %x", key, content)
	}
	return identity{hex.EncodeToString(sum.Sum(nil)), sceneFiles}, nil
}

// digestFile returns nothing for a folder, such as a simulator's installation.
func digestFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	return files.SHA256(path)
}

// checkSameScenario lets the number of episodes, the models and the names of files differ from the dataset's.
func (r *run) checkSameScenario() error {
	if r.data.Source != "" {
		return schema.BadInput("%s holds a dataset imported from %s; choose another folder", r.Dir, r.data.Source)
	}
	named := r.stage.Scenario.Files()
	var differences []string
	for _, d := range scenarios.Differences(r.data.Scenario, r.stage.Scenario.Resolved()) {
		section, _, _ := strings.Cut(d.Key, ".")
		if renamed := named[d.Key] != "" && d.Before != "null"; section != "episodes" && section != "models" && !renamed {
			differences = append(differences, fmt.Sprintf("\n  %s: %.60s there, %.60s here", d.Key, d.Before, d.After))
		}
	}
	sameSamples := r.data.Identity == r.identity.digest
	switch {
	case len(differences) == 0 && sameSamples:
		return nil
	case len(differences) == 0:
		inputs := append([]string{"the scene"}, slices.Sorted(maps.Values(named))...)
		return schema.BadInput("%s holds a different scenario: the keys are the same, but the content of %s has changed; "+
			"choose another folder", r.Dir, strings.Join(inputs, " or "))
	case sameSamples && r.data.ShardEpisodes == r.stage.Scenario.ShardEpisodes:
		return schema.BadInput("%s holds a different scenario:%s\nThese keys change only the labels, so "+
			"'beamloom label DIR --name NAME --set KEY=VALUE' makes them from the stored paths.",
			r.Dir, strings.Join(differences, ""))
	}
	return schema.BadInput("%s holds a different scenario:%s\nChoose another folder.", r.Dir, strings.Join(differences, ""))
}

// checkSameEngines refuses to mix two versions of an engine.
func (r *run) checkSameEngines() error {
	for _, now := range r.simulator.Engines() {
		if slices.Contains(r.data.Engines, now) {
			continue
		}
		for _, then := range r.data.Engines {
			if then.Role == now.Role && then.Name == now.Name {
				return schema.BadInput("%s was begun with version %s of the %s engine %s, and this is version %s; "+
					"go back to that version, or choose another folder", r.Dir, then.Version, now.Role, now.Name, now.Version)
			}
		}
	}
	return nil
}

// recordArithmetic lets the first process that simulates name the build and CPU class, since the manifest may come
// from a login node. Later ones only mention a difference.
func (r *run) recordArithmetic() error {
	if r.data.Build == schema.Version() && r.data.CPUClass == cpuClass() {
		return nil
	}
	if shards, err := r.data.Shards(); err != nil || len(shards) > 0 {
		r.Log("warning: the dataset was begun by Beamloom %s on %s, and this is %s on %s, so last digits may differ",
			r.data.Build, r.data.CPUClass, schema.Version(), cpuClass())
		return err
	}
	return r.data.Update(func(m *dataset.Manifest) { m.Build, m.CPUClass = schema.Version(), cpuClass() })
}

// cpuClass names the features that choose between kinds of arithmetic.
func cpuClass() string {
	class := runtime.GOARCH
	for _, feature := range []cpuid.FeatureID{cpuid.FMA3, cpuid.AVX2, cpuid.AVX512F} {
		if cpuid.CPU.Supports(feature) {
			class += "+" + strings.ToLower(feature.String())
		}
	}
	return class
}
