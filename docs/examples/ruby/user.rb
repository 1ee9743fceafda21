# frozen_string_literal: true

require_relative "latch"

class User < ActiveRecord::Base
  devise :database_authenticatable
  include Latch::Model
end
