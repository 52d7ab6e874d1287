package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"beamloom/orchestrator"
)

func init() { register(newStatusCommand) }

// mostListed keeps the table to a screen. With --json nothing is left out.
const mostListed = 20

var nextSteps = map[string]string{
	"failed":     " (generate tries the failed episodes again)",
	"stopped":    " (nothing is running now; generate resumes)",
	"unlabelled": " (generate without --part labels it)",
}

func newStatusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status DIR",
		Short: "Show how far a run has come",
		Long: "Show the episodes that are done, running, failed and waiting, and the time left. It reads only the\n" +
			"dataset's folder, so it works for any scheduler and from any machine. Checksums are left to verify.",
		Example: "  beamloom status data",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		status, err := orchestrator.Inspect(args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, status)
		}
		return printTable(command, nil, statusRows(status))
	}
	return command
}

func statusRows(s *orchestrator.Status) [][]string {
	rows := [][]string{
		{"state", s.State + nextSteps[s.State]},
		{"done", fmt.Sprintf("%d of %d episodes", s.Done, s.Episodes)},
		{"running", strconv.Itoa(s.Running)},
		{"failed", strconv.Itoa(s.Failed)},
		{"waiting", strconv.Itoa(s.Waiting)},
	}
	if s.SecondsLeft != nil {
		rows = append(rows, []string{"time left", (time.Duration(*s.SecondsLeft+0.5) * time.Second).String()})
	} else if s.State == "running" {
		rows = append(rows, []string{"time left", "not known until an episode is finished"})
	}
	if len(s.Missing) > 0 {
		stretches := listFirst(s.Missing, func(gap [2]int) string { return fmt.Sprintf("%d-%d", gap[0], gap[1]) })
		rows = append(rows, []string{"not in shards", "episodes " + strings.Join(stretches, ", ")})
	}
	if len(s.LabelSets) > 0 {
		rows = append(rows, []string{"labels", strings.Join(s.LabelSets, ", ")})
	}
	for _, line := range listFirst(s.Processes, func(p orchestrator.Activity) string {
		return fmt.Sprintf("part %s on %s, pid %d, at episodes %v", p.Part, p.Host, p.PID, p.Episodes)
	}) {
		rows = append(rows, []string{"process", line})
	}
	for _, line := range listFirst(s.Failures, func(f orchestrator.Failure) string {
		return fmt.Sprintf("episode %d: %s", f.Episode, f.Error)
	}) {
		rows = append(rows, []string{"failure", line})
	}
	return rows
}

func listFirst[T any](items []T, describe func(T) string) (lines []string) {
	for _, item := range items[:min(len(items), mostListed)] {
		lines = append(lines, describe(item))
	}
	if len(items) > mostListed {
		lines = append(lines, fmt.Sprintf("and %d more", len(items)-mostListed))
	}
	return lines
}
