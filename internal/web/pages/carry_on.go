package pages

import (
	"net/url"
	"strings"
)

// carryOnParameter, in a return address, names the change that waits for the second step.
const carryOnParameter = "carry-on"

// leaveSecondStep is the way out of a second step: Cancel in the middle of a change, or else back to the password.
func leaveSecondStep(returnTo string) anchor {
	address, err := url.Parse(returnTo)
	if err == nil && strings.HasPrefix(returnTo, accountPath+"/") && address.Query().Has(carryOnParameter) {
		return anchor{"Cancel", accountPath}
	}
	return anchor{"Start again", withReturn(signInPath, returnTo)}
}
