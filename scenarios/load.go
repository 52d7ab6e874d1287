package scenarios

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"beamloom/internal/files"
	"beamloom/schema"
)

//go:embed presets/*.yaml
var presets embed.FS

// Presets returns the presets' names in order.
func Presets() []string {
	entries, _ := presets.ReadDir("presets") // embedded, so it is there
	var names []string
	for _, file := range entries {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	slices.Sort(names)
	return names
}

// Preset returns a preset's commented text.
func Preset(name string) (string, error) {
	text, err := presets.ReadFile("presets/" + name + ".yaml")
	if err != nil {
		return "", schema.BadInput("there is no preset %q; %s", name, Choices(name, Presets()))
	}
	return string(text), nil
}

// Load reads a scenario file or preset, applies each KEY=VALUE of sets, and checks the result. All faults come back
// in one schema.InputError. A dataset's manifest.json gives the scenario that makes it again.
func Load(fileOrPreset string, sets []string, catalog *Catalog) (*Scenario, error) {
	if filepath.Base(fileOrPreset) == "manifest.json" {
		return toRemake(filepath.Dir(fileOrPreset), sets, catalog)
	}
	l := loader{root: newMapping(origin{source: &source{name: fileOrPreset}})}
	if err := l.include(fileOrPreset, ""); err != nil {
		return nil, &schema.InputError{Cause: err}
	}
	return l.finish(sets, &reader{catalog: catalog})
}

// IsScenario tells what Load takes from a scene file. A file without an ending is a map, as Overpass names its answers.
func IsScenario(fileOrPreset string) bool {
	ending := strings.ToLower(filepath.Ext(fileOrPreset))
	if ending == "" {
		info, err := os.Stat(fileOrPreset)
		return err != nil || info.IsDir() || slices.Contains(Presets(), fileOrPreset)
	}
	return ending == ".yaml" || ending == ".yml" || filepath.Base(fileOrPreset) == "manifest.json"
}

// loader stacks the layers of a scenario: what it extends, the file itself, then each --set.
type loader struct {
	root   *node
	layers int
	files  []fs.FileInfo
}

func (l *loader) include(fileOrPreset, folder string) error {
	text, from, err := l.open(fileOrPreset, folder)
	if err != nil {
		return err
	}
	layer, err := parseYAML(text, from)
	switch {
	case err != nil:
		return err
	case layer.absent():
		return fmt.Errorf("%s is empty; 'beamloom init vision-v2x' prints a scenario to start from", from.name)
	case layer.shape != mapping:
		return fmt.Errorf("%v: a scenario is lines of 'key: value', not %v", layer.origin, layer)
	}
	if parent := layer.find("extends"); parent != nil {
		if parent.shape != scalar {
			return fmt.Errorf("%v: extends takes one preset or file, not %v", parent.origin, parent)
		}
		if err := l.include(parent.text, from.folder); err != nil {
			return fmt.Errorf("%v: extends: %w", parent.origin, err)
		}
	}
	delete(layer.entries, "extends")
	l.add(layer)
	return nil
}

// open prefers a preset to a file of the same name, which can be written ./NAME.
func (l *loader) open(fileOrPreset, folder string) (string, *source, error) {
	if text, err := Preset(fileOrPreset); err == nil {
		return text, &source{name: "preset " + fileOrPreset}, nil
	}
	path := locate(fileOrPreset, folder)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fmt.Errorf("%s is neither a file nor a preset; %s", path, Choices(fileOrPreset, Presets()))
	case err != nil:
		return "", nil, err
	case info.IsDir():
		return "", nil, fmt.Errorf("%s is a folder; name the scenario file, or a dataset's manifest.json", path)
	}
	for _, earlier := range l.files {
		if os.SameFile(earlier, info) {
			return "", nil, fmt.Errorf("%s extends itself", path)
		}
	}
	l.files = append(l.files, info)
	text, err := readText(path)
	return text, &source{name: path, folder: filepath.Dir(path)}, err
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(files.Text(file), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", fmt.Errorf("%s is larger than %d KiB, the limit for a scenario file", path, maxFileBytes>>10)
	}
	return strings.ToValidUTF8(string(text), "\uFFFD"), err
}

// locate turns a file name as a scenario gives it into a path. It takes ~/ and the backslashes of Windows.
func locate(name, folder string) string {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if rest, ok := strings.CutPrefix(name, "~"+string(filepath.Separator)); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

func (l *loader) add(layer *node) {
	l.layers++
	layer.layer = l.layers
	expandShorthands(layer, l.root)
	at := l.root.origin
	l.root = merge(l.root, layer, nil)
	l.root.origin = at
}

func (l *loader) finish(sets []string, r *reader) (*Scenario, error) {
	for _, set := range sets {
		at := origin{source: &source{name: "--set " + set, layer: l.layers + 1, commandLine: true}}
		if layer, err := parseSet(set, at); err != nil {
			r.fault(at, "", "%v", err)
		} else {
			l.add(layer)
		}
	}
	return r.scenario(l.root)
}

// parseSet reads KEY=VALUE, whose key is dotted and whose value is YAML.
func parseSet(set string, at origin) (*node, error) {
	key, text, found := strings.Cut(set, "=")
	key, text = strings.TrimSpace(key), strings.TrimSpace(text)
	if !found || key == "" || text == "" {
		return nil, errors.New("write KEY=VALUE, such as radio.frequency=60GHz or sensors=null")
	}
	if key == "extends" {
		return nil, errors.New("extends can only be given in a scenario file")
	}
	value := &node{shape: scalar, text: text}
	if strings.ContainsAny(text[:1], `[{"'`) || text == "null" {
		var err error
		value, err = parseYAML(text, &source{name: "value"})
		if err != nil {
			return nil, err
		}
	}
	value.moveTo(at)
	keys := strings.Split(key, ".")
	if len(keys) > maxNesting {
		return nil, fmt.Errorf("nested more than %d deep", maxNesting)
	}
	for i := range keys {
		outer := newMapping(at)
		outer.entries[keys[len(keys)-1-i]] = value
		value = outer
	}
	return value, nil
}

func (n *node) moveTo(at origin) {
	n.origin = at
	for _, item := range n.items {
		item.moveTo(at)
	}
	for _, entry := range n.entries {
		entry.moveTo(at)
	}
}
