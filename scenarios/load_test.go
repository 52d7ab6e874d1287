package scenarios

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"beamloom/internal/testfiles"
	"beamloom/schema"
)

type flowOptions struct {
	SpeedMps  [2]float64 `yaml:"speed" unit:"m/s" min:"0" max:"60"`
	Receivers int        `yaml:"receivers" min:"1"`
	Server    string     `yaml:"server" local:"true"`
}

func (o *flowOptions) Check() error {
	if o.SpeedMps[0] > o.SpeedMps[1] {
		return errors.New("speed is [low, high]")
	}
	return nil
}

type recordingOptions struct {
	File      string `yaml:"file" path:"true" required:"true"`
	Receivers int    `yaml:"receivers"`
}

type modelOptions struct {
	Epochs int    `yaml:"epochs" min:"1"`
	Boxes  string `yaml:"boxes"`
}

type streetOptions struct {
	Blocks int `yaml:"blocks"`
}

func testCatalog() *Catalog {
	model := func() any { return &modelOptions{Epochs: 60} }
	open := func() any { return &map[string]any{} }
	return &Catalog{
		Generators: Lenders{"street": func() any { return &streetOptions{Blocks: 4} }},
		Traffic: Lenders{
			"builtin": func() any { return &flowOptions{SpeedMps: [2]float64{5, 15}, Receivers: 1} },
			"replay":  func() any { return &recordingOptions{} },
		},
		Sensors: Lenders{"builtin": nil},
		Radio:   Lenders{"builtin": nil, "acme": open},
		Models: Lenders{
			"position": model, "vbala": model, "vbala-corrected": model, "boxvote": model, "twin": model,
			"twin-bct": model, "detector": open,
		},
	}
}

// write puts files, given as name and text in turn, in a new folder and returns the path of the first.
func write(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(folder, namesAndTexts[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
			os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, namesAndTexts[0])
}

func mustLoad(t testing.TB, path string, sets ...string) *Scenario {
	t.Helper()
	s, err := Load(path, sets, testCatalog())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestPresetsSurviveBeingStored(t *testing.T) {
	for _, name := range Presets() {
		s, err := Load(name, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		again, err := FromResolved(s.Resolved(), nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		again.Defaults = s.Defaults // which the manifest keeps apart
		if len(again.Scene.Materials) == 0 {
			again.Scene.Materials = nil
		}
		equal(t, name, again, s)
	}
}

func TestStreetScenario(t *testing.T) {
	path := testfiles.Shared(t, "data/street/scenario.yaml")
	s, folder := mustLoad(t, path), filepath.Dir(path)
	equal(t, "files", s.Files(), map[string]string{
		"scene.file": filepath.Join(folder, "scene.xml"), "traffic.file": filepath.Join(folder, "poses.csv"),
	})
	equal(t, "generator", s.Scene.Generator, "")
	equal(t, "sensors", len(s.Sensors), 0)
	equal(t, "station", s.Stations["rsu"], mustLoad(t, "vision-v2x").Stations["rsu"])
	equal(t, "inherited", s.EpisodesInherited, false)
}

func TestLayers(t *testing.T) {
	s := mustLoad(t, write(t,
		"child.yaml", "extends: base/parent.yaml\ntraffic: {engine: replay, file: poses.csv}\nscene: base/city.xml\n"+
			"sensors: {left: null, front: {kind: lidar}}\nstations: {second: {position: [1, 2, 3]}}\nmodels: [vbala]\n",
		"base/parent.yaml", "extends: tiny\ntraffic: {speed: [1, 2], receivers: 3}\nscene: {blocks: 9}\n",
		"poses.csv", "", "base/city.xml", ""),
		"radio.frequency=60 GHz", "stations.rsu.position=4,5,6", "sensors.back=null", "seed=18446744073709551615")

	equal(t, "a key of both engines is kept", s.Traffic.Options.(*recordingOptions).Receivers, 3)
	equal(t, "scene", s.Scene, Scene{File: filepath.Join(filepath.Dir(s.Files()["traffic.file"]), "base", "city.xml")})
	equal(t, "sensors", len(s.Sensors), 4)
	equal(t, "front", len(s.SensorList()[0].Lidar.ElevationsRad), 64)
	equal(t, "models", s.Models, map[string]any{"vbala": &modelOptions{Epochs: 5, Boxes: "visible"}})
	equal(t, "frequency", s.Radio.FrequencyHz, 60e9)
	equal(t, "position", s.Stations["rsu"].PositionM, [3]float64{4, 5, 6})
	equal(t, "array", s.Stations["second"].Array, s.Stations["rsu"].Array)
	equal(t, "codebook", s.Stations["second"].Codebook, s.Stations["rsu"].Codebook)
	equal(t, "seed", s.Seed, uint64(1<<64-1))
	equal(t, "inherited", s.EpisodesInherited, true)
}

func TestOneScenarioWrittenManyWays(t *testing.T) {
	clean := "extends: tiny\ninterval: 0.07\nradio:\n  frequency: 60000000000\n  scattering: true\n" +
		"traffic: {speed: [5, 10]}\nstations:\n  rsu: {position: [-1, 0, 3], yaw: 45}\n"
	replace := func(old, with string) string { return strings.Replace(clean, old, with, 1) }
	utf16 := "\xff\xfe"
	for _, letter := range clean {
		utf16 += string(letter) + "\x00"
	}
	want := mustLoad(t, write(t, "s.yaml", clean))
	for name, text := range map[string]string{
		"byte order mark": "\ufeff" + clean,
		"UTF-16":          utf16,
		"Latin-1 comment": "# 90\xb0\n" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"tabs":            strings.ReplaceAll(clean, "  ", "\t"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
		"document marks":  "%YAML 1.2\n---\n" + clean + "...\n",
		"exponent":        replace("60000000000", "60e9"),
		"unit":            replace("60000000000", `"60 ghz"`),
		"milliseconds":    replace("0.07", "70ms"),
		"km/h":            replace("[5, 10]", "[18km/h, 36 km/h]"),
		"degree sign":     replace("45", "45°"),
		"minus sign":      replace("-1", "\u22121"),
		"yes":             replace("true", "Yes"),
		"block list":      replace("{speed: [5, 10]}", "\n  speed:\n    - 5\n    - 10"),
		"merge key":       replace("{speed: [5, 10]}", "{<<: &fast {speed: [5, 10]}, engine: Builtin}"),
	} {
		t.Run(name, func(t *testing.T) { equal(t, "scenario", mustLoad(t, write(t, "s.yaml", text)), want) })
	}
}

func TestAllFaultsAreListed(t *testing.T) {
	path := write(t, "s.yaml", `extends: tiny
episodes: 0
interval: 50GHz
radio:
  frequncy: 28GHz
  air: vacum
traffic: {speed: [9, 3]}
sensors:
  frnt: null
  roof: {carrier: rsv, width: 100}
stations: {second: {yaw: 3}}
models: {vbla: {}}
`)
	_, err := Load(path, []string{"radio.frequency=28"}, testCatalog())
	if _, ok := errors.AsType[*schema.InputError](err); !ok {
		t.Fatalf("got %v, want an input error", err)
	}
	for _, want := range []string{
		"11 faults",
		"s.yaml:2: episodes: 0 is out of range; give a whole number from 1 to 10000000",
		"s.yaml:3: interval: 50GHz has the wrong unit",
		`s.yaml:5: radio.frequncy: unknown key (set to 28GHz); did you mean "frequency"?`,
		`s.yaml:6: radio.air: vacum is not allowed; did you mean "vacuum"? (allowed: standard, vacuum)`,
		"s.yaml:7: traffic: speed is [low, high]",
		`s.yaml:9: sensors.frnt: null removes nothing; did you mean "front"?`,
		`s.yaml:10: sensors.roof.carrier: there is no station "rsv"; did you mean "rsu"?`,
		"s.yaml:10: sensors.roof.width: unknown key",
		"s.yaml:11: stations.second: give either position",
		`s.yaml:12: models: "vbla" is not known; did you mean "vbala"?`,
		"--set radio.frequency=28: radio.frequency: 28 is out of range; give a number from 100 MHz to 300 GHz",
	} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in:\n%v", want, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a: &a [1, 1, 1, 1, 1, 1, 1, 1]\n"
	for name := 'b'; name < 'z'; name++ {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 8) + "1]\n"
	}
	manyStations := "extends: tiny\nstations:\n"
	for i := range maxNamed {
		manyStations += " s" + strconv.Itoa(i) + ": {position: [1, 2, 3]}\n"
	}
	for text, want := range map[string]string{
		"":                                                "is empty",
		"- a\n":                                           "lines of 'key: value'",
		"extends: s.yaml":                                 "extends itself",
		"extends: tinny":                                  `did you mean "tiny"?`,
		"seed: 1\nseed: 2":                                "s.yaml:2",
		"radio:\n\tpaths: 3\n  air: vacuum":               "s.yaml:2: the line is indented with a tab",
		"seed: 1\n---\nseed: 2":                           "second YAML document",
		"extends: tiny\nepisodes: 1.000":                  "ambiguous",
		"extends: tiny\nepisodes: 2.5":                    "not a whole number",
		"extends: tiny\nepisodes:":                        "has no value",
		"extends: tiny\ninterval: 0,05":                   "has a comma",
		"extends: tiny\nweather:\n  rain: 2,5mm/h":        "write 2.5mm/h or [2, 5mm/h]",
		"extends: tiny\ninterval: .nan":                   "not a number",
		"extends: tiny\nradoi: null":                      `did you mean "radio"?`,
		"extends: tiny\nscene: {file: a.xml}":             "there is no file",
		"extends: tiny\ntraffic: replay":                  "traffic.file: missing",
		"extends: tiny\nroad: null":                       "along the road",
		"extends: tiny\nroad: {to: [1]}":                  "a list of 2",
		"extends: tiny\nstations: null":                   "there is no link",
		"extends: tiny\nsensors: {a/b: {kind: lidar}}":    "letters, digits",
		"extends: tiny\nreceivers: {position: [0, 0, 0]}": "metal body",
		"a: " + strings.Repeat("[", 50_000):               "nested more than",
		strings.Repeat("- ", 50_000):                      "nested more than",
		strings.Repeat("# long\n", 50_000):                "larger than",
		strings.Repeat("k", 100_000) + ": [" + strings.Repeat("1,", 70_000) + "1]": "a key is longer",
		manyStations: "the limit is 1000",
		bomb:         "aliases expand",
	} {
		_, err := Load(write(t, "s.yaml", text), nil, testCatalog())
		if _, ok := errors.AsType[*schema.InputError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestResolvedFormIsPortable(t *testing.T) {
	text := "extends: tiny\nscene: {file: city.xml}\nradio: {engine: acme, rays: 1000, mode: '7'}\n"
	here := mustLoad(t, write(t, "s.yaml", text, "city.xml", ""), "traffic.server=here:1")
	there := mustLoad(t, write(t, "s.yaml", text, "city.xml", ""), "traffic.server=there:2")
	equal(t, "resolved", string(here.Resolved()), string(there.Resolved()))

	for _, catalog := range []*Catalog{nil, testCatalog()} {
		changed, err := FromResolved(here.Resolved(), []string{"receivers.array.elements=[8, 1, 1]"}, catalog)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "differences", Differences(here.Resolved(), changed.Resolved()),
			[]Difference{{"receivers.array.elements", "[64,1,1]", "[8,1,1]"}})
	}
}

// FuzzLoad checks that no text crashes the reader, and that whatever it accepts can be stored and read back.
func FuzzLoad(f *testing.F) {
	for _, name := range Presets() {
		text, _ := Preset(name)
		f.Add(text, "seed=2")
	}
	f.Add("extends: tiny\nradio: {engine: acme, a: &x [1, {b: null}], c: *x, <<: {d: !!str 1}}", "models=[vbala]")
	f.Fuzz(func(t *testing.T, text, set string) {
		layer, err := parseYAML(text, &source{name: "fuzz", stored: true})
		if err != nil || layer.shape != mapping {
			return
		}
		l := loader{root: newMapping(layer.origin)}
		if err := l.include("tiny", ""); err != nil {
			t.Fatal(err)
		}
		delete(layer.entries, "extends")
		l.add(layer)
		s, err := l.finish([]string{strings.ToValidUTF8(set, "")}, &reader{catalog: testCatalog()})
		if err != nil {
			return
		}
		again, err := FromResolved(s.Resolved(), nil, testCatalog())
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "resolved", string(again.Resolved()), string(s.Resolved()))
	})
}
