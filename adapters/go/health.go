package specdrift

import "time"

// A HealthReport is kstatus's verdict.
type HealthReport struct {
	// Status is "Current", "InProgress", "Failed", "Terminating" or "Unknown".
	Status  string `json:"status"`
	Message string `json:"message"`
}

// Health gives the verdict on the worst of the objects at the time now. Its message names that
// object, which suits a Ready condition.
func Health(now time.Time, objects ...any) (*HealthReport, error) {
	return send[HealthReport](nil,
		newRequest("health").objects("object", objects).value("now", now.Unix()))
}
