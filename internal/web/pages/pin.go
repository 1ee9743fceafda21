package pages

func (s *site) pinPages() map[string]page {
	return map[string]page{
		"/account/pin": {s.form(view{
			Title: "Set a PIN", Button: "Set PIN", Fields: []field{password, pin("pin", "New PIN")},
		}), s.setPIN},
		"/account/pin/change": {s.form(view{
			Title: "Change PIN", Intro: "If you have forgotten it, remove it and set a new one.", Button: "Change PIN",
			Fields: []field{pin("currentPin", "Current PIN"), pin("pin", "New PIN")},
		}), s.changePIN},
		"/account/pin/remove": {s.form(view{
			Title: "Remove PIN", Intro: "You can set a new one afterwards.", Button: "Remove PIN", Danger: true,
		}), s.removePIN},
	}
}

func (s *site) setPIN(c *call) error {
	return c.goTo(accountPath, "pin-set", s.auth.SetFirstPIN(c.Context(), c.Visit, c.session, c.password(), c.input.Get("pin")))
}

func (s *site) changePIN(c *call) error {
	return c.goTo(accountPath, "pin-changed", s.auth.ChangePIN(c.Context(), c.Visit, c.session, c.input.Get("currentPin"), c.input.Get("pin")))
}

func (s *site) removePIN(c *call) error {
	return c.goTo(accountPath, "pin-removed", s.auth.RemovePIN(c.Context(), c.Visit, c.session, c.password()))
}
