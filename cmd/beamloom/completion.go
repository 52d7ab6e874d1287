package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"beamloom/adapters/registry"
	"beamloom/internal/formats/raymobtime"
	"beamloom/internal/learn"
	"beamloom/orchestrator/pipeline"
	"beamloom/scenarios"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
	"beamloom/workers/exchange"
	"beamloom/workers/labelled"
	"beamloom/workers/models"
)

// argumentCompleters has the words that stand for arguments in a command's Use.
var argumentCompleters = map[string]cobra.CompletionFunc{
	"SCENARIO": completeScenario, "PRESET": words(scenarios.Presets()...), "DIR": folders, "SOURCE...": anyFile,
	"FORMAT": words(exchange.ImportFormats...), "[ENGINE...]": listed(engineNames),
	"SCENE": filesEnding(strings.Fields("xml osm pbf json gz bz2 gltf glb obj ply setup city ter object flp yaml yml")...),
}

// flagCompleters has flags by name, and by command and name where one command differs from the rest.
var flagCompleters = map[string]cobra.CompletionFunc{
	"out": folders, "on": folders, "logs": folders, "preview out": filesEnding("png"), "init out": anyFile,
	"map out": filesEnding("png", "npz"), "rx-pattern": words("isotropic", "dipole", "tr38901"),
	"predictions": filesEnding("csv"), "rx-file": filesEnding("csv"),
	"set": completeKeys, "train set": words(), "import set": words(),
	"format": words(exchange.ExportFormats()...), "with": listed(partsWith), "without": listed(partsWithout),
	"model": words(learn.Names()...), "models": words(append(learn.Names(), pipeline.AllModels)...),
	"evaluate model": listed(trainedModels), "predict model": listed(trainedModels),
	"labels": ofDataset(labelSets), "station": ofDataset(stationNames), "sensor": ofDataset(lidarNames),
	"split":        words(dataset.Train, dataset.Validation, dataset.Test, labelled.AllSplits),
	"import split": words(), "pair-order": words(string(raymobtime.TxFirst), string(raymobtime.RxFirst)),
	"lidar-noise": words(string(blob.BlenSorNoise), string(blob.KlautauNoise)),
	"air":         words("standard", "vacuum"),
	"pattern":     words("isotropic", "dipole", "tr38901"), "polarization": words("vertical", "horizontal"),
}

// withCompletion tells the shell what a command's arguments and flags may be.
func withCompletion(command *cobra.Command) *cobra.Command {
	usage, _, _ := strings.Cut(command.Use, " -")
	arguments := strings.Fields(usage)[1:]
	switch {
	case command.DisableFlagParsing:
		command.ValidArgsFunction = anyFile
	case command.ValidArgs == nil:
		command.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			for i, word := range arguments {
				if complete := argumentCompleters[word]; complete != nil && (i == len(args) || strings.Contains(word, "...")) {
					return complete(c, args, typed)
				}
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		for _, key := range []string{command.Name() + " " + flag.Name, flag.Name} {
			if complete := flagCompleters[key]; complete != nil {
				cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, complete))
				return
			}
		}
	})
	return command
}

var (
	folders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	anyFile = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
)

func filesEnding(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

func words(choices ...string) cobra.CompletionFunc {
	return listed(func(*cobra.Command, []string) []string { return choices })
}

// listed completes a word, or the last of several with commas between them.
func listed(choices func(command *cobra.Command, args []string) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) (found []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, choice := range choices(command, args) {
			if strings.HasPrefix(earlier+choice, typed) {
				found = append(found, earlier+choice)
			}
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

// ofDataset has no choices unless the first argument is a dataset.
func ofDataset(choices func(*dataset.Dataset) []string) cobra.CompletionFunc {
	return listed(func(_ *cobra.Command, args []string) []string {
		if data, err := dataset.Open(firstOf(args)); err == nil {
			return choices(data)
		}
		return nil
	})
}

func firstOf(args []string) string { return append(args, "")[0] }

// completeScenario leaves it to the shell to offer any file if neither a preset nor a YAML file fits.
func completeScenario(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	presets, _ := words(scenarios.Presets()...)(command, args, typed)
	files, _ := filepath.Glob(typed + "*.y*ml") // a bad pattern matches nothing
	return append(presets, files...), cobra.ShellCompDirectiveDefault
}

func completeKeys(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var keys []string
	if scenario, err := scenarios.Load(firstOf(args), nil, registry.Default().Catalog()); err == nil {
		keys = scenarios.Keys(scenario.Resolved())
	} else if data, err := dataset.Open(firstOf(args)); err == nil {
		keys = scenarios.Keys(data.Scenario)
	}
	for i := range keys {
		keys[i] += "="
	}
	keys, directive := words(keys...)(command, args, typed)
	return keys, directive | cobra.ShellCompDirectiveNoSpace
}

func engineNames(*cobra.Command, []string) []string { return registry.Default().Names() }

func partsWith(command *cobra.Command, _ []string) []string {
	with, _ := exchange.ExportParts(command.Flag("format").Value.String())
	return with
}

func partsWithout(command *cobra.Command, _ []string) []string {
	_, without := exchange.ExportParts(command.Flag("format").Value.String())
	return without
}

func trainedModels(command *cobra.Command, args []string) (names []string) {
	if corpus, err := labelled.Open(firstOf(args), command.Flag("labels").Value.String()); err == nil {
		names, _ = models.Of(corpus.Dataset, corpus.Labels).Names()
	}
	return names
}

func labelSets(data *dataset.Dataset) []string { return slices.Sorted(maps.Keys(data.LabelSets)) }

func stationNames(data *dataset.Dataset) (names []string) {
	for _, station := range data.Stations {
		names = append(names, station.Name)
	}
	return names
}

func lidarNames(data *dataset.Dataset) (names []string) {
	for _, sensor := range data.Sensors {
		if sensor.Lidar != nil {
			names = append(names, sensor.Name)
		}
	}
	return names
}
