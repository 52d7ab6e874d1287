// Package python holds the Python package. These tests build the program and run pytest.
package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"beamloom/internal/testfiles"
)

func TestPackage(t *testing.T) {
	long, program := os.Getenv("BEAMLOOM_LONG_TESTS") != "", filepath.Join(t.TempDir(), "beamloom")
	testfiles.Python(t, "pytest", "numpy", "pyarrow")
	run(t, "go", "build", "-o", program, "../cmd/beamloom")
	t.Setenv("BEAMLOOM_PROGRAM", program)
	for _, suite := range []struct {
		name          string
		long          bool
		modules, args []string
	}{
		{"core", false, nil, []string{"tests", "--ignore=tests/test_torch.py", "--ignore=tests/test_examples.py",
			"--ignore=tests/test_sionna.py", "--ignore=tests/test_install.py"}},
		{"torch", true, []string{"torch", "matplotlib", "nbclient", "ipykernel"}, []string{"tests/test_torch.py", "tests/test_examples.py"}},
		{"sionna", true, []string{"sionna"}, []string{"tests/test_sionna.py"}},
		{"install", true, nil, []string{"tests/test_install.py"}},
	} {
		t.Run(suite.name, func(t *testing.T) {
			if suite.long && !long {
				t.Skip("needs BEAMLOOM_LONG_TESTS=1")
			}
			if python := os.Getenv("BEAMLOOM_TORCH_PYTHON"); suite.name == "torch" && python != "" {
				t.Setenv("BEAMLOOM_PYTHON", python)
			}
			python := testfiles.Python(t, append(suite.modules, "pytest")...)
			run(t, python, append([]string{"-m", "pytest", "-q", "--tb=short", "--basetemp", t.TempDir()}, suite.args...)...)
		})
	}
}

func run(t *testing.T, name string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
}
