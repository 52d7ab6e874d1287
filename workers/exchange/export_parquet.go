package exchange

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"text/template"

	"beamloom/internal/formats/numpy"
	"beamloom/schema/dataset"
	"beamloom/workers/card"
	"beamloom/workers/labelled"
)

// countSplits returns each split's number of links.
func (e *export) countSplits() (map[string]int, error) {
	counts := map[string]int{}
	return counts, e.eachShardsLabels(func(labels []dataset.Label) {
		for i := range labels {
			counts[labels[i].Split]++
		}
	})
}

func (e *export) parquet(dir string) error {
	extras, err := e.extras()
	if err != nil {
		return err
	}
	counts, err := e.countSplits()
	if err != nil {
		return err
	}
	if band := e.recipe().Band; band != "" {
		e.note("The labels are made from the column %s; paths is the main carrier's.", dataset.PathsColumn(band))
	}
	manifest := e.Dataset.Manifest
	for _, x := range extras {
		manifest.Arrays = append(slices.Clip(manifest.Arrays), x.Array)
	}
	writers, files := map[string]*dataset.JoinedWriter{}, map[string]*os.File{}
	for split := range counts {
		files[split], err = os.Create(filepath.Join(dir, split+".parquet"))
		if err != nil {
			return err
		}
		defer files[split].Close()
		writers[split] = dataset.NewJoinedWriter(files[split], &manifest)
	}
	err = e.eachRow(e.Dataset.Columns(), extras, func(link labelled.Link, values [][]byte) error {
		if link.Arrays == nil && len(extras) > 0 {
			link.Arrays = map[string][]byte{}
		}
		for i, x := range extras {
			link.Arrays[x.Name] = values[i]
		}
		return writers[link.Label.Split].Write(link.Sample, link.Label)
	})
	for split, writer := range writers {
		if err == nil {
			err = cmp.Or(writer.Close(), files[split].Close())
		}
	}
	return cmp.Or(err, e.describeTables(dir, manifest.Arrays), e.writeCard(dir, counts, manifest.Arrays))
}

// describeTables writes what a reader of the tables needs besides them: calibration, codebooks and the arrays' shapes.
func (e *export) describeTables(dir string, arrays []dataset.Array) error {
	stored, err := os.ReadFile(filepath.Join(e.Dataset.Dir, "manifest.json"))
	if err != nil {
		return err
	}
	var about map[string]any
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.UseNumber()
	if err := decoder.Decode(&about); err != nil {
		return err
	}
	for _, key := range []string{"checksum", "files", "inputs", "shards", "label_sets"} { // which are of the dataset's folder
		delete(about, key)
	}
	about["arrays"], about["labels"] = arrays, e.Corpus.Labels
	text, err := json.Marshal(about)
	return cmp.Or(err, writeFile(dir, "beamloom.json", append(text, '\n')))
}

//go:embed export_parquet.md.tmpl
var tablesCardText string

var tablesCard = template.Must(template.New("card").Funcs(template.FuncMap{
	"shape": func(shape []int) string { return numpy.ShapeText(shape...) },
}).Parse(tablesCardText))

// writeCard writes a README.md whose header tells the Hugging Face Hub the splits.
func (e *export) writeCard(dir string, counts map[string]int, arrays []dataset.Array) error {
	about, err := card.Of(&e.Dataset.Manifest)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	err = tablesCard.Execute(&text, map[string]any{
		"Card": about, "Counts": counts, "Arrays": arrays, "ReceiverBeams": len(e.recipe().Receiver.Weights),
		"Splits": slices.DeleteFunc(slices.Clone(splitNames), func(split string) bool { return counts[split] == 0 }),
	})
	return cmp.Or(err, writeFile(dir, "README.md", text.Bytes()))
}
