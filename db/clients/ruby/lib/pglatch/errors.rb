# frozen_string_literal: true

module Pglatch
  # A login or password that cannot be checked. The middleware answers 400.
  class BadInput < StandardError; end

  # The password was right, but a mailed code is due. It stops the app's sign-in, and the middleware asks for the code.
  class CodeRequired < StandardError; end

  # The gate gave no answer, so nobody is signed in. The middleware answers 503.
  class Unavailable < StandardError; end

  # The gate will give no answer until an operator acts. The message says how.
  class Misconfigured < Unavailable; end
end
