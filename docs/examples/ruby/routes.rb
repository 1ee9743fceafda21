# frozen_string_literal: true

Rails.application.routes.draw do
  devise_for :users, skip: :all
  post "login", to: "sessions#create"
  post "password", to: "sessions#update"
end
