package main

// The reference for the commands that act on one of Latch's own accounts. Import and export have theirs beside them.

func (*accountAddCommand) Help() string {
	return `Needs latch_admin. The password must pass the same rules as at sign-up, the breach check included.
The first sign-in within a day needs no mailed code.`
}

func (*accountInviteCommand) Help() string {
	return `Needs latch_admin. The link lasts 7 days, and inviting again leaves it working. latch account uninvite withdraws it.`
}

func (*accountUninviteCommand) Help() string {
	return `Needs latch_admin. Every invitation to the email stops working, and nobody is mailed. Unless the server has
--disable-sign-up, they can still sign up as anyone can.`
}

func (*accountListCommand) Help() string {
	return `Needs latch_admin. It shows no hash.` + helpOnOutput
}

func (*accountSetEmailCommand) Help() string {
	return `Needs latch_admin. Nobody is asked to confirm. The account's links end, but for take-back links. Its password, factors
and sessions stay.`
}

func (*accountDisableCommand) Help() string {
	return `Needs latch_admin. It ends the account's sessions, links, known devices and pending sign-ins, and keeps its password.
It alone ends every take-back link, such as one in a stolen mailbox.`
}

func (*accountEnableCommand) Help() string {
	return `Needs latch_admin. The password is the same, and nothing that was ended comes back. If a reset was forced, its link
is mailed now.`
}

func (*accountEndSessionsCommand) Help() string {
	return `Needs latch_admin. Passwords and known devices stay. Other services accept an access token until it expires.`
}

func (*accountRemoveCommand) Help() string {
	return `Needs latch_admin. It erases the account, its mail, and its email and id under every policy. latch.admin_log records
the removal without the email. Attempts logged under an email that it left over 30 days ago stay until they are pruned, or
erased with latch.forget_login. Backups and the server's own log are yours to expire.`
}

func (*accountForceResetCommand) Help() string {
	return `Needs latch_support. It voids the password, even one that is being compared, and ends sessions, known devices, pending
sign-ins and links. Other services accept an access token until it expires.

Without --undo-since, passkeys and other factors stay, and it lists them. An intruder's passkey still signs in. With
it, the link goes to the restored email. latch_support may undo only what a live take-back link could; more needs
latch_admin. Emails are remembered for 30 days.

If the email was changed in the last 7 days, or you give a former one, it stops and prints the commands to choose from.

A second call ends sessions again and leaves reset links alone. It mails once a minute at most, whatever strangers have
asked for. A disabled account gets its link when it is enabled.`
}

func (*accountSendResetCommand) Help() string {
	return `Needs latch_support. It changes nothing else, so the present password works until the link is used. It mails once a
minute at most, whatever strangers have asked for, and refuses a disabled account.`
}

func (*accountWaiveCodeCommand) Help() string {
	return `Needs latch_support. It is for someone who has lost their mailbox. Within a day, the next right password that would be
asked for a mailed code is not. Locks, sieges and second steps still apply.

A thief who has the password would ask for exactly this, so check who is asking, and say how in --reason. latch account
force-reset withdraws the waiver, and latch account set-email gives the account a mailbox that works.`
}

func (*accountResetFactorsCommand) Help() string {
	return `Needs latch_admin. It also lifts the factors' locks, ends sessions, links and known devices, and mails the owner.
Afterwards the password alone signs in, so make sure who is asking.

After a forced reset there is no password, and it replaces the reset link that it ends.`
}
