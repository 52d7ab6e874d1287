package parallel

import (
	"errors"
	"testing"
)

func TestInOrderStopsAtTheFirstFault(t *testing.T) {
	fault := errors.New("fault")
	for _, where := range []string{"nowhere", "jobs", "work", "consume"} {
		failsIn := func(stage string, job int) error {
			if stage == where && job == 500 {
				return fault
			}
			return nil
		}
		next := 0
		err := InOrder(t.Context(), func(yield func(int, error) bool) {
			for job := 0; job < 1000 && yield(job, failsIn("jobs", job)); job++ {
			}
		}, 4, 3, func() func(int) (int, error) {
			return func(job int) (int, error) { return -job, failsIn("work", job) }
		}, func(job, result int) error {
			if job != next || result != -job {
				t.Errorf("got job %d with %d, want %d", job, result, next)
			}
			next++
			return failsIn("consume", job)
		})
		if where == "nowhere" && (err != nil || next != 1000) || where != "nowhere" && (!errors.Is(err, fault) || next > 501) {
			t.Errorf("a fault in %s gives %v after %d", where, err, next)
		}
	}
}
