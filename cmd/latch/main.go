// Command latch installs, serves and administers Latch.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve   serveCommand   `cmd:"" help:"Run the HTTP server. It needs LATCH_SECRET, LATCH_SECRET_FILE or --dev."`
	Migrate migrateCommand `cmd:"" help:"Install or upgrade Latch in a database."`
	Account struct {
		Add          accountAddCommand          `cmd:"" help:"Make an account. The password comes from a prompt or standard input."`
		Invite       accountInviteCommand       `cmd:"" help:"Mail someone a link that makes their account, even where sign-up is off."`
		Uninvite     accountUninviteCommand     `cmd:"" help:"Withdraw an invitation that has not been accepted."`
		Import       accountImportCommand       `cmd:"" help:"Make accounts from another system's export of emails, password hashes and states."`
		Export       accountExportCommand       `cmd:"" help:"Write every account, with its password hash, as JSON Lines. Only the database's owner may."`
		List         accountListCommand         `cmd:"" help:"List every account."`
		SetEmail     accountSetEmailCommand     `cmd:"" help:"Change an account's email, and tell the old address."`
		Disable      accountDisableCommand      `cmd:"" help:"Stop an account from signing in, and sign it out everywhere."`
		Enable       accountEnableCommand       `cmd:"" help:"Let a disabled account sign in again."`
		EndSessions  accountEndSessionsCommand  `cmd:"" help:"Sign one account out everywhere, or every account."`
		Remove       accountRemoveCommand       `cmd:"" help:"Erase an account and its records."`
		ForceReset   accountForceResetCommand   `cmd:"" help:"Void a stolen password, sign the account out everywhere, and mail its owner a reset link."`
		SendReset    accountSendResetCommand    `cmd:"" help:"Mail an account's owner a reset link."`
		WaiveCode    accountWaiveCodeCommand    `cmd:"" help:"Let someone who has lost their mailbox sign in once without a mailed code."`
		ResetFactors accountResetFactorsCommand `cmd:"" help:"Remove an account's passkeys, TOTP, recovery codes and PIN."`
	} `cmd:"" help:"Manage accounts."`
	Status statusCommand `cmd:"" help:"Say why someone cannot sign in."`
	Locks  locksCommand  `cmd:"" help:"List the logins that are locked now."`
	Unlock unlockCommand `cmd:"" help:"Lift the locks of a login, or the rate limits of an address."`
	Report reportCommand `cmd:"" help:"Say whether there is an attack, since when, from where, and who may have been taken."`
	Siege  struct {
		Begin  siegeBeginCommand  `cmd:"" help:"Refuse new browsers for a time, whatever the site quota says."`
		End    siegeEndCommand    `cmd:"" help:"End a siege, and refill the site quota."`
		Status siegeStatusCommand `cmd:"" help:"Show the site quota and the latest sieges."`
	} `cmd:"" help:"Hold off a wide attack."`
	Ban      banCommand      `cmd:"" help:"Refuse a network, or a list of them, under every policy."`
	Unban    unbanCommand    `cmd:"" help:"Lift the ban of a network."`
	Bans     bansCommand     `cmd:"" help:"List the bans in force, and the networks that are exempt from them."`
	Allow    allowCommand    `cmd:"" help:"Exempt a network from every ban."`
	Disallow disallowCommand `cmd:"" help:"Let bans apply to an allowed network again."`
	Console  consoleCommand  `cmd:"" help:"Serve pages that show attacks, and let the help desk act on them."`
	Prune    pruneCommand    `cmd:"" help:"Remove expired rows."`
	Watch    watchCommand    `cmd:"" help:"Prune every minute, log alerts and serve metrics, where latch serve does not run."`
	Doctor   doctorCommand   `cmd:"" help:"Check the installation, and give the fix for each problem."`

	Target  target           `embed:""`
	Version kong.VersionFlag `env:"-" help:"Print the build and the schema version that it carries."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	var given commands
	command := kong.Parse(&given,
		kong.Name("latch"),
		kong.Description("The login-guessing defence that lives in PostgreSQL."),
		kong.DefaultEnvars("LATCH"),
		kong.Vars{"version": version()},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command.FatalIfErrorf(command.Run(&given.Target))
}
