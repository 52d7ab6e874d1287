package orchestrator

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"beamloom/internal/formats/mitsuba"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/durable"
	"beamloom/workers/simulate"
)

const (
	sceneKey = "scene.file"
	// largestCopyBytes keeps a recording of a whole city's day out of the dataset.
	largestCopyBytes = 256 << 20
)

// companions is implemented by the options of an engine whose files name further files.
type companions interface{ Companions() ([]string, error) }

// sources is what a dataset keeps so that it can be made again: the scene as loaded, and the files that its scenario names.
type sources struct {
	scene  []mitsuba.File // the XML last
	inputs map[string]dataset.Input
	// originals has the path of each copy, and checksums each file's, by its name in the dataset.
	originals, checksums map[string]string
}

// gatherSources keeps the scene's own file too if the traffic drives on it, since the loaded scene lacks its roads.
func gatherSources(stage *simulate.Stage, drivesOnMap bool) (s sources, err error) {
	s = sources{inputs: map[string]dataset.Input{}, originals: map[string]string{}, checksums: map[string]string{}}
	s.scene, err = mitsuba.Encode(&stage.World.Scene, stage.Scenario.Radio.FrequencyHz)
	if err != nil {
		return s, err
	}
	if town := stage.World.Town; town != nil {
		s.scene = slices.Insert(s.scene, 0, mitsuba.File{Name: "roads.xodr", Data: []byte(town.OpenDRIVE)})
	}
	for i, file := range s.scene {
		s.scene[i].Name = dataset.SceneFolder + file.Name
		s.checksums[s.scene[i].Name] = fmt.Sprintf("%x", sha256.Sum256(file.Data))
	}
	named := stage.Scenario.Files()
	maps.DeleteFunc(named, func(key, _ string) bool {
		return key == sceneKey && !drivesOnMap || strings.HasPrefix(key, "models.")
	})
	root, err := s.addCompanions(stage.Scenario.Traffic.Options, named)
	if err != nil {
		return s, err
	}
	for _, key := range slices.Sorted(maps.Keys(named)) {
		section, _, _ := strings.Cut(key, ".")
		from := filepath.Dir(named[key])
		if section == "traffic" && root != "" {
			from = root
		}
		s.inputs[key], err = s.add(section, from, named[key])
		if err != nil {
			return s, schema.BadInput("%s: %w", key, err)
		}
	}
	return s, nil
}

// addCompanions returns the folder that holds all of the traffic's files, if they must keep their places in it.
func (s *sources) addCompanions(options any, named map[string]string) (root string, err error) {
	lister, hasCompanions := options.(companions)
	if !hasCompanions {
		return "", nil
	}
	further, err := lister.Companions()
	if err != nil || len(further) == 0 {
		return "", err
	}
	all := slices.Clone(further)
	for key, file := range named {
		if strings.HasPrefix(key, "traffic.") {
			all = append(all, file)
		}
	}
	root = absolute(filepath.Dir(all[0]))
	for _, file := range all {
		for !filepath.IsLocal(relative(root, file)) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	for _, file := range further {
		if _, err := s.add("traffic", root, file); err != nil {
			return "", schema.BadInput("traffic: %w", err)
		}
	}
	return root, nil
}

func absolute(file string) string {
	whole, _ := filepath.Abs(file) // it fails only without a working folder
	return whole
}

func relative(folder, file string) string {
	name, _ := filepath.Rel(absolute(folder), absolute(file))
	return name
}

// add gives a folder, such as a simulator's project, neither a copy nor a checksum.
func (s *sources) add(section, folder, file string) (input dataset.Input, err error) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return input, err
	}
	input.SHA256, err = dataset.Checksum(file)
	if err != nil || info.Size() > largestCopyBytes {
		return input, err
	}
	name := filepath.ToSlash(relative(folder, file))
	input.Copy = path.Join(dataset.InputsFolder, section, name)
	if sum, taken := s.checksums[input.Copy]; taken && sum != input.SHA256 {
		input.Copy = path.Join(dataset.InputsFolder, section, input.SHA256[:8], name)
	}
	s.originals[input.Copy], s.checksums[input.Copy] = file, input.SHA256
	return input, nil
}

func (s *sources) sceneNames() (names []string) {
	for _, file := range s.scene {
		names = append(names, file.Name)
	}
	return names
}

// store writes the XML file after the meshes that it names. Each file waits for the disk, so several go at once.
func (s *sources) store(data *dataset.Dataset, scene, inputs bool) error {
	const filesAtOnce = 16
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for name, original := range s.originals {
		if inputs {
			group.Go(func() error { return copyFile(original, data.Path(name)) })
		}
	}
	if !scene {
		return group.Wait()
	}
	meshes, xml := map[string][]byte{}, s.scene[len(s.scene)-1]
	for _, mesh := range s.scene[:len(s.scene)-1] {
		meshes[data.Path(mesh.Name)] = mesh.Data
	}
	group.Go(func() error { return durable.WriteAll(meshes) })
	if err := group.Wait(); err != nil {
		return err
	}
	return data.WriteFile(xml.Name, xml.Data)
}

func copyFile(from, to string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	draft, err := durable.Create(to)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := io.Copy(draft, original); err != nil {
		return err
	}
	// A run that finished first may have cleared the draft away.
	if err := draft.Publish(); !durable.Exists(to) {
		return err
	}
	return nil
}
