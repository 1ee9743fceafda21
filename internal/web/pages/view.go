package pages

import (
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/credential/otp"
)

// view is all that a template is given.
type view struct {
	template string

	Brand                 Brand
	Service, Title, Intro string
	Notice, Problem       string
	// Email is the account that the page is about, for people and for password managers.
	Email string
	// Return is where a sign-in that starts from this page ends.
	Return string
	// AfterSignOut is the app that Sign out leads to, if the person was on their way to one.
	AfterSignOut string

	// Action is where the form goes, if not to this page.
	Action string
	// FormID and AccountID are set as the page is drawn, and go in every form. AccountID is empty if the page has no session.
	FormID, AccountID string

	Hidden map[string]string
	Fields []field
	Button string
	Danger bool
	Links  []anchor
	// WayIn is offered beside a refused sign-in, to someone who is sure of their password.
	WayIn anchor

	// Passkey is whether to offer a passkey.
	Passkey       bool
	SecondStep    *secondStep
	Account       *account
	Enrolment     *otp.Enrolment
	RecoveryCodes []string
	Undoing       *undoing
	// KeptPasskeys will still sign in after this form has replaced the password.
	KeptPasskeys []db.Passkey
}

type anchor struct{ Text, URL string }

type field struct {
	ID, Name, Label, Hint         string
	Type, Autocomplete, InputMode string
	Optional, Focus               bool
	// Value is sent back to the browser, so it must never be a password.
	Value, Problem string
}

func message(title string, links ...anchor) view {
	return view{template: "form", Title: title, Links: links}
}

// explain puts a refusal beside its field, or above the form if it has none.
func (v *view) explain(refusal *auth.Refusal) {
	at := slices.IndexFunc(v.Fields, func(f field) bool { return f.Name == refusal.Field })
	if at < 0 {
		v.Problem = inWords(refusal)
		return
	}
	v.Fields[at].Problem, v.Fields[at].Focus = inWords(refusal), true
}

// typedEmail returns an email field that keeps what was typed.
func (c *call) typedEmail(autocomplete string) field {
	return emailField(autocomplete, strings.ToValidUTF8(c.input.Get("email"), "\uFFFD"))
}

// emailField is a text input, because type=email refuses some addresses and rewrites others.
func emailField(autocomplete, value string) field {
	return field{ID: "email", Name: "email", Label: "Email", Type: "text", InputMode: "email", Autocomplete: autocomplete, Value: value}
}

func currentPassword(name, label string) field {
	return field{ID: name, Name: name, Label: label, Type: "password", Autocomplete: "current-password"}
}

func newPassword(name string) field {
	return field{
		ID: name, Name: name, Label: "New password", Type: "password", Autocomplete: "new-password",
		Hint: "At least " + count(auth.MinPasswordLength, "character") + ".",
	}
}

func pin(name, label string) field {
	return field{ID: name, Name: name, Label: label, Hint: "Six digits.", Type: "password", InputMode: "numeric", Autocomplete: "off"}
}

var (
	password     = currentPassword("password", "Password")
	appCode      = field{ID: "code", Name: "code", Label: "Code from your app", Type: "text", InputMode: "numeric", Autocomplete: "one-time-code"}
	recoveryCode = field{ID: "recovery-code", Name: "code", Label: "Recovery code", Hint: "Each code works once.", Type: "text", Autocomplete: "off"}
	mailCode     = field{ID: "code", Name: "code", Label: "Code from the email", Type: "text", Autocomplete: "one-time-code", Focus: true}
	passkeyName  = field{ID: "name", Name: "name", Label: "Passkey name", Hint: "Optional. It helps you tell your passkeys apart.", Type: "text", Autocomplete: "off", Optional: true}
)
