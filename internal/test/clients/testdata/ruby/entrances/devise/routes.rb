# frozen_string_literal: true

Shop.routes.draw do
  devise_for :users, skip: :all
  %w[login own own_code enrol rotp mail code backup_code].each { |action| post action, controller: :shop, action: }
end
