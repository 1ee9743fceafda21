package pages

import "github.com/pglatch/pglatch/internal/auth"

// These tell the owner beforehand what a change will do. They decide nothing: they put into words what the SQL
// functions do, above all _settle_factors and _second_steps.

const (
	passwordEffects = "Your other sessions will end, your other browsers will count as new, and links that we have " +
		"mailed you will stop working. Any passkeys, authenticator app, recovery codes and PIN stay as they are."
	noSecondStep = " Your password alone will sign you in, and your recovery codes will stop working."
)

func removePasskeyEffects(now auth.Security, name string) string {
	effects := "“" + name + "” will no longer sign you in. Every other browser that signed in with a passkey will be signed out."
	switch {
	case len(now.Passkeys) > 1 || !now.PasskeyRequired:
		return effects
	case now.TOTP:
		return effects + " It is your last, so a passkey will no longer be required. You will be asked for a code from your app instead."
	}
	return effects + " It is your last, so a passkey will no longer be required." + noSecondStep
}

func requirePasskeyEffects(now auth.Security) string {
	effects := "Your password will have to be followed by a passkey or a recovery code."
	if now.TOTP {
		effects += " Codes from your authenticator app will no longer be accepted."
	}
	if now.RecoveryCodesLeft == 0 {
		return effects + " You will get recovery codes to save."
	}
	return effects + " Your recovery codes stay as they are."
}

func optionalPasskeyEffects(now auth.Security) string {
	const effects = "You can still sign in with your passkeys."
	if now.TOTP {
		return effects + " Codes from your authenticator app will be accepted again after your password."
	}
	return effects + noSecondStep
}

func addAppEffects(now auth.Security) string {
	effects := "Once the app is on, your password will have to be followed by a second step."
	if now.TOTP {
		effects = "The app that you have now stays on until you enter a code from the new one, and then stops working."
	}
	if now.PasskeyRequired {
		effects += " An app’s codes will not be accepted while a passkey is required."
	}
	if now.RecoveryCodesLeft == 0 {
		return effects + " You will get recovery codes to save."
	}
	return effects + " You will get new recovery codes, and the ones you have now will stop working."
}

func removeAppEffects(now auth.Security) string {
	const effects, instead = "The app’s codes will stop working.", " To move to a new phone, cancel and choose “Replace app”."
	if now.PasskeyRequired {
		return effects + " A passkey will still be required, and your recovery codes stay as they are." + instead
	}
	return effects + noSecondStep + instead
}
