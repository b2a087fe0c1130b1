package specdrift

import "encoding/json"

// Options adjust a comparison. A nil *Options means the defaults.
type Options struct {
	// Strict makes every extra entry a finding with a patch, whoever wrote it.
	Strict bool `json:"strict,omitempty"`
	// Manager is the operator's name in managedFields, beside any that a spec gives. With
	// neither, the operator is whoever set the owner reference or the selector.
	Manager string `json:"manager,omitempty"`
	// Managers lists further names in managedFields that count as the operator.
	Managers []string `json:"managers,omitempty"`
	// Rules is a rules file as JSON: waivers and image rewrites.
	Rules json.RawMessage `json:"rules,omitempty"`
	// CRDs holds CustomResourceDefinitions, which give custom kinds their list keys and defaults.
	CRDs []any `json:"-"`
	// KeepOverrides keeps patches off the hand edits of fields that you, or the resource, do not set.
	KeepOverrides bool `json:"keepOverrides,omitempty"`
	// AllowDataLoss keeps the plan from withholding a step that could lose data.
	AllowDataLoss bool `json:"allowDataLoss,omitempty"`
	// AllowDataLossFor does so for these objects alone.
	AllowDataLossFor []ObjectName `json:"allowDataLossFor,omitempty"`
	// CreateOnly lists the places that are written only at creation. A live value there is never
	// drift, and a key that the live object lacks is still added.
	CreateOnly []Place `json:"createOnly,omitempty"`
	// Admitted lists the places where a dry run has shown that the server keeps the live value. A
	// difference there is a note.
	Admitted []Place `json:"admitted,omitempty"`
	// HideValues leaves every value out of [Report.Masked] and [Report.String], not only secrets.
	HideValues bool `json:"hideValues,omitempty"`
	// Secrets lists texts that those two hide wherever they appear, beside the secrets that the
	// detector recognises by itself.
	Secrets []string `json:"secrets,omitempty"`

	// Params holds values for a spec's params.
	Params map[string]any `json:"params,omitempty"`
	// Complete tells [Spec.Check] that it has all the objects there are, so that one not among
	// them is missing and not just unchecked.
	Complete bool `json:"complete,omitempty"`
	// UnreadableKinds lists the kinds that Complete does not cover.
	UnreadableKinds []string `json:"unreadableKinds,omitempty"`
}

// An ObjectName picks one object of a comparison.
type ObjectName struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// A Place is a path, written as in a [Finding], in an object of a comparison.
type Place struct {
	Kind string `json:"kind"`
	// Name may be empty in [Options.CreateOnly], and then stands for every object of the kind.
	Name string `json:"name,omitempty"`
	Path string `json:"path"`
}
