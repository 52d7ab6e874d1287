package main

import (
	"strings"
	"testing"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, newCommand := range commands {
		if command := newCommand(); !strings.Contains(command.Example, "beamloom "+command.Name()+" ") {
			t.Errorf("%s has no example", command.Name())
		}
	}
}
