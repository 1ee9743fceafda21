en:
  pglatch:
    code_required: "A code was mailed to you. Send this request again with it, in the field code or the header Latch-Code."
    offer_intro: "Sure of your password?"
    offer: "Mail me a code"
    back: "Back to sign-in"
    new:
      title: "Get a code by mail"
      intro: "If you cannot sign in with the right password, a code lets this browser through. You will still need the password."
      login: "Email or username"
      no_login: "Enter the email or name that you sign in with."
    code:
      title: "Check your mail"
      sent: "This browser is new to your account, so we mailed a code to %{address}."
      maybe_sent: "If that account exists, we mailed it a code. Enter the code here, and then sign in with your password."
      resent: "We mailed another code, unless several went out already. Any unused code from the last 24 hours works."
      wrong: "That code is wrong, used or expired. It has 12 letters and digits."
      label: "Code"
      submit: "Continue"
      resend: "Send it again"
    ended:
      title: "No code is due"
      intro: "This step is finished or has expired. If you are not signed in, sign in again."
      onward: "Continue"
    mailer:
      code: "Your code is %{code}"
      validity: "It works once, within 24 hours. Give it to nobody."
      unknown: "unknown"
      confirm:
        subject: "Confirm your sign-in"
        body: |-
          Your password was entered in a browser that is new to your account.

          Browser: %{browser}
          Address: %{address}

          If that was you, enter the code there. If not, someone knows your password, though they are not signed in. Replace it now, with the link for a forgotten password on the sign-in page.
      requested:
        subject: "Your sign-in code"
        body: "Enter it where you asked for it. If you did not ask for a code, you need do nothing."
      locked:
        subject: "Sign-in to your account is paused"
        body: |-
          Too many wrong passwords were tried for your account, so sign-in is paused. If that was not you, you need do nothing.

          To sign in now, try your password, choose "Mail me a code", and enter this code or the new one.
