# frozen_string_literal: true

module Pglatch
  # Finds the set-ups in which a password would go round the gate.
  module Coverage
    # Raises Misconfigured, with the fix. It sees the models that are loaded, which in production is all of them.
    def self.check!
      models = ActiveRecord::Base.descendants.select { |model| model.name && !model.abstract_class? }
      models.each do |model|
        refuse_ungated(model) unless exempt?(model)
        refuse_shared_policy(model) if model.include?(Model)
      end
    end

    # Otherwise anyone could sign up as a user with an admin's email, and clear the admin's failures by signing in.
    def self.refuse_shared_policy(model)
      other = Model::NAMES.to_a.filter_map(&:safe_constantize).find do |each|
        each.try(:latch_policy).to_s == model.latch_policy.to_s && !each.abstract_class? &&
          each.table_name != model.table_name
      end
      raise Misconfigured, "#{model} and #{other} share a policy: give each a policy of its own" if other
    end

    # The model for which the page mails a code when no failed sign-in has named one.
    def self.default_model
      Rails.application.eager_load! if Model::NAMES.empty?
      models = Model::NAMES.to_a.filter_map(&:safe_constantize).reject(&:abstract_class?)
      models.find { |model| model.latch_policy.to_s == Pglatch.policy.to_s } || models.first ||
        raise(Misconfigured, "no model is gated: add `devise :latchable` or `latchable` to one")
    end

    def self.exempt?(model) = model.ancestors.any? { |ancestor| Pglatch.ungated_models.include?(ancestor.name) }

    def self.refuse_ungated(model)
      gated = Array(model.try(:latch_comparisons)).map(&:method_name)
      uses_devise = model.respond_to?(:devise_modules) && model.method_defined?(:valid_password?)
      refuse(model, "devise :latchable") if uses_devise && gated.exclude?(:valid_password?)
      secrets = SecurePassword.secrets_of(model)
      refuse(model, "latchable") unless secrets.all? { |secret| gated.include?(:"authenticate_#{secret}") }
    end

    def self.refuse(model, line)
      raise Misconfigured, "#{model} compares passwords without Latch: add `#{line}` at the end of it, " \
                           "or name it in Pglatch.ungated_models"
    end
    private_class_method :exempt?, :refuse_ungated, :refuse
  end
end
