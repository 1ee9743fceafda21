package pages

import (
	"cmp"
	"slices"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

func (s *site) signInPages() map[string]page {
	returns := new(recentReturns)
	return map[string]page{
		"/{$}":         {show: s.home},
		signInPath:     s.onJourney(page{func(c *call) error { return s.showSignIn(c, returns) }, s.signIn}),
		secondStepPath: s.onJourney(page{s.showSecondStep, s.takeSecondStep}),
		mailCodePath:   s.onJourney(page{s.showMailCode, s.takeMailCode}),
		onwardPath:     {show: s.showOnward},
		wrongHostPath:  {show: s.showWrongHost},
		notFoundPath:   {show: showNotFound},

		signOutPath:           {s.showSignOut, s.signOut},
		unfinishedSignOutPath: {show: s.showUnfinishedSignOut},
	}
}

func (s *site) home(c *call) error {
	_, err := s.auth.Session(c.Context(), c.Visit)
	return c.goTo(accountPath, "", err)
}

func (s *site) showSignIn(c *call, returns *recentReturns) error {
	c.view = view{
		template: "sign-in", Title: "Sign in", Button: "Sign in", Passkey: s.auth.Passkeys != nil,
		Fields: []field{c.typedEmail("username webauthn"), password},
		Links:  []anchor{{"Forgot your password?", forgotPath}, {"Locked out?", askUnlockPath}},
	}
	if !s.auth.SignUpDisabled {
		c.Links = append(c.Links, anchor{"Create an account", signUpPath})
	}
	if c.submitted {
		// Every refusal offers a mailed code, since the page must not tell a lock from a typo.
		c.Links = append(c.Links, haveCode)
		c.WayIn = anchor{"Get a code by email", askUnlockPath}
		return nil
	}
	c.Fields[1].Focus = c.input.Get("email") != ""
	c.Problem = appFaults[c.input.Get("app")]
	// If the session cannot be looked up, the form is still the best thing to show.
	if session, err := s.auth.Session(c.Context(), c.Visit); err == nil {
		s.greetSignedIn(c, session, returns)
	}
	return nil
}

func (s *site) signIn(c *call) error {
	if s.atWrongHost(c) {
		return c.goTo(wrongHostPath, "", nil)
	}
	email := c.input.Get("email")
	_, err := s.auth.SignInOnTheWay(c.Context(), c.Visit, email, c.input.Get("password"), s.returnForLink(c))
	s.keepIfRefused(c, err)
	if fault := auth.EmailFault(email); fault != "" && refusedAs(err, auth.InvalidCredentials) {
		return &auth.Refusal{Code: auth.InvalidCredentials, Field: "email", Detail: fault}
	}
	return c.goTo(c.onwardTo(c.Return), "", err)
}

// siegeView offers the ways through a siege. It depends on nothing but what was typed.
func (s *site) siegeView(email, returnTo string) view {
	v := view{
		template: "sign-in", Title: "One more step", Email: email, Passkey: s.auth.Passkeys != nil,
		Intro: "We’re taking extra care just now, so please confirm that this new browser is yours. " +
			"The mail has a link, and a code to type here if you read it on another device.",
		Action: askUnlockPath, Hidden: map[string]string{"email": email}, Button: "Email me a link",
		Links: []anchor{haveCode, backToSignIn},
	}
	if !auth.LooksLikeEmail(email) { // It may be a password, so ask again and do not show it.
		v.Email, v.Hidden, v.Fields = "", nil, []field{emailField("username", "")}
	}
	return journey{returnTo: returnTo, email: email}.through(v)
}

// secondStep holds the code fields on offer. The one that was submitted points into the view's Fields, so that a
// refusal is shown beside it.
type secondStep struct {
	App, Recovery *field
}

func (s *site) secondStepView(pendingToken string, methods []string, returnTo, tried string) view {
	v := journey{returnTo: returnTo}.through(view{
		template: "second-step", Title: "Confirm it’s you", Intro: "Your account asks for a second step after the password.",
		Hidden:  map[string]string{"pendingToken": pendingToken},
		Passkey: s.auth.Passkeys != nil && slices.Contains(methods, "passkey"), SecondStep: &secondStep{},
		Links: []anchor{leaveSecondStep(returnTo)},
	})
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
	if !c.submitted {
		return c.goTo(signInPath, "", nil)
	}
	c.view = message("Confirm it’s you", leaveSecondStep(returnTo))
	pendingToken := c.input.Get("pendingToken")
	if err := web.CheckText("pendingToken", pendingToken); err != nil {
		return err
	}
	pending, err := s.auth.Pending(c.Context(), c.Visit, pendingToken)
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
	if _, err := flow(c.Context(), c.Visit, c.input.Get("pendingToken"), c.input.Get("code")); err != nil {
		return err
	}
	return c.goTo(c.onwardTo(s.afterSecondStep(c)), "", nil)
}
