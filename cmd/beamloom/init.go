package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"beamloom/internal/files"
	"beamloom/scenarios"
)

func init() { register(newInitCommand) }

func newInitCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:     "init PRESET",
		Short:   "Print a commented scenario to edit",
		Long:    "Print a commented scenario to edit. The presets are " + strings.Join(scenarios.Presets(), ", ") + ".",
		Example: "  beamloom init vision-v2x > street.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := scenarios.Preset(args[0])
			if err != nil {
				return err
			}
			if out != "" {
				return files.WriteNew(out, []byte(text))
			}
			_, err = io.WriteString(command.OutOrStdout(), text)
			return err
		},
	}
	command.Flags().StringVar(&out, "out", "", "write to this new `FILE` instead")
	return command
}
