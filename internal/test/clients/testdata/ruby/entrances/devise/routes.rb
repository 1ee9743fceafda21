# frozen_string_literal: true

Shop.routes.draw do
  devise_for :users, skip: :all, controllers: { sessions: "two_steps" }
  post "two_steps", to: "two_steps#create"
  %w[login own token own_code enrol rotp mail code backup_code].each do |action|
    post action, to: "shop##{action}"
  end
end
