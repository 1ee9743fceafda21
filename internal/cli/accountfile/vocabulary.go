package accountfile

import (
	"regexp"
	"slices"
)

// This file is what other systems call things. Every name is folded: in lower case, with only its letters and digits.

var (
	emailColumn = column{
		"email", "--email-column",
		[]string{"email", "emailaddress", "mail", "useremail"}, []string{"primaryemailaddress", "primaryemail"},
	}
	hashColumn = column{
		"password hash", "--hash-column",
		[]string{"passwordhash", "password", "encryptedpassword", "passworddigest", "hashedpassword"},
		[]string{"userpass", "userpassword", "pass", "passwd", "cryptedpassword"},
	}
)

const (
	stopped = `(banned|blocked|deleted|softdeleted|removed|discarded|trashed|archived|disabled|deactivated|inactive|` +
		`suspended|locked|lockedout|accesslocked|closed|terminated|frozen|expired|anonymi[sz]ed)`
	factor = `(twofactor(auth|authentication)?|twostep(verification)?|secondfactor|multifactor(auth)?|2fa|twofa|tfa|mfa|t?otp|` +
		`google2fa|googleauth(enticator)?|gauth|authenticator|authy)`
	happened = `(at|on|date|datetime|time|timestamp|atutc|flag|yn)?`
	// prefix includes the objects in which systems nest a person's states, as in app_metadata.blocked.
	prefix = `(is|has|user|account|login|security|flags|(raw)?appmetadata|(private|public)metadata)*`
)

// stateNames is searched in order. Any name may have a prefix.
var stateNames = []struct {
	name *regexp.Regexp
	as   *reading
}{
	// deleted_at (Laravel, Rails, Supabase), locked_at (Devise), blocked (Auth0), disabled (Firebase), banned (better-auth,
	// Clerk), block (Joomla), spam (WordPress), prohibit_login (Gitea)
	{named(stopped + happened + `|` + stopped + `byadmin|date` + stopped + `|(delete|del|ban|deletion|deactivation|suspension)(flag|date|time|at)|` +
		`ban|block|spam|prohibitlogin`), disabledIfSet},
	// is_active (Django), enabled (Keycloak, Cognito, Spring), account_non_locked (Spring), IsApproved (ASP.NET Membership)
	{named(`(active|enabled|approved)(flag|yn)?|no[nt](locked|expired)|canlogin`), disabledUnlessSet},
	// banned_until (Supabase), LockoutEnd (ASP.NET Identity), banExpires (better-auth), suspended_till (Discourse)
	{named(`(` + stopped + `|ban|block|lock|lockout|suspend|suspension)(until|till|ends?|expires|expiry|expiration)(at|date|time)?(utc)?`), disabledUntil},
	// state (Ory, GitLab), UserStatus (Cognito), status (Okta), activation_state (Sorcery)
	{named(`(aasm|workflow|activation|(email)?(verification|confirmation))?(status|state)`), statusWord},

	// email_verified (Auth0, Cognito, Firebase, Keycloak, better-auth), email_verified_at (Laravel), confirmed_at (Devise),
	// email_confirmed_at (Supabase), EmailConfirmed (ASP.NET Identity)
	{named(`(e?mail(address)?(is)?)?(verified|confirmed|validated|activated)` + happened + `|(verified|confirmed)email`), unconfirmedUnlessSet},
	{named(`(email)?(unverified|unconfirmed)`), unconfirmedIfSet},
	// Clerk
	{named(`unverifiedemailaddresses`), unconfirmedIfListed},

	// TwoFactorEnabled (ASP.NET Identity, better-auth, Clerk), otp_required_for_login (Devise), cognito:mfa_enabled
	{named(`(cognito)?` + factor + `(enabled|active|requiredforlogin)|(uses?|enabled?)` + factor), factorSwitch},
	// Someone may have a factor that is not required of them, so these are no switch.
	{named(factor + `(required|enforced)|requires?` + factor), factorIfSet},
	// two_factor_secret (Laravel), otp_secret (Devise), totp_secret (Clerk)
	{named(`(encrypted)?` + factor + `(secret|secretkey|key|seed)(encrypted|ciphertext)?`), factorSecret},
	// totp (Keycloak), mfaInfo (Firebase), multifactor and mfa_factors (Auth0), MFAOptions (Cognito), factors (Supabase),
	// two_factor_confirmed_at (Laravel), and the credentials of Keycloak and Ory
	{named(`(sms|email|phone|preferred)?` + factor + `(info|factors|options|methods?|type|devices?|status|setting|settinglist|` +
		`(enabled|confirmed|verified|enrolled|activated)(at)?)?|(enrolled)?factors|` +
		`credentials(t?otp|hotp|webauthn|lookupsecret|recoveryauthncodes)`), factorIfFilled},

	// password_reset_required (Latch), requireReset (Joomla), credentials_non_expired (Spring)
	{named(`(password)?(reset|change)required|(must|force|requires?|needs?)(password(reset|change)|(reset|change)password|reset)|` +
		`(password|credentials)expired`), resetIfSet},
	{named(`credentialsnonexpired`), resetUnlessSet},
	{named(`requiredactions`), requiredActions},
	// has_password (Latch), password_enabled (Clerk)
	{regexp.MustCompile(`^(haspassword|passwordenabled)$`), passwordIfSet},
	{named(`passwordnormalization`), normalisation},
}

func named(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^` + prefix + `(` + pattern + `)$`)
}

// banEnds pairs a column that stays set after its ban has run out with the one that says when it does.
var banEnds = map[string]string{"banned": "banexpires", "suspendedat": "suspendedtill"}

// factorCredentials are the kinds of credential that are second factors in Keycloak or Ory.
var factorCredentials = []string{"otp", "totp", "hotp", "webauthn", "lookup_secret", "recovery-authn-codes"}

var statusWords = func() map[string]State {
	states := map[string]State{}
	for state, words := range map[State][]string{
		noState: {"active", "activated", "enabled", "confirmed", "verified", "approved", "normal", "ok", "true", "externalprovider"},
		Disabled: {
			"inactive", "disabled", "deactivated", "deprovisioned", "banned", "blocked", "ldapblocked", "suspended", "locked",
			"lockedout", "deleted", "removed", "archived", "closed", "cancelled", "canceled", "terminated", "expired", "frozen",
			"rejected", "spam", "false", "pendingapproval", "blockedpendingapproval", "pendingdeletion",
		},
		Unconfirmed: {"unconfirmed", "unverified", "pending", "pendingverification", "pendingconfirmation", "invited", "staged", "provisioned"},
		MustReset:   {"resetrequired", "forcechangepassword", "passwordexpired", "recovery", "compromised"},
	} {
		for _, word := range words {
			states[word] = state
		}
	}
	return states
}()

// recognise returns how to read the column of that name, given the names beside it, or nil if it holds no state.
func recognise(name string, beside []string) *reading {
	isBeside := func(others ...string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return slices.Contains(beside, other) })
	}
	switch {
	case name == "userstatus" && isBeside("userpass"): // WordPress: 0 is normal.
		return disabledIfSet
	case name == "status" && isBeside("mail") && isBeside("pass"): // Drupal: 0 is blocked.
		return disabledUnlessSet
	case name == "state" && isBeside("city", "zip", "zipcode", "postcode", "postalcode"):
		return region
	}
	for _, known := range stateNames {
		if known.name.MatchString(name) {
			return known.as
		}
	}
	return nil
}
