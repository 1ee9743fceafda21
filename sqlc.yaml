version: "2"
sql:
  - engine: postgresql
    # The tables and today's functions. Given the generated migrations, sqlc would keep stale signatures.
    schema:
      - sql/schema.sql
      - sql/functions/*/*.sql
      - sql/functions/*/*/*.sql
      - sql/views
    queries: queries
    gen:
      go:
        package: db
        out: db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        emit_empty_slices: true
        emit_json_tags: true
        omit_unused_structs: true
        initialisms: [id, ip, pin, totp]
        rename:
          latch_claim_result: Claim
          latch_finish_result: Finish
          latch_status_result: Status
          latch_password_result: ClaimedPassword
          latch_session_result: Session
          latch_letter_result: Letter
          latch_link_result: Link
          latch_take_back_result: TakeBack
          latch_pending_result: Pending
          latch_factor_result: Factor
          latch_sealed_result: SealedSecret
          latch_factors_result: Factors
          latch_listed_session_result: ListedSession
          latch_passkey: Passkey
          latch_account_result: Account
          latch_finding_result: Finding
          latch_note_result: Note
          latch_diagnosis_result: Diagnosis
          latch_siege_codes_result: SiegeCodes
          latch_forced_reset_result: ForcedReset
          latch_sign_in_result: SignIn
          latch_activity_result: Activity
          latch_network_result: Network
          latch_suspect_result: Suspect
          latch_confirmation_result: Confirmations
          latch_detection_result: Detection
          latch_suggested_ban_result: SuggestedBan
          latch_alert_post_result: AlertPost
          latch_ban_problem_result: BanProblem
        overrides:
          - { db_type: uuid, go_type: github.com/google/uuid.UUID }
          - { db_type: uuid, nullable: true, go_type: { import: github.com/google/uuid, type: UUID, pointer: true } }
          - { db_type: timestamptz, go_type: time.Time }
          - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
