# frozen_string_literal: true

require "monitor"

module Pglatch
  # Lets the checks of one budget run one at a time in this process. An attempt counts as a failure until it is
  # cleared, so right passwords that were checked together would lock their own account.
  class Turns
    Line = Struct.new(:monitor, :waiting)

    def initialize
      @mutex = Mutex.new
      @lines = {}
    end

    def take(key, &)
      line = @mutex.synchronize { (@lines[key] ||= Line.new(Monitor.new, 0)).tap { |joined| joined.waiting += 1 } }
      line.monitor.synchronize(&)
    ensure
      @mutex.synchronize { @lines.delete(key) if (line.waiting -= 1).zero? } if line
    end
  end
end
