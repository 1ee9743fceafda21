package main

// The reference for the commands that look at the gate and act on it. They work without Latch's accounts.

const helpOnOutput = `

Times are UTC. A login or reason with control or invisible characters is shown quoted, with escapes. --json gives its
exact value, and an empty list as [].`

func (*statusCommand) Help() string {
	return `Needs latch_monitor, and latch_support to say what concerns an account or its second steps.

It says how the login stands under one policy, then why they cannot sign in under any, with a fix for each cause, and
then lists the last ten attempts. Under the policies pin, totp and recovery, the login is the account's id.

A refusal at an address that the login has never used leaves no trace, so ask where they are and give --address. Without
it, an address that it names may be a guesser's.` + helpOnOutput
}

func (*locksCommand) Help() string { return `Needs latch_monitor.` + helpOnOutput }

func (*unlockCommand) Help() string {
	return `Needs latch_support. For a login, it drops the failures and the address+login limits. Under the policies pin, totp and
recovery, the login is the account's id.

An unlock gives a guesser fresh tries too, so check who is asking. Whoever blocked a second step has the password: force a
reset before you lift that block, with the command that latch status gives.`
}

func (*reportCommand) Help() string {
	return `Needs latch_monitor. It gives a verdict on this moment. Then, for a span of at most 10 years, it draws a timeline with
the sieges marked, and lists the attacks, networks and suspect sign-ins, and the commands to run next. It details one
policy, and names any other that is under attack or siege, or was attacked in the span. It says what it could not check.

"Under attack" means an alert, slow stuffing or a spent site quota. The exit code is 0 either way. A siege's refusals
raise no alert, so during one begun by hand, the timeline's refusals show whether the attack goes on. Until a prune
records an attack, its start and count reach back only one alert_window.

It suggests the bans that the SQL function latch.suggest_bans finds, and the advice of latch.suspect_sign_ins for each
login that no operator has reset since, and its owner has not recovered. Commands are quoted for a shell, and leave out
--database-url. None is given for a login with a backslash or an invisible character.

Long lists are cut, and --json has them whole. To write every reset to a file, to read and then run:

	latch report --json | jq -r '.next[].commands[]' |
	  grep '^latch account force-reset' > resets.sh` + helpOnOutput
}

func (*siegeBeginCommand) Help() string {
	return `Needs latch_admin. Known devices, passes and exempt networks still get through. Anyone else needs a mailed code or a
pass, so your app must offer one. A second call moves the end.`
}

func (*siegeEndCommand) Help() string {
	return `Needs latch_admin. It ends a siege however that began, unless the policy's site_limit is 0.`
}

func (*siegeStatusCommand) Help() string {
	return `Needs latch_monitor. It lists the last five sieges.` + helpOnOutput
}

func (*banCommand) Help() string {
	return `Needs latch_admin. A known device or an allowed network passes a ban. The widest that can be banned is a /8,
or an IPv6 /19. A second ban of a network replaces the first, and keeps its reason if you give none. To make a ban end
sooner, add --shorten.

A list has one address, network or range a line, and at most a million networks. Host bits are dropped. It may be:

	192.0.2.0/24 ; SBL1        plain, with comments after # or ;
	192.0.2.0-192.0.2.99       a range
	192.0.2.7 3                an address and a count, which is ignored
	ip,country,score           CSV with a header, as from AbuseIPDB
	{"cidr":"192.0.2.0/24"}    one JSON object a line, as from Spamhaus

A header names ip, address, network or cidr, with or without prefix or netmask, or else start and end. Columns such as
country, count and reason are ignored. Any other stops the list until you pass --ignore-column. Without a header, a line
is bad if a second address follows the first, or a number that could be the network's size, as in 192.0.2.0,24.
The 24 of 192.0.2.77,24 is a count only if another line has a number that cannot be a prefix length.

Each bad or too-wide line is named by its number, and nothing is banned unless you pass --skip-invalid. A list with no
network is an error.

A list never shortens a ban. It leaves out every network that touches a private, shared, loopback or reserved range,
and says how many. To ban such a network, name it in place of --from.

To follow a published list, load it daily. Each load extends the bans that it names, and the rest run out:

	latch ban --from drop.txt --for 2d --reason "Spamhaus DROP"`
}

func (*unbanCommand) Help() string {
	return `Needs latch_admin. It lifts exactly that ban, and names any wider one that still covers the network.`
}

func (*bansCommand) Help() string {
	return `Needs latch_monitor. REFUSED counts claims, and past about 1,600 is an estimate. Renewing a ban keeps its count.

--json lists only the bans. For the allowed networks, run latch allow --json.` + helpOnOutput
}

func (*allowCommand) Help() string {
	return `Needs latch_admin, or latch_monitor to list. No ban applies in an allowed network, whether it is wider or narrower,
made by hand or loaded from a list. The widest that can be allowed is a /8, or an IPv6 /19.

It lifts no other limit. To spare an office its address's quota and sieges, add it to the policy's exempt_networks.`
}

func (*disallowCommand) Help() string {
	return `Needs latch_admin. It undoes latch allow for exactly that network, and bans nothing.`
}
