package specdrift

// IsPersonsTool tells whether a name in managedFields is that of a tool with which people edit
// objects, such as kubectl or a web console.
func IsPersonsTool(manager string) (bool, error) {
	answer, err := send[bool](nil, newRequest("isPersonsTool").value("manager", manager))
	return err == nil && *answer, err
}
