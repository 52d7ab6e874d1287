package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"beamloom/adapters/registry"
	"beamloom/internal/scene"
	"beamloom/internal/scene/material"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/workers/coverage"
	"beamloom/workers/preview"
	"beamloom/workers/simulate"
	"beamloom/workers/trace"
)

func init() { register(newMapCommand) }

// mapFlags are those that trace does not have.
type mapFlags struct {
	*cobra.Command
	setup          trace.Setup
	area, array    string
	rxPattern      string
	sets, outs     []string
	cellM, heightM float64
	effort         float64
	isPlane        bool
}

func newMapCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "map SCENE --tx X,Y,Z --out FILE",
		Short: "Map the path gain, best station, SINR and best beam over an area",
		Long: "Map what each transmitter gives to every cell of an area: the power of all paths, summed.\n" +
			"SCENE is a scene file, as for trace, or a scenario. A scenario brings its own settings, and its stations transmit\n" +
			"unless there is a --tx. FILE ends in .png for a picture, or in .npz for NumPy's arrays.",
		Example: "  beamloom map city/scene.xml --tx 8.5,21,27 --frequency 3.5GHz --out city.png\n" +
			"  beamloom map city.osm --tx 0,0,10 --tx 150,40,10 --area -200,-200,200,200 --cell 1 --diffractions 0 --out city.npz\n" +
			"  beamloom map junction --out junction.png",
		Args: cobra.ExactArgs(1),
	}
	f, flags, setupOf := &mapFlags{Command: command}, command.Flags(), addTraceFlags(command)
	flags.Lookup("paths").Usage = "has no effect, since a map sums all paths"
	flags.StringArrayVar(&f.outs, "out", nil, "the .png or .npz `FILE`; may be repeated; only an earlier map is replaced")
	flags.StringVar(&f.area, "area", "", "two opposite corners, `X0,Y0,X1,Y1` (default the scene, up to 200 m from the transmitters)")
	flags.Float64Var(&f.cellM, "cell", 0, "the side of a cell, in `METRES` (default a round size that gives up to 500 by 500 cells)")
	flags.Float64Var(&f.heightM, "height", coverage.DefaultHeightM, "the receivers' height over the ground, in `METRES`")
	flags.BoolVar(&f.isPlane, "plane", false, "take the height as z, and do not follow the ground")
	flags.Float64Var(&f.effort, "effort", 1, "multiply the search for diffracted and diffuse paths by this `FACTOR`")
	flags.StringVar(&f.array, "array", "", "give each --tx `F,L,U` elements along its forward, left and up axes, with DFT beams")
	flags.StringVar(&f.rxPattern, "rx-pattern", "", "the receivers' pattern, if it is not that of the transmitters")
	flags.String("tx-power", "23dBm", "each transmitter's `POWER`, for the SINR")
	flags.String("noise-figure", "10dB", "the receivers' noise `FIGURE`, for the SINR")
	flags.String("bandwidth", "100MHz", "the `WIDTH` of the band, for the SINR")
	flags.StringArrayVar(&f.sets, "set", nil, "change a scenario's `KEY=VALUE`, such as stations.rsu.tilt=10; may be repeated")
	_ = command.MarkFlagRequired("out")

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		f.setup, err = setupOf(args[0])
		if err != nil {
			return err
		}
		for _, out := range f.outs {
			if err := preview.CheckMapOut(out); err != nil {
				return err
			}
		}
		request, err := f.request()
		if err != nil {
			return err
		}
		progress, finish := startSlowProgress(command, "mapping", "rounds of rays")
		request.Progress = progress
		m, err := coverage.Run(command.Context(), request)
		finish()
		if err != nil {
			return err
		}
		for _, warning := range m.Warnings {
			logf(command, "warning: %s", warning)
		}
		for _, out := range f.outs {
			if err := preview.SaveMap(out, filepath.Base(args[0]), m); err != nil {
				return err
			}
		}
		_, err = fmt.Fprintf(command.OutOrStdout(), "%s: %s\n", strings.Join(f.outs, ", "), m.Summary())
		return err
	}
	return command
}

func (f *mapFlags) request() (request *coverage.Request, err error) {
	area := coverage.Area{CellM: f.cellM, HeightM: f.heightM, IsPlane: f.isPlane}
	if f.area != "" {
		cornersM, isValid := parseMetres(f.area, 4)
		if !isValid {
			return nil, schema.BadInput("--area %q is not four numbers X0,Y0,X1,Y1 in metres", f.area)
		}
		area.CornersM = cornersM
	}
	if f.Flags().Changed("cell") && !(f.cellM > 0) {
		return nil, schema.BadInput("--cell %g: give a length in metres, above 0", f.cellM)
	}
	load := f.loadFile
	if scenarios.IsScenario(f.setup.SceneFile) {
		load = f.loadScenario
	}
	request, err = load()
	if err != nil {
		return nil, err
	}
	request.Area, request.Effort = area, f.effort
	if len(f.setup.TransmittersM) > 0 {
		if err := f.placeTransmitters(request); err != nil {
			return nil, err
		}
	}
	if f.rxPattern != "" {
		request.Receiver.Pattern, request.Receiver.Table = schema.Pattern(f.rxPattern), nil
		return request, trace.CheckPattern("rx-pattern", f.rxPattern)
	}
	return request, nil
}

// firstGiven returns the first of the flags that the command line has, or nothing.
func (f *mapFlags) firstGiven(names ...string) string {
	return append(slices.DeleteFunc(names, func(name string) bool { return !f.Flags().Changed(name) }), "")[0]
}

func (f *mapFlags) value(name string) string { return f.Flag(name).Value.String() }

func (f *mapFlags) loadFile() (*coverage.Request, error) {
	switch {
	case len(f.sets) > 0:
		return nil, schema.BadInput("--set changes a scenario, and %s is a scene file; use the other flags", f.setup.SceneFile)
	case len(f.setup.TransmittersM) == 0:
		return nil, schema.BadInput("a scene file has no stations; give a transmitter with --tx X,Y,Z")
	}
	request := &coverage.Request{Radio: f.setup.Radio, Weather: f.setup.Weather}
	keys := fmt.Sprintf("{bandwidth: %q, link_budget: {tx_power: %q, noise_figure: %q}}",
		f.value("bandwidth"), f.value("tx-power"), f.value("noise-figure"))
	if err := scenarios.ReadSection(&request.Labels, "the flags", "labels", keys); err != nil {
		return nil, err
	}
	source, err := f.setup.Scene.Load(f.setup.SceneFile)
	if err != nil {
		return nil, err
	}
	for _, note := range material.Notes(source, request.Radio.FrequencyHz) {
		logf(f.Command, "%s", note)
	}
	request.Geometry = scene.New(source)
	return request, nil
}

// scenarioKeys are the flags that stand for a scenario's keys.
var scenarioKeys = [][2]string{
	{"frequency", "radio.frequency"}, {"reflections", "radio.reflections"}, {"diffractions", "radio.diffractions"},
	{"transmissions", "radio.transmissions"}, {"scattering", "radio.scattering"}, {"air", "radio.air"},
	{"scattering-reflections", "radio.scattering_reflections"}, {"rain", "weather.rain"}, {"bandwidth", "labels.bandwidth"},
	{"tx-power", "labels.link_budget.tx_power"}, {"noise-figure", "labels.link_budget.noise_figure"},
}

func (f *mapFlags) loadScenario() (*coverage.Request, error) {
	if flag := f.firstGiven("material", "ignore", "up"); flag != "" {
		return nil, schema.BadInput("--%s is for a scene file; change a scenario's scene with --set scene.KEY=VALUE", flag)
	}
	if flag := f.firstGiven("pattern", "pattern-file", "polarization", "tx-yaw", "tx-tilt", "array"); flag != "" && f.firstGiven("tx") == "" {
		return nil, schema.BadInput("--%s goes with --tx; change a scenario's stations with --set stations.NAME.KEY=VALUE", flag)
	}
	given, engines := scenarioFlags{command: f.Command, sets: f.sets}, registry.Default()
	for _, pair := range scenarioKeys {
		if f.Flags().Changed(pair[0]) {
			given.sets = append(given.sets, pair[1]+"="+f.value(pair[0]))
		}
	}
	if f.Flags().Changed("frequency") {
		given.sets = append(given.sets, "labels.band=null")
	}
	scenario, err := given.load(f.setup.SceneFile, engines)
	if err != nil {
		return nil, err
	}
	stage, err := simulate.Settle(f.Context(), scenario, engines)
	if err != nil {
		return nil, err
	}
	for _, warning := range stage.Warnings() {
		logf(f.Command, "warning: %s", warning)
	}
	return coverage.OfStage(stage, 0)
}

// placeTransmitters puts those of the flags in place of a scenario's stations.
func (f *mapFlags) placeTransmitters(request *coverage.Request) error {
	transmitters, err := f.setup.Transmitters()
	if err != nil {
		return err
	}
	var station coverage.Station
	if f.array != "" {
		var device scenarios.Device
		keys := fmt.Sprintf("{array: {elements: [%s]}, codebook: {kind: dft}}", f.array)
		if err := scenarios.ReadSection(&device, "--array", "tx", keys); err != nil {
			return err
		}
		codebook, err := device.BuildCodebook(request.Radio.FrequencyHz, 1)
		if err != nil {
			return err
		}
		station.Codebook = &codebook
	}
	request.Stations, request.Receiver = nil, transmitters[0].Element
	for _, station.Antenna = range transmitters {
		request.Stations = append(request.Stations, station)
	}
	return nil
}
