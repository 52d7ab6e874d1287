package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"beamloom/workers/verify"
)

func init() { register(newVerifyCommand) }

func newVerifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check a dataset's checksums, completeness and pairing",
		Long: `Check that every shard is there and passes its checksum, that each row's antennas, paths and boxes agree with
its vehicles, and that the labels belong to the samples. Nothing is changed. The exit status is 1 if there is a fault.`,
		Example: "  beamloom verify data",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		progress, finish := startProgress(command, "verifying", "shards")
		report, err := verify.Run(command.Context(), args[0], verify.Options{Progress: progress})
		finish()
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(command, report)
		} else {
			err = printVerification(command, report)
		}
		if err == nil && len(report.Faults) > 0 {
			return fmt.Errorf("%s is not sound; faults found: %d", args[0], len(report.Faults))
		}
		return err
	}
	return command
}

func printVerification(command *cobra.Command, report *verify.Report) error {
	if len(report.Faults) == 0 {
		_, err := fmt.Fprintf(command.OutOrStdout(), "ok: %d episodes, %d links, %d shards, label sets: %s\n",
			report.Episodes, report.Links, report.Shards, strings.Join(report.LabelSets, ", "))
		return err
	}
	var rows [][]string
	for _, fault := range report.Faults {
		rows = append(rows, []string{fault.File, fault.Problem, fault.Remedy})
	}
	return printTable(command, []string{"file", "problem", "remedy"}, rows)
}
