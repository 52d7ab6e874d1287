package serve

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// openDataset decodes what Python cannot read from the Parquet files as it stands.
type openDataset struct {
	*labelled.Corpus
	decoders map[string]*decoder

	// readers keeps shards open, since a shuffled batch touches many and a footer is slow to parse.
	readers map[readerKey]*dataset.Reader[dataset.Sample]
}

type readerKey struct {
	shard   int
	columns string
}

type openDatasetRequest struct {
	Handle     int    `json:"handle"`
	Dir        string `json:"dir"`
	Labels     string `json:"labels"`
	LidarNoise string `json:"lidar_noise"`
}

type openDatasetReply struct {
	// Samples and Labels are the files of the two tables, whose rows match.
	Samples []string `json:"samples"`
	Labels  []string `json:"labels"`
	// Columns are those of the samples that hold data, and Arrays are what read decodes.
	Columns []string `json:"columns"`
	Arrays  []string `json:"arrays"`
	// Blanks says that both tables have the rows of other groups of receivers too, whose split is "other".
	Blanks bool `json:"blanks"`
	// PathsColumn is the one of the labels' band.
	PathsColumn string  `json:"paths_column"`
	IntervalS   float64 `json:"interval_s"`
	// Beams counts each station's, and the receivers' under the empty name.
	Beams map[string]int `json:"beams"`
	// Fingerprint changes with the samples and with the labels.
	Fingerprint string `json:"fingerprint"`
}

func (s *server) openDataset(_ context.Context, request *openDatasetRequest) (*openDatasetReply, error) {
	corpus, err := labelled.Open(request.Dir, request.Labels)
	if err != nil {
		return nil, err
	}
	o := &openDataset{Corpus: corpus, readers: map[readerKey]*dataset.Reader[dataset.Sample]{}}
	o.decoders, err = decodersOf(corpus, dataset.ReadingNoise{Seed: corpus.Dataset.Seed, Lidar: request.LidarNoise})
	if err != nil {
		return nil, err
	}
	reply := &openDatasetReply{
		Columns: corpus.Dataset.Columns(), IntervalS: corpus.Dataset.IntervalS, Fingerprint: corpus.Labels.Fingerprint,
		PathsColumn: dataset.PathsColumn(corpus.Labels.Band), Beams: map[string]int{"": len(corpus.Labels.Receiver.Weights)},
		Blanks: len(corpus.Dataset.Groups) > 0,
	}
	for name, codebook := range corpus.Labels.Stations {
		reply.Beams[name] = len(codebook.Weights)
	}
	for name := range o.decoders {
		reply.Arrays = append(reply.Arrays, name)
	}
	slices.Sort(reply.Arrays)
	for _, shard := range corpus.Shards {
		reply.Samples = append(reply.Samples, corpus.Dataset.SamplesPath(shard))
		reply.Labels = append(reply.Labels, filepath.Join(request.Dir, "labels", corpus.Labels.Name, shard.Name()))
	}
	s.open[request.Handle] = o
	return reply, nil
}

// Close releases the shards.
func (o *openDataset) Close() (err error) {
	for key, reader := range o.readers {
		err = errors.Join(err, reader.Close())
		delete(o.readers, key)
	}
	return err
}
