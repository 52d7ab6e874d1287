package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"beamloom/schema"
)

const (
	exitFailed   = 1
	exitBadInput = 2
)

var commands []func() *cobra.Command

// register adds a command, which must work through RunE. Each command's file calls it from init.
func register(command func() *cobra.Command) { commands = append(commands, command) }

// execute runs one command line and returns the exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	usageAccepted := false
	root := &cobra.Command{
		Use:   "beamloom",
		Short: "Make paired camera, LIDAR and mmWave channel datasets, and train and score beam selection on them",
		Example: "  beamloom run tiny --out demo\n" +
			"  beamloom init vision-v2x > street.yaml\n" +
			"  beamloom generate street.yaml --out data --episodes 60",
		Version:       schema.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
			usageAccepted = err == nil
			return err
		},
	}
	for _, command := range commands {
		root.AddCommand(withCompletion(command()))
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "beamloom: interrupted")
		return exitFailed
	}
	fmt.Fprintln(stderr, "beamloom:", strings.TrimSpace(err.Error()))
	if !usageAccepted {
		fmt.Fprintf(stderr, "Usage: %s\nSee '%s --help'.\n", command.UseLine(), command.CommandPath())
		return exitBadInput
	}
	if schema.IsBadInput(err) {
		return exitBadInput
	}
	return exitFailed
}
