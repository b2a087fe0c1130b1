package specdrift_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

func shelfCRD(subresources string) []byte {
	return fmt.Appendf(nil, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
	  "metadata": {"name": "shelves.example.com"},
	  "spec": {"group": "example.com", "names": {"kind": "Shelf", "plural": "shelves"}, "scope": "Namespaced",
	    "versions": [{"name": "v1", "served": true, "storage": true, "subresources": %s,
	      "schema": {"openAPIV3Schema": {"type": "object", "properties": {
	        "status": {"type": "object", "properties": {"phase": {"type": "string"}}}}}}}]}}`, subresources)
}

func TestDiagnosisNamesTheCall(t *testing.T) {
	old, current := shelfCRD(`{}`), shelfCRD(`{"status": {}}`)
	expect(t, must(specdrift.DiagnoseCRD(current, nil)).StatusWrite("v1"), specdrift.WriteUpdateStatus)
	diagnosis := must(specdrift.DiagnoseCRD(old, current))
	expect(t, diagnosis.StatusWrite("v1"), specdrift.WriteUpdate)
	expect(t, diagnosis.StatusWrite("v2"), specdrift.WriteNone)
	problem := diagnosis.Versions[0].Problems[0]
	expect(t, problem.Code+" "+problem.Severity, "no-status-subresource error")
}

func TestPredictionForATypedResource(t *testing.T) {
	resource := newShelf(nil)
	resource.Status = map[string]any{"phase": "Up", "url": "lost"}
	prediction := must(specdrift.PredictStatus(shelfCRD(`{}`), resource))
	expect(t, prediction.UpdateStatus.Code, 404)
	expect(t, string(prediction.Update.StoredStatus), `{"phase":"Up"}`)
	expect(t, prediction.Update.Pruned, []string{"status.url"})
}

func TestHealthIsThatOfTheWorst(t *testing.T) {
	claim := []byte(`{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}}`)
	expect(t, must(specdrift.Health(time.Now(), configMap(`{}`))).Status, "Current")
	health := must(specdrift.Health(time.Now(), configMap(`{}`), claim))
	expect(t, health.Status, "InProgress")
	expect(t, strings.HasPrefix(health.Message, "PersistentVolumeClaim/data: "), true)
}
