package train

import "fmt"

// Metric names the score that chooses the epoch and leads the tables.
func Metric(hasRates bool) string {
	if hasRates {
		return "ATRR"
	}
	return "accuracy"
}

// SplitRule says how the dataset came by its splits, for a message about an empty one.
func (c *Corpus) SplitRule() string {
	if c.Dataset.SourceSplits {
		return fmt.Sprintf("%s keeps the splits of its source, and 'import --split' sets others", c.Dataset.Dir)
	}
	return fmt.Sprintf("every 10 episodes are split 8/1/1, and %s has %d", c.Dataset.Dir, c.Dataset.Episodes)
}
