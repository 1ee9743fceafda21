package httpbench

import (
	"math"
	"math/rand/v2"
	"testing"
)

// leakThreshold is the customary bound on Welch's t: two samples of one distribution pass it about once in 100,000.
const leakThreshold = 4.5

// welch is the distance between two samples' means, in standard errors.
func welch(a, b []float64) float64 {
	meanA, varianceA := meanAndVariance(a)
	meanB, varianceB := meanAndVariance(b)
	return math.Abs(meanA-meanB) / math.Sqrt(varianceA/float64(len(a))+varianceB/float64(len(b)))
}

func meanAndVariance(sample []float64) (mean, variance float64) {
	n := float64(len(sample))
	for _, value := range sample {
		mean += value / n
	}
	for _, value := range sample {
		variance += (value - mean) * (value - mean) / (n - 1)
	}
	return mean, variance
}

func medianGap(a, b []float64) float64 { return math.Abs(median(a) - median(b)) }

// farthestPair returns the greatest distance between any two samples, and which two they are.
func farthestPair(samples [][]float64, distance func(a, b []float64) float64) (greatest float64, first, second int) {
	for i := range samples {
		for j := i + 1; j < len(samples); j++ {
			if d := distance(samples[i], samples[j]); d >= greatest {
				greatest, first, second = d, i, j
			}
		}
	}
	return greatest, first, second
}

func TestWelchDoesNotPoolUnequalVariances(t *testing.T) {
	// The means are 2 and 10, and the variances 1 and 40.
	a, b := []float64{1, 2, 3}, []float64{2, 6, 10, 14, 18}
	want := 8 / math.Sqrt(1.0/3+40.0/5)
	for _, got := range []float64{welch(a, b), welch(b, a)} {
		if !(math.Abs(got-want) < 1e-9) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestHalfAMillisecondIsFoundInNoiseAndNoiseIsNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	samples := make([][]float64, 6)
	for i := range samples {
		for range 1000 {
			samples[i] = append(samples[i], 150+random.NormFloat64())
		}
	}
	if got, _, _ := farthestPair(samples, welch); got >= leakThreshold {
		t.Errorf("samples of one distribution have t = %v", got)
	}
	for i := range 1000 {
		samples[2][i] -= 0.25
		samples[5][i] += 0.25
	}
	if got, first, second := farthestPair(samples, welch); got < leakThreshold || first != 2 || second != 5 {
		t.Errorf("got t = %v between samples %d and %d, want a leak between 2 and 5", got, first, second)
	}
	if got, first, second := farthestPair(samples, medianGap); math.Abs(got-0.5) > 0.15 || first != 2 || second != 5 {
		t.Errorf("got a gap of %v between samples %d and %d, want about 0.5 between 2 and 5", got, first, second)
	}
}
