package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"beamloom/scenarios"
	"beamloom/workers/evaluate"
	"beamloom/workers/labelled"
)

func init() { register(newEvaluateCommand) }

func newEvaluateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "evaluate DIR",
		Short: "Score every trained model beside the baselines",
		Example: "  beamloom evaluate demo\n" +
			"  beamloom evaluate demo --predictions mine.csv --json\n" +
			"  beamloom evaluate data --horizon 500ms --predictions mine.csv\n" +
			"  beamloom evaluate s008 --on s009\n" +
			"  beamloom evaluate demo --top 5 --position-error 0.1,0.5",
		Args: cobra.ExactArgs(1),
	}
	var options evaluate.Options
	flags := command.Flags()
	flags.StringSliceVar(&options.Models, "model", nil, "score only these trained models, beside the baselines")
	predictions := addPredictionsFlag(command)
	flags.StringVar(&options.Split, "split", "", "train, validation, test or all (default test, and all with --on)")
	on := flags.String("on", "", "score the links of this other dataset `DIR`, which must have the same beams")
	flags.IntSliceVar(&options.Tops, "top", nil, "numbers of candidate pairs (default 1,5,10, and 1 to 10 with --json)")
	flags.Float64SliceVar(&options.PositionErrorsM, "position-error", nil, "score again with these deviations, in metres")
	flags.BoolVar(&options.KeepRepeats, "keep-repeats", false, "also score episodes that repeat the traffic of the training")
	options.Costs = evaluate.DefaultCosts()
	addHorizonFlags(command, &options)
	addQuantityFlag(command, "sweep-time", "s", "the `TIME` to try one pair, for the net rate (default 78us)",
		func(s float64) { options.SweepTimeS = s })
	addQuantityFlag(command, "hysteresis", "dB", "the `MARGIN` of the rule of handover (default 3dB)",
		func(dB float64) { options.HysteresisDB = dB })
	addQuantityFlag(command, "time-to-trigger", "s", "the `TIME` for which that margin must hold (default 160ms)",
		func(s float64) { options.TimeToTriggerS = s })
	labels, asJSON := addLabelsFlag(command), addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		corpus, err := openCorpus(command, args[0], *labels)
		if err != nil {
			return err
		}
		if *on != "" {
			options.On, err = labelled.Open(*on, *labels)
			if err != nil {
				return err
			}
		}
		if len(options.Tops) == 0 && !*asJSON {
			options.Tops = evaluate.TableTops
		}
		options.Predictions, options.Watcher = *predictions, watch(command)
		result, err := evaluate.Run(command.Context(), corpus, options)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, result)
		}
		if err := printScores(command, result, options.Tops); err != nil {
			return err
		}
		header, rows := result.Table(result.PositionError, options.Tops)
		if err := printFurtherTable(command, header, rows, ""); err != nil {
			return err
		}
		return printTasks(command, result.Ahead...)
	}
	return command
}

func addPredictionsFlag(command *cobra.Command) *[]string {
	return command.Flags().StringArray("predictions", nil, "also score this CSV `FILE`, laid out as predict's")
}

func addHorizonFlags(command *cobra.Command, options *evaluate.Options) {
	addQuantityFlag(command, "horizon", "s", "score only predictions made this `TIME` ahead, as in 500ms (default every model's own)",
		func(s float64) { options.HorizonS = &s })
	command.Flags().IntVar(&options.History, "history", 0, "score only links whose prediction had so many `SNAPSHOTS` to look at")
}

func addQuantityFlag(command *cobra.Command, name, unit, usage string, set func(float64)) {
	command.Flags().Func(name, usage, func(text string) error {
		value, err := scenarios.ParseQuantity(text, unit)
		if err != nil {
			return fmt.Errorf("it %w", err)
		}
		set(value)
		return nil
	})
}

// printTasks prints the tables of the tasks at each result's horizon.
func printTasks(command *cobra.Command, results ...*evaluate.Result) error {
	for _, at := range results {
		for _, table := range at.TaskTables() {
			if err := printFurtherTable(command, table.Header, table.Rows, table.Caption); err != nil {
				return err
			}
		}
	}
	return nil
}

func printScores(command *cobra.Command, result *evaluate.Result, tops []int) error {
	header, rows := result.Table(result.Scores, tops)
	if err := printTable(command, header, rows); err != nil {
		return err
	}
	fmt.Fprintf(command.OutOrStdout(), "\n%s\n", result.Caption())
	if len(result.Published) > 0 {
		fmt.Fprintln(command.OutOrStdout())
		header, rows := result.ChallengeTable()
		if err := printTable(command, header, rows); err != nil {
			return err
		}
		fmt.Fprintln(command.OutOrStdout())
	}
	for _, note := range result.Notes {
		fmt.Fprintln(command.OutOrStdout(), note)
	}
	if err := printTasks(command, result); err != nil {
		return err
	}
	header, rows = evaluate.DetectorTable(result.Detector)
	if err := printFurtherTable(command, header, rows, evaluate.DetectorCaption); err != nil {
		return err
	}
	header, rows = result.CoherenceTable()
	if err := printFurtherTable(command, header, rows, ""); err != nil {
		return err
	}
	if paper := result.LidarPaper; paper != nil {
		return printFurtherTable(command, paper.Header, slices.Concat(paper.Rows, paper.Published), paper.Caption)
	}
	header, rows = result.SightTable()
	return printFurtherTable(command, header, rows, "")
}

// printFurtherTable sets a table off from what went before. Without rows it prints nothing.
func printFurtherTable(command *cobra.Command, header []string, rows [][]string, caption string) error {
	if len(rows) == 0 {
		return nil
	}
	fmt.Fprintln(command.OutOrStdout())
	if err := printTable(command, header, rows); err != nil || caption == "" {
		return err
	}
	_, err := fmt.Fprintf(command.OutOrStdout(), "\n%s\n", caption)
	return err
}
