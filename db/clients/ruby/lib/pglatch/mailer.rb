# frozen_string_literal: true

module Pglatch
  # Mails a code. An app replaces the views in app/views/pglatch/mailer, or translates pglatch.mailer.
  class Mailer < ActionMailer::Base
    # Action Mailer's debug log would hold the whole mail, and by default it may hide a failure.
    def self.send_now(kind, **facts)
      message = code(kind, facts).message
      message.raise_delivery_errors = true
      logger.respond_to?(:silence) ? logger.silence(Logger::INFO) { message.deliver } : message.deliver
    end

    def code(kind, facts)
      @kind = kind
      @code, @browser, @address = facts.values_at(:code, :browser, :address)
      mail(to: facts[:to], from: sender, subject: Text.translate("mailer.#{kind}.subject"))
    end

    private

    def sender
      from = Pglatch.mail_from || (Devise.mailer_sender if defined?(Devise)) ||
             ("ApplicationMailer".safe_constantize || self.class).default[:from]
      return from unless from.respond_to?(:call)
      return instance_exec(&from) if from.arity.zero?

      from.call(defined?(Devise) ? Devise.default_scope : self)
    end
  end
end
