// The generated app with a sign-in page for each of Passport, gate.form and better-auth. It prints its URL and each mail.
import { once } from "node:events";
import { createServer } from "node:http";
import { betterAuth } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { fromNodeHeaders, toNodeHandler } from "better-auth/node";
import session from "express-session";
import { latch as plugin, withSocket } from "pglatch/better-auth";
import { latch } from "pglatch/express";
import { app, database, dummyHash, find, LocalStrategy, passport, users, verify } from "./express-app.mjs";
import { hashOf, right } from "./support.mjs";

const email = "ada@example.com";
const send = ({ to, code }) => console.log(`mail to ${to}: your code is ${code}`);
const signInPage = (action, message = "") => `<!doctype html><meta name="viewport" content="width=device-width">
  <p id="error" style="overflow-wrap: anywhere">${message}</p><form method="post" action="${action}">
  <input name="email"><input name="password" type="password"><button>Sign in</button></form>`;

users.push({ id: "ada", email, hash: hashOf(right) });
const gate = latch({ database, send, find, verify, dummyHash, key: (user) => user.email, storedHash: (user) => user.hash });
app.use(session({ secret: crypto.randomUUID(), resave: false, saveUninitialized: false }), passport.session());

passport.use(new LocalStrategy({ passReqToCallback: true, usernameField: "email" }, gate.passport));
passport.serializeUser(({ id }, done) => done(null, id));
passport.deserializeUser(async (id, done) => done(null, await find(id)));
app.get("/passport/login", (request, response) => response.send(signInPage("", request.session.messages?.pop())));
app.post("/passport/login", passport.authenticate("local", {
  successReturnToOrRedirect: "/", keepSessionInfo: true, failureRedirect: "/passport/login", failureMessage: true,
}));
app.get("/passport/private", (request, response) => {
  if (request.user) return response.send("Private.");
  request.session.returnTo = request.originalUrl;
  response.redirect("/passport/login");
});

app.get("/form/login", (_, response) => response.send(signInPage("")));
app.post("/form/login", gate.form(), (request, response) => {
  request.session.userId = response.locals.user.id;
  response.redirect(request.query.next);
});
app.get("/form/private", ({ session, originalUrl }, response) =>
  session.userId ? response.send("Private.") : response.redirect(`/form/login?next=${encodeURIComponent(originalUrl)}`));

const server = createServer({ keepAliveTimeout: 0 }).listen(0, "127.0.0.1");
await once(server, "listening");
const baseURL = `http://127.0.0.1:${server.address().port}`;
const tables = { user: [], session: [], account: [], verification: [] };
const auth = betterAuth({
  baseURL, secret: crypto.randomUUID(), database: memoryAdapter(tables), logger: { disabled: true },
  emailAndPassword: { enabled: true }, plugins: [plugin({ database, send })],
});
await auth.api.signUpEmail({ body: { email, password: right, name: "Ada" } });
tables.user[0].emailVerified = true;
app.get("/better-auth/login", (_, response) => response.send(`${signInPage("")}<script>
  error.textContent = sessionStorage.message ?? "";
  sessionStorage.clear();
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const body = JSON.stringify({ ...Object.fromEntries(new FormData(event.target)), callbackURL: "/better-auth/private?tab=2" });
    const reply = await fetch("/api/auth/sign-in/email", { method: "POST", headers: { "content-type": "application/json" }, body });
    const { url, message } = await reply.json();
    if (!url) sessionStorage.message = message;
    location.assign(url ?? location.pathname);
  };</script>`));
app.get("/better-auth/private", async (request, response) =>
  await auth.api.getSession({ headers: fromNodeHeaders(request.headers) }) ? response.send("Private.") : response.redirect("/better-auth/login"));

const handleAuth = withSocket(toNodeHandler(auth));
server.on("request", (request, response) => (request.url.startsWith("/api/auth/") ? handleAuth : app)(request, response));
console.log(`${baseURL}/`);
