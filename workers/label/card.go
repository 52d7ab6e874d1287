package label

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"
	"text/template"

	"beamloom/internal/papers"
	"beamloom/schema/dataset"
	"beamloom/workers/card"
)

//go:embed card.md.tmpl
var cardText string

var cardTemplate = template.Must(template.New("card").Funcs(template.FuncMap{
	"plain":   card.Plain,
	"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	"db":      func(ratio float64) string { return fmt.Sprintf("%.2f dB", 10*math.Log10(ratio)) },
	"mega":    func(value float64) float64 { return value / 1e6 },
}).Parse(cardText))

type cardSet struct {
	*dataset.LabelSet
	Summary    Summary
	Comparison []Figure
	Paper      *papers.Paper
}

// writeCard writes README.md, whose header tells Hugging Face datasets where the tables are.
func writeCard(data *dataset.Dataset) error {
	about, err := card.Of(&data.Manifest)
	if err != nil {
		return err
	}
	page := struct {
		*dataset.Dataset
		Card *card.Card
		Sets []cardSet
		// Example names the set that the example reads.
		Example string
	}{Dataset: data, Card: about}
	for _, name := range slices.Sorted(maps.Keys(data.LabelSets)) {
		set, err := data.OpenLabelSet(name)
		if err != nil {
			return err
		}
		if len(data.Groups) > 0 && set.Links() == 0 {
			continue
		}
		view, err := data.For(&set.Recipe)
		if err != nil {
			return err
		}
		entry := cardSet{LabelSet: set, Paper: papers.FollowedBy(&view.Manifest, &set.Recipe)}
		entry.Summary, err = Figures(set)
		if err != nil {
			return err
		}
		entry.Comparison = entry.Summary.Comparison(entry.Paper)
		page.Sets = append(page.Sets, entry)
		if page.Example == "" || name == dataset.DefaultLabels {
			page.Example = name
		}
	}
	var text bytes.Buffer
	if err := cardTemplate.Execute(&text, page); err != nil {
		return err
	}
	return data.WriteFile("README.md", text.Bytes())
}
