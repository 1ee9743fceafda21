# frozen_string_literal: true

module Pglatch
  # A module that puts one of a model's methods, which compares a secret with the hash in a column, behind the gate.
  # It is prepended, so it also covers the app's own version of that method.
  class Comparison < Module
    PASSWORD_COLUMNS = %w[encrypted_password password_digest].freeze

    attr_reader :method_name, :column

    def initialize(method_name, column)
      super()
      @method_name = method_name
      @column = column
      comparison = self
      define_method(method_name) do |secret, *more, **options|
        next super(secret, *more, **options) unless latch_guess?(column)

        comparison.check(self, Text.of(secret)) do |record|
          record.equal?(self) ? super(secret, *more, **options) : record.send(method_name, secret, *more, **options)
        end
      end
    end

    def password? = PASSWORD_COLUMNS.include?(column)

    # Answers as the library does: Devise with true, and has_secure_password with the record. An empty field is no
    # guess, so it is not counted.
    def check(account, secret, &)
      return false if secret.empty? || !(password? ? check_password(account, secret, &) : check_other(account, &))

      method_name == :valid_password? || account
    end

    private

    # has_secure_password has no later step that says someone has signed in, and a second factor may follow.
    def check_password(account, password, &)
      accounts = Accounts.new(account.class, Visit.current)
      right = accounts.right_password?(account, column, password, &)
      Visit.current.arrivals[account] = :sign_in if right && column == "password_digest"
      right
    end

    # A second secret, such as a PIN, has a budget that the password cannot clear.
    def check_other(account)
      OneTimeCode.check("#{Keys.own(account)}:#{column}", "recovery") { account.latch_comparing { yield account } }
    end
  end
end
