package pages

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

func (s *site) signInPages() map[string]page {
	return map[string]page{
		"/{$}":         {show: s.home},
		signInPath:     {s.showSignIn, s.signIn},
		secondStepPath: {s.showSecondStep, s.takeSecondStep},
		"/sign-out":    {s.showSignOut, s.signOut},
		notFoundPath:   {show: showNotFound},
	}
}

func (s *site) home(c *call) error {
	_, err := s.auth.Session(c.Context(), c.Visit)
	return c.goTo(accountPath, "", err)
}

func (s *site) returnAddress(c *call) string {
	return cmp.Or(s.edge.ReturnAddress(c.input.Get("return")), accountPath)
}

func (s *site) showSignIn(c *call) error {
	c.view = view{
		template: "sign-in", Title: "Sign in", Button: "Sign in", Return: s.returnAddress(c), Passkey: s.auth.Passkeys != nil,
		Fields: []field{c.typedEmail("username webauthn"), password},
	}
	c.Fields[1].Focus = c.Method != http.MethodPost && c.input.Get("email") != ""
	c.Links = []anchor{{"Forgot your password?", withReturn(forgotPath, c.Return)}}
	c.Hidden = map[string]string{"return": c.Return}
	if !s.auth.SignUpDisabled {
		c.Links = append(c.Links, anchor{"Create an account", withReturn(signUpPath, c.Return)})
	}
	return nil
}

func (s *site) signIn(c *call) error {
	_, err := s.auth.SignIn(c.Context(), c.Visit, c.input.Get("email"), c.input.Get("password"))
	return c.goTo(c.Return, "", err)
}

// siegeView offers the ways through a siege. It depends on nothing but what was typed.
func (s *site) siegeView(email, returnTo string) view {
	return view{
		template: "sign-in", Title: "One more step", Email: email, Return: returnTo, Passkey: s.auth.Passkeys != nil,
		Intro:  "We’re taking extra care just now, so please confirm that this new browser is yours.",
		Action: askUnlockPath, Hidden: map[string]string{"email": email, "return": returnTo}, Button: "Email me a link",
		Links: []anchor{backToSignIn(returnTo)},
	}
}

// secondStep holds the code fields on offer. The one that was submitted points into the view's Fields, so that a
// refusal is shown beside it.
type secondStep struct {
	App, Recovery *field
}

func (s *site) secondStepView(pendingToken string, methods []string, returnTo, tried string) view {
	v := view{
		template: "second-step", Title: "Confirm it’s you", Intro: "Your account asks for a second step after the password.",
		Return: returnTo, Hidden: map[string]string{"pendingToken": pendingToken, "return": returnTo},
		Passkey: s.auth.Passkeys != nil && slices.Contains(methods, "passkey"), SecondStep: &secondStep{},
		Links: []anchor{{"Start again", withReturn(signInPath, returnTo)}},
	}
	offer := func(method string, f field) *field {
		if !slices.Contains(methods, method) {
			return nil
		}
		f.Focus = method == cmp.Or(tried, "totp")
		fields := []field{f}
		if method == tried {
			v.Fields = fields
		}
		return &fields[0]
	}
	v.SecondStep.App, v.SecondStep.Recovery = offer("totp", appCode), offer("recovery", recoveryCode)
	return v
}

func (s *site) showSecondStep(c *call) error {
	returnTo := s.returnAddress(c)
	// A pending token is never taken from a URL.
	if c.Method != http.MethodPost {
		return c.goTo(withReturn(signInPath, returnTo), "", nil)
	}
	c.view = message("Confirm it’s you", anchor{"Start again", withReturn(signInPath, returnTo)})
	pendingToken := c.input.Get("pendingToken")
	if err := web.CheckText("pendingToken", pendingToken); err != nil {
		return err
	}
	pending, err := s.auth.Pending(c.Context(), pendingToken)
	if err == nil {
		c.view = s.secondStepView(pendingToken, pending.SecondSteps, returnTo, c.input.Get("method"))
	}
	return err
}

func (s *site) takeSecondStep(c *call) error {
	flow := s.auth.SignInWithTOTP
	switch c.input.Get("method") {
	case "totp":
	case "recovery":
		flow = s.auth.SignInWithRecoveryCode
	case "":
		// The script sends a pending token alone, to have the choices shown.
		return nil
	default:
		return &auth.Refusal{Code: auth.InvalidRequest, Detail: "There is no such second step."}
	}
	_, err := flow(c.Context(), c.Visit, c.input.Get("pendingToken"), c.input.Get("code"))
	return c.goTo(c.Return, "", err)
}

func (s *site) showSignOut(c *call) error {
	c.view = view{
		template: "form", Title: "Sign out", Intro: "This ends your session in this browser.", Button: "Sign out",
		Links: []anchor{{"Cancel", "/"}},
	}
	return nil
}

func (s *site) signOut(c *call) error {
	return c.goTo(signInPath, "signed-out", s.auth.SignOut(c.Context(), c.Visit))
}
