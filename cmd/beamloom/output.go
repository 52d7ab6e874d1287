package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

// addJSONFlag gives a command the --json flag.
func addJSONFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print the result as JSON")
}

// printJSON writes a result to standard output.
func printJSON(command *cobra.Command, result any) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// printTable writes aligned columns to standard output. The header may be nil.
func printTable(command *cobra.Command, header []string, rows [][]string) error {
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	if header != nil {
		fmt.Fprintln(table, strings.Join(header, "\t"))
	}
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// logf writes one line to standard error.
func logf(command *cobra.Command, format string, args ...any) {
	printLine(command.ErrOrStderr(), fmt.Sprintf(format, args...))
}
