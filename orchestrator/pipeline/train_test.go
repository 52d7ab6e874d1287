package pipeline

import (
	"fmt"
	"testing"

	"beamloom/internal/learn/neural"
	"beamloom/internal/must"
	"beamloom/scenarios"
)

func TestSmallModelsShareARoundAfterTheDetector(t *testing.T) {
	if !neural.OnCPU() {
		t.Skip("a GPU takes one model at a time")
	}
	names := []string{"position", "detector", "boxvote", "lidar-cnn", "twin", "vbala", "vbalu"}
	got := fmt.Sprint(rounds(must.Get(scenarios.Load("tiny", nil, nil)), names))
	if want := "[[position] [detector] [boxvote vbala] [lidar-cnn] [twin] [vbalu]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
