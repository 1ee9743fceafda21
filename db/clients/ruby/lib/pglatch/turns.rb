# frozen_string_literal: true

module Pglatch
  # Lets the checks of one budget run one at a time in this process. An attempt counts as a failure until it is
  # cleared, so right passwords that were checked together would lock their own account.
  class Turns
    PATIENCE = 10 # In seconds.

    Line = Struct.new(:turn, :waiting, :holder)

    def initialize
      @mutex = Mutex.new
      @lines = {}
    end

    # A check inside another of the same budget shares its turn.
    def take(key, &)
      line = @mutex.synchronize { (@lines[key] ||= Line.new(Concurrent::Semaphore.new(1), 0)).tap { _1.waiting += 1 } }
      line.holder == Fiber.current ? yield : hold(line, &)
    ensure
      @mutex.synchronize { @lines.delete(key) if (line.waiting -= 1).zero? } if line
    end

    private

    def hold(line)
      raise Unavailable, "a check waited #{PATIENCE} seconds for its turn" unless line.turn.try_acquire(1, PATIENCE)

      begin
        line.holder = Fiber.current
        yield
      ensure
        line.holder = nil
        line.turn.release
      end
    end
  end
end
