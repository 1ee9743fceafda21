package pages

import "slices"

const recoveryCodesPath = "/account/recovery-codes"

// afterSecondStep is where a second step that has just succeeded leads: to c.Return, by way of new recovery codes if
// it spent the last one. The person is signed in whatever happens here, so a failure only skips that offer.
func (s *site) afterSecondStep(c *call) string {
	session, err := s.auth.Session(c.Context(), c.Visit)
	if err != nil || !slices.Contains(session.Methods, "recovery") {
		return c.Return
	}
	security, err := s.auth.Security(c.Context(), session)
	if err != nil || security.RecoveryCodesLeft > 0 {
		return c.Return
	}
	return withReturn(recoveryCodesPath, c.Return)
}
