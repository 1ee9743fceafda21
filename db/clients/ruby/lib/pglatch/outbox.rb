# frozen_string_literal: true

module Pglatch
  # Runs mail off the request's path, so that no reply's time tells which logins are real. It is not Active Job, whose
  # queue and log would hold the codes.
  class Outbox
    MAX_WAITING = 1000
    HEAD_START = 0.05 # In seconds. Ruby runs one thread at a time, so the reply goes first.

    def initialize
      @pool = Concurrent::ThreadPoolExecutor.new(max_threads: 2, max_queue: MAX_WAITING)
    end

    def post(&job)
      due = Concurrent.monotonic_time + HEAD_START
      @pool.post(I18n.locale) { |locale| run(due, locale, job) }
    rescue Concurrent::RejectedExecutionError
      Rails.logger.error("Latch dropped a mail, because #{MAX_WAITING} are waiting: check the mail server's speed.")
    end

    # Waits until all that was posted has run, for at most so many seconds.
    def drain(seconds)
      deadline = Concurrent.monotonic_time + seconds
      sleep(0.01) while @pool.completed_task_count < @pool.scheduled_task_count && Concurrent.monotonic_time < deadline
    end

    private

    def run(due, locale, job)
      sleep((due - Concurrent.monotonic_time).clamp(0, HEAD_START))
      Rails.application.executor.wrap { I18n.with_locale(locale, &job) }
    rescue StandardError, ScriptError => e
      fix = e.is_a?(Unavailable) ? "" : " Check config.action_mailer's delivery settings and Pglatch.mail_from."
      cause = e.message.scrub.gsub(Text::CODE, "[code]")
      Rails.logger.error("Latch could not send a mail: #{e.class}: #{cause.inspect}.#{fix}")
    end
  end
end
