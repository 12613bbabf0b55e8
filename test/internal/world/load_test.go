package world

import (
	"testing"
	"time"
)

func TestTheLongestGapEndsWhenTheAskingStops(t *testing.T) {
	const stopped = 10
	for _, test := range []struct {
		name    string
		answers []int64
		want    time.Duration
	}{
		{"an outage in the middle", []int64{0, 1, 8, 9}, 7 * time.Second},
		{"an outage that lasts to the end", []int64{0, 2}, 8 * time.Second},
		{"an outage that ends afterwards", []int64{0, 2, 15}, 8 * time.Second},
		{"one slow request at the end", []int64{0, 3, 6, 9, 15}, 3 * time.Second},
	} {
		var answers []time.Time
		for _, second := range test.answers {
			answers = append(answers, time.Unix(second, 0))
		}
		if got := longestGap(answers, time.Unix(stopped, 0)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
