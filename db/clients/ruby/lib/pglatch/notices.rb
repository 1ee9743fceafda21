# frozen_string_literal: true

module Pglatch
  # The mails that the gem sends. What only a right password causes has its own queue, which strangers cannot fill.
  module Notices
    EARNED = Outbox.new
    UNEARNED = Outbox.new
    # The first match names the browser. The header's own text is a stranger's, so none of it goes into a mail.
    BROWSERS = { "Edg" => "Edge", "OPR/" => "Opera", "Firefox/" => "Firefox", "FxiOS" => "Firefox",
                 "Chrome/" => "Chrome", "CriOS" => "Chrome", "Safari/" => "Safari" }.freeze
    SYSTEMS = { "Android" => "Android", "iPhone" => "iOS", "iPad" => "iOS", "Windows" => "Windows",
                "Macintosh" => "macOS", "CrOS" => "ChromeOS", "Linux" => "Linux" }.freeze

    # Without a code, enough were mailed and the last is still good.
    def self.confirm(account, code, visit)
      agent = visit.env["HTTP_USER_AGENT"].to_s.b
      names = [BROWSERS, SYSTEMS].filter_map { |known| known.find { |mark, _| agent.include?(mark) }&.last }
      facts = { browser: names.join(", ").presence, address: visit.address }
      EARNED.post { deliver(:confirm, account, code, **facts) }
    end

    # The gate is asked for any login, so that its quotas are spent alike.
    def self.requested(account, gate, visit)
      arguments = [gate.key, visit.address, gate.policy]
      UNEARNED.post do
        deliver(:requested, account, DATABASE.value("SELECT latch.request_code($1, $2, $3)", *arguments))
      end
    end

    def self.locked(account, attempt)
      return if attempt.cleared?

      UNEARNED.post do
        deliver(:locked, account, DATABASE.value("SELECT latch.code_for_lock($1)", attempt.id)) if account
      end
    end

    def self.breached(account, attempt)
      EARNED.post do
        DATABASE.value("SELECT latch.mark_breached($1)", attempt.id)
        account.class.unscoped.find(account.id).latch_send_reset if account.latch_may_mail?
      end
    end

    # Waits for the mail that is queued, as a process that is ending or a test must.
    def self.drain(seconds) = [EARNED, UNEARNED].each { |outbox| outbox.drain(seconds) }

    def self.deliver(kind, account, code, **facts)
      to = account&.latch_email
      return if code.nil? || to.blank?

      $stderr.write("Latch's code for #{to.inspect} is #{code}\n") if Rails.env.development?
      raise Misconfigured, 'require "action_mailer/railtie" in config/application.rb' unless defined?(ActionMailer)

      Mailer.send_now(kind, to:, code:, **facts)
    end
    private_class_method :deliver
  end
end
