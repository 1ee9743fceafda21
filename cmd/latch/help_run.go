package main

// The parser prints a command's Help under its summary. That text is the command's reference: the role that it needs,
// what it does, and then its corners. Paragraphs are rewrapped to the terminal, and indented lines are kept as they are.

// This file has the commands that install, run and check Latch.

func (*serveCommand) Help() string {
	return `Needs latch_server. It also sends the queued mail, prunes every minute and logs alerts, as latch watch does.

It accepts a schema newer than its own, and refuses an older one. Metrics are never on the public port, and with --dev,
--metrics-listen must be loopback.`
}

func (*migrateCommand) Help() string {
	return `Needs the database user who owns Latch, or is to own it. Connect directly, not through PgBouncer, since it
holds a session lock.

Sign-ins go on during an upgrade. Indexes are built first, which stops no call but waits for every older transaction in
the database. A call that arrives during the rest waits for its commit.

An open transaction that has read Latch's tables or views, such as a dashboard's, delays the migration. It says what it
waits for and retries for 5 minutes, letting calls through between tries. If it gives up or is interrupted, run it again.

Migrations only go forward: goose down and goose reset are refused. To go back, restore a backup.`
}

func (*pruneCommand) Help() string {
	return `Needs latch_admin. With latch_app, it prunes only the gate.

It prunes once, and updates the summaries that reports read. Limits end on time without it, but the tables grow, attempts
outlive keep_attempts, and latch.attacks stays empty.`
}

func (*watchCommand) Help() string {
	return `Needs latch_admin, or less for a part of the work. It needs no LATCH_SECRET.

	Its user has                  It prunes     Alerts and metrics
	latch_admin                   everything    yes
	latch_app and latch_monitor   the gate      yes
	latch_app                     the gate      no; --metrics-listen is refused
	latch_monitor                 nothing       yes

It warns if it can prune nothing. It outlasts a database outage, and several may run at once. Its metrics are those of
the whole database, and latch_database_up. With --dev, --metrics-listen must be loopback.

Each new row of latch.alerts is logged as a warning with the message "alert" and the fields kind, policy, login, failures,
logins, addresses and first_at. Each process logs an alert once, and again only if the alert ends and returns or the
process restarts. Of more than 1,000 alerts at once, all are counted but only 1,000 are logged, stuffing first.

--alert-url needs latch_admin, or latch_app and latch_monitor. Each POST is one JSON object:

	text         A line for people. Dots, colons and @ in a login are
	             bracketed, so that a chat makes no link or mention of it.
	id, event    The incident, and begin or end. If an answer is lost, the
	             same pair is posted again.
	kind         guessing, stuffing, slow_stuffing or siege.
	database, policy, by_hand, dry_run, since, ended_at
	login        For guessing: exactly what a stranger typed, folded. Past five
	             logins in an hour, the rest share one incident with none.
	failures, logins, addresses    The most that were seen at once.

Any answer but 2xx is retried, at most 5 minutes apart, until a day after the incident. Redirects are not followed. An
attack does not end during a siege, which hides it. One that returns within 10 minutes must then stay away for as long.`
}

func (*consoleCommand) Help() string {
	return `Needs latch_monitor to look. With latch_support it can also unlock a person, lift an address's limits, send a reset
link and force a reset. With latch_admin it can also ban, unban, and begin and end a siege. Whoever gets in acts as this
database user, so for two levels of access, run two consoles.

By default it prints a link to standard output. The link admits the first browser that presses its button, until the
console stops, so a preview does not spend it. A used link offers to print another. From elsewhere, use a tunnel:

	ssh -L 8081:127.0.0.1:8081 HOST

For a team, put it behind your own sign-in proxy, at the root of a host or under a path that the proxy strips:

	latch console --listen 10.0.0.5:8081 --operator-header Remote-Email \
	  --trusted-proxies 10.0.0.2 --public-url https://console.example.com

The proxy must admit only your operators, and replace any such header that a client sends. A request without exactly one
is refused. Any program at a trusted address can name any operator, so trust 127.0.0.1 only on a machine that is yours
alone. A POST from another origin is refused, as is any Host but loopback, the console's own address and --public-url.

Each action asks first and takes a reason for latch.admin_log. The same form sent again within a minute acts once, and
neither reload nor Back sends it again.

The overview refreshes every 3 seconds, and a slow report less often. Without JavaScript, each report is a page of its
own. Times are UTC. Networks, suspects and the admin log download as CSV, with an apostrophe before whatever a spreadsheet
would take for a formula. The pages load nothing from elsewhere.`
}

func (*doctorCommand) Help() string {
	return `Needs latch_monitor. It changes no count or setting, and exits non-zero if it finds a problem:

	schema      A schema that is absent, or older or newer than this command; a
	            version table that disagrees with it; a database that cannot
	            commit a claim within 5 seconds.
	grants      Any privilege of PUBLIC; any on a private table; a missing
	            function; an EXECUTE that one of Latch's roles lacks or should
	            not have; a definer function without Latch's search_path.
	durability  fsync, full_page_writes, synchronous_commit or autovacuum off;
	            an unlogged table.
	policies    A dry run; allow_open_transaction; no pause; a limit that is off
	            or over ten times looser than shipped; an exempt network wider
	            than /16 (IPv6: /32); a shipped policy missing.
	backlogs    Rows that expired over 2 days ago; mail over 15 minutes late;
	            dead mail.

A policy of your own is compared with the shipped login. Settings are read on doctor's own connection, so one that is set
for another role is not seen.

A note is advice, and leaves the exit code alone. What a release newly looks for in your settings is a note, so an upgrade
does not fail an unchanged installation:

	schema      A part left out, because this user is read-only or may not read
	            the version table.
	grants      PUBLIC may connect; the users who have one of Latch's roles and
	            can connect with no grant of their own; any other privilege that
	            Latch did not grant, the version table's included; an owner who
	            may not grant the roles.
	policies    No site_limit, with the suggested one (mail, pin, recovery and
	            totp need none); a site_limit with max_devices = 0, where an
	            unlock link cannot help.

--waive CHECK accepts all that a check finds, and --waive CHECK:WORDS what begins with those whole words. Repeat the flag
or separate with commas. What is waived is still shown, and leaves the exit code alone.

	latch doctor --waive "durability:fsync,policies:policy 'trial' is a dry run"

With --json, each check has the lists findings, notes and waived, whose entries have a problem and a fix.`
}
