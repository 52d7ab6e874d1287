package main

import (
	"github.com/spf13/cobra"

	"beamloom/schema"
	"beamloom/workers/evaluate"
	"beamloom/workers/labelled"
	"beamloom/workers/predict"
)

func init() { register(newPredictCommand) }

func newPredictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "predict DIR --model NAME",
		Short:   "Print each link's best few beam pairs as CSV",
		Example: "  beamloom predict demo --model vbala --split test > vbala.csv",
		Args:    cobra.ExactArgs(1),
	}
	flags := command.Flags()
	name := flags.String("model", "", "a trained model")
	split := flags.String("split", labelled.AllSplits, "train, validation, test or all")
	top := flags.Int("top", 10, "pairs for each link")
	labels, asJSON := addLabelsFlag(command), addJSONFlag(command)
	_ = command.MarkFlagRequired("model")
	command.RunE = func(command *cobra.Command, args []string) error {
		if *top < 1 {
			return schema.BadInput("--top is %d, but must be at least 1", *top)
		}
		if err := evaluate.CheckSplit(*split); err != nil {
			return err
		}
		corpus, err := openCorpus(command, args[0], *labels)
		if err != nil {
			return err
		}
		model, err := predict.Load(corpus, *name)
		if err != nil {
			return err
		}
		if err := model.NeedPairs(); err != nil {
			return err
		}
		if !*asJSON {
			return evaluate.WritePredictions(command.Context(), command.OutOrStdout(), corpus, model, *split, *top)
		}
		links := []evaluate.Prediction{}
		err = evaluate.Predict(command.Context(), corpus, model, *split, *top, func(p evaluate.Prediction) error {
			links = append(links, p)
			return nil
		})
		if err != nil {
			return err
		}
		return printJSON(command, map[string]any{"predictions": links})
	}
	return command
}
