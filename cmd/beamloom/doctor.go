package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"beamloom/adapters"
	"beamloom/adapters/registry"
	"beamloom/internal/learn/neural"
	"beamloom/schema"
)

func init() { register(newDoctorCommand) }

// diagnosis is what doctor prints.
type diagnosis struct {
	Version    string             `json:"version"`
	VectorCode bool               `json:"vector_code"`
	Advice     string             `json:"vector_code_advice,omitempty"`
	Training   string             `json:"training"`
	Engines    []registry.Finding `json:"engines"`
}

func newDoctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor [ENGINE...]",
		Short: "Say which engines are ready, and how to get the rest",
		Long: "Try each engine's simulator, and say whether it is ready, missing or broken.\n\n" +
			"If engines are named, only they are tried, and the exit status is 1 unless all of them are ready.",
		Example: "  beamloom doctor\n  beamloom doctor sumo sionna",
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, names []string) error {
		findings, err := registry.Surveyed().Examine(command.Context(), names)
		if err != nil {
			return err
		}
		result := diagnosis{Version: schema.Version(), Advice: lackOfVectorCode(), Training: neural.Hardware(), Engines: findings}
		if result.VectorCode = result.Advice == ""; *asJSON {
			err = printJSON(command, result)
		} else {
			err = printDiagnosis(command, result)
		}
		for _, finding := range findings {
			if err == nil && len(names) > 0 && finding.State != adapters.Ready {
				err = fmt.Errorf("the engine %s is %s", finding.Engine, finding.State)
			}
		}
		return err
	}
	return command
}

func printDiagnosis(command *cobra.Command, result diagnosis) error {
	var rows [][]string
	var advice []string
	for _, f := range result.Engines {
		rows = append(rows, []string{f.Role, f.Engine, string(f.State), f.Version, strings.Join(strings.Fields(f.Detail), " ")})
		line := fmt.Sprintf("To get %s: %s\n", f.Engine, f.Install)
		if f.State != adapters.Ready && f.Install != "" && !slices.Contains(advice, line) {
			advice = append(advice, line)
		}
	}
	if err := printTable(command, []string{"role", "engine", "state", "version", "detail"}, rows); err != nil {
		return err
	}
	build := "uses its vector code"
	if !result.VectorCode {
		build = "runs without its vector code, and so more slowly: " + result.Advice
	}
	_, err := fmt.Fprintf(command.OutOrStdout(), "\n%sBeamloom %s %s.\n%s\n",
		strings.Join(advice, ""), result.Version, build, result.Training)
	return err
}
