# frozen_string_literal: true

module Pglatch
  # Names the budgets of a stored account. The names come from its row, so every spelling that the app's finder
  # accepts lands on one budget.
  module Keys
    PREFIX = "rails:"

    # The key for passwords. Other apps may count the same login, so one that could be someone else's is not used:
    # its holder could clear their failures by signing in. If the row cannot tell, the gate does.
    def self.login(account, name = from_row(account), just_chosen: false)
      return name unless name.include?("@") && account.latch_verified? == :unknown

      key_for_email(name, own(account), just_chosen)
    end

    # The key as far as the account's row can tell. It costs no query.
    def self.from_row(account)
      names = [Array(account.class.latch_key), account.class.latch_login_columns].find { |each| stored(account, each) }
      names && trustworthy?(account, names) ? stored(account, names) : own(account)
    end

    # The key of a login that has no account. It costs the query that an account's does.
    def self.unknown(model, typed)
      typed.include?("@") && !model.has_attribute?(:confirmed_at) ? key_for_email(typed, PREFIX, false) : typed
    end

    # A key that no other account, table or app has.
    def self.own(account, id = account.id)
      "#{PREFIX}#{Rails.application.class.module_parent_name.to_s.downcase}:#{account.class.table_name}:#{id}"
    end

    def self.mailbox(account) = account.latch_email || login(account)

    def self.trustworthy?(account, names)
      login = stored(account, names)
      return false if !account.latch_verified? || login.start_with?(PREFIX)

      # A username may be shaped like someone else's email.
      !login.include?("@") || names.any?(/mail/) || login == account.latch_email
    end

    def self.stored(account, names)
      names.filter_map { |name| account.attribute_in_database(name.to_s).presence }.join(" ").presence
    end

    def self.key_for_email(email, own, just_chosen)
      answers = Visit.current.email_keys
      answers.delete([email, own]) if just_chosen
      answers[[email, own]] ||= DATABASE.value("SELECT latch.key_for_email($1, $2, $3)", email, own, just_chosen.to_s)
    end
    private_class_method :trustworthy?, :stored, :key_for_email
  end
end
