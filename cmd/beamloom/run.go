package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"beamloom/orchestrator"
	"beamloom/orchestrator/pipeline"
	"beamloom/workers/evaluate"
	"beamloom/workers/report"
)

func init() { register(newRunCommand) }

func newRunCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run SCENARIO --out DIR",
		Short: "Generate a dataset, train the scenario's models, score them and write a report",
		Long: "Generate a dataset, train the scenario's models, score them and write DIR/report.html. SCENARIO is a\n" +
			"file or a preset. Run again, it does only what is left, and keeps any model that was tuned with train.",
		Example: "  beamloom run tiny --out demo\n  beamloom run vision-v2x --episodes 60 --models all --out data",
		Args:    cobra.ExactArgs(1),
	}
	flags, models, asJSON := addGenerateFlags(command), addModelsFlag(command), addJSONFlag(command)
	flags.addPart()
	command.RunE = func(command *cobra.Command, args []string) error {
		scenario, options, err := flags.prepare(args[0])
		if err != nil {
			return err
		}
		outcome, err := pipeline.Run(command.Context(), scenario, pipeline.Options{
			Generate: options, Models: *models, Sets: flags.allSets(), Watcher: watch(command),
			Generated: func(result *orchestrator.Result) { logf(command, "%s", describeGenerated(result)) },
		})
		if err != nil {
			return err
		}
		if len(outcome.Reports) == 0 {
			return printGenerated(command, outcome.Generated, *asJSON)
		}
		if *asJSON {
			err = printJSON(command, scoresOfGroups(outcome.Reports))
		}
		for _, made := range outcome.Reports {
			if !*asJSON && made.Scores != nil {
				err = cmp.Or(err, printRunScores(command, made))
			}
			logf(command, "report: %s", made.Page)
		}
		return err
	}
	return command
}

// scoresOfGroups is what evaluate prints. With groups of receivers, it has that for each label set, by its name.
func scoresOfGroups(reports []*pipeline.Report) any {
	sets := map[string]*evaluate.Result{}
	for _, made := range reports {
		sets[made.Corpus.Labels.Name] = cmp.Or(made.Scores, &evaluate.Result{Scores: []evaluate.Score{}})
	}
	if first := reports[0].Corpus; len(first.Dataset.Groups) == 0 {
		return sets[first.Labels.Name]
	}
	return map[string]any{"label_sets": sets}
}

func printRunScores(command *cobra.Command, made *pipeline.Report) error {
	if whose := made.Corpus.Dataset.GroupInWords(made.Corpus.Labels.Group); whose != "" {
		if _, err := fmt.Fprintf(command.OutOrStdout(), "\nThe scores of %s:\n", whose); err != nil {
			return err
		}
	}
	if err := printScores(command, made.Scores, evaluate.TableTops); err != nil {
		return err
	}
	header, rows, caption := report.VisionPaperTable(made.Corpus, made.Scores)
	if err := printFurtherTable(command, header, rows, caption); err != nil {
		return err
	}
	return printTasks(command, made.Scores.Ahead...)
}

func addModelsFlag(command *cobra.Command) *[]string {
	return command.Flags().StringSlice("models", nil, "train these `NAMES`, or all, instead of the scenario's models")
}
