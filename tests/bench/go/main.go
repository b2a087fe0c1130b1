// This command compares two Deployments over and over, by the binding or by its peer, and prints
// the verdict and the time of one comparison.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	specdrift "github.com/specdrift/specdrift/adapters/go"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/json"
)

const span = 300 * time.Millisecond

// A comparison tells whether the live object needs updating.
type comparison func() bool

// Each method does its untimed preparation, and gives what is to be timed.
var methods = map[string]func(desired, live []byte) comparison{
	"binding": func(desired, live []byte) comparison {
		return func() bool { return must(specdrift.Compare(desired, live, nil)).NeedsUpdating }
	},
	"deep-equal": func(desired, live []byte) comparison {
		typedDesired, typedLive := decode(desired), decode(live)
		return func() bool { return differ(typedDesired, typedLive) }
	},
	"decode-and-deep-equal": func(desired, live []byte) comparison {
		return func() bool { return differ(decode(desired), decode(live)) }
	},
}

// differ looks at what an operator would: the rest of the metadata and the status never match.
func differ(desired, live *appsv1.Deployment) bool {
	return !equality.Semantic.DeepEqual(desired.Labels, live.Labels) ||
		!equality.Semantic.DeepEqual(&desired.Spec, &live.Spec)
}

func decode(text []byte) *appsv1.Deployment {
	deployment := new(appsv1.Deployment)
	return must(deployment, json.Unmarshal(text, deployment))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func secondsOfOne(compare comparison) float64 {
	started, count := time.Now(), 0
	for ; time.Since(started) < span; count++ {
		compare()
	}
	return time.Since(started).Seconds() / float64(count)
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 || methods[os.Args[1]] == nil {
		log.Fatal("usage: go-pair binding|deep-equal|decode-and-deep-equal DESIRED LIVE")
	}
	compare := methods[os.Args[1]](must(os.ReadFile(os.Args[2])), must(os.ReadFile(os.Args[3])))
	verdict := compare()
	fmt.Printf("{\"needsUpdating\": %t, \"seconds\": %g}\n", verdict, secondsOfOne(compare))
}
