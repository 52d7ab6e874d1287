//go:build !cuda

package neural

import (
	"errors"

	"github.com/gomlx/compute"
)

// openCUDA is left out of the default build. Loading NVIDIA's driver takes the system's C library, so a binary that
// can do it is no longer static.
func openCUDA() (compute.Backend, error) {
	return nil, errors.New("this build has no CUDA; one from 'make build TAGS=cuda' uses an NVIDIA GPU")
}
