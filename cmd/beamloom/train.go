package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"beamloom/internal/learn"
	"beamloom/internal/learn/archive"
	"beamloom/internal/learn/neural"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/evaluate"
	"beamloom/workers/labelled"
	"beamloom/workers/train"
)

func init() { register(newTrainCommand) }

// addLabelsFlag gives a command the --labels flag.
func addLabelsFlag(command *cobra.Command) *string {
	return command.Flags().String("labels", dataset.DefaultLabels, "the label set")
}

// openCorpus says so if the label set covers only some of the receivers.
func openCorpus(command *cobra.Command, dir, labels string) (*labelled.Corpus, error) {
	corpus, err := labelled.Open(dir, labels)
	if err == nil && len(corpus.Dataset.Groups) > 0 {
		logf(command, "the label set %s covers only %s", corpus.Labels.Name, corpus.Dataset.GroupInWords(corpus.Labels.Group))
	}
	return corpus, err
}

func newTrainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "train DIR --model NAME",
		Short: "Fit a model to a dataset; run again, it resumes",
		Example: "  beamloom train demo --model vbala\n" +
			"  beamloom train demo --model vbala --name vbala-2 --set seed=2 --set epochs=20",
		Args: cobra.ExactArgs(1),
	}
	var options train.Options
	flags := command.Flags()
	flags.StringVar(&options.Model, "model", "", "one of "+strings.Join(learn.Names(), ", "))
	flags.StringVar(&options.Name, "name", "", "what to store it as (default: the model's name)")
	sets := flags.StringArray("set", nil, "change one of the model's options, as `KEY=VALUE`")
	labels, asJSON := addLabelsFlag(command), addJSONFlag(command)
	_ = command.MarkFlagRequired("model")
	command.RunE = func(command *cobra.Command, args []string) error {
		corpus, err := openCorpus(command, args[0], *labels)
		if err != nil {
			return err
		}
		options.Settings, err = train.Settings(corpus, options.Model, *sets)
		if err != nil {
			return err
		}
		options.Watcher = watch(command)
		if len(*sets) == 0 {
			options.Origin = archive.ByScenario
		}
		if options.Model == learn.DetectorName {
			return trainDetector(command, corpus, options, *asJSON)
		}
		stored, err := train.Fit(command.Context(), corpus, options)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, stored)
		}
		if len(stored.Bearings) > 0 {
			return printBearings(command, stored.Bearings)
		}
		if len(stored.Fits) == 0 {
			_, err := fmt.Fprintf(command.OutOrStdout(), "%s has no weights to fit. Its options are stored.\n", stored.Model)
			return err
		}
		var rows [][]string
		for _, fit := range stored.Fits {
			rows = append(rows, []string{
				fit.Title(), strconv.Itoa(len(fit.Site.Classes)), strconv.Itoa(fit.Parameters),
				fmt.Sprintf("%d of %d", fit.BestEpoch, len(fit.Curve)),
				fmt.Sprintf("%.3f", fit.Curve[fit.BestEpoch-1].ValidationATRR),
			})
		}
		chosenBy := "validation top-1 " + evaluate.Metric(corpus.HasRates())
		if method, _ := learn.NewMethod(options.Model, nil); !method.Describe().Task.PicksPairs() {
			chosenBy = "validation accuracy"
		}
		return printTable(command, []string{"station", "classes", "parameters", "best epoch", chosenBy}, rows)
	}
	return command
}

// watch shows the progress and the notices of training.
func watch(command *cobra.Command) train.Watcher {
	notice := func(text string) { logf(command, "%s", text) }
	neural.Announce = notice
	return train.Watcher{Begin: showJobs(command), Notice: notice}
}

func showJobs(command *cobra.Command) func(job, unit string) (schema.Progress, func()) {
	return func(job, unit string) (schema.Progress, func()) { return startProgress(command, job, unit) }
}

func printBearings(command *cobra.Command, fits []*learn.BearingFit) error {
	var rows [][]string
	for _, fit := range fits {
		rows = append(rows, []string{
			fit.Station, fmt.Sprintf("%.2f", fit.Regression.OffsetM), fmt.Sprintf("%.2f", schema.Degrees(fit.Regression.NoiseRad)),
		})
	}
	return printTable(command, []string{"station", "error of a pass (m)", "error within a pass (degrees)"}, rows)
}

// trainDetector prints the detector's scores on the validation split.
func trainDetector(command *cobra.Command, corpus *labelled.Corpus, options train.Options, asJSON bool) error {
	detector, err := train.FitDetector(command.Context(), corpus, options)
	if err != nil {
		return err
	}
	logf(command, "the detector learnt from %s", detector.Model.Source)
	scores, err := detector.Score(command.Context(), dataset.Validation, nil)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(command, map[string]any{"model": detector.Model, "validation": scores})
	}
	header, rows := evaluate.DetectorTable(scores)
	return printFurtherTable(command, header, rows, "Split: validation. "+evaluate.DetectorCaption)
}
