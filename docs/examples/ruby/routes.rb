# frozen_string_literal: true

Rails.application.routes.draw do
  devise_for :users, skip: :all
  %w[login code password reset].each { |action| post action, controller: :demo, action: }
  get "basic", to: "demo#basic"
end
