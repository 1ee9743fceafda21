GOLANGCI_LINT_VERSION := 2.15.0
GOLANGCI_LINT ?= bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
PACKAGES ?= ./...
# For each package. Go's own ten minutes can run out on a slow or busy machine.
TEST_TIMEOUT ?= 30m
BENCH ?= .
# A folder for the benchmarks' charts, such as docs/images. Absolute, since each package runs in its own.
override LATCH_BENCH_CHARTS := $(abspath $(LATCH_BENCH_CHARTS))
export LATCH_BENCH_CHARTS
# A package's benchmarks can take far longer than its tests.
GO_BENCH = go test -run '^$$' -timeout 3h -bench '$(value BENCH)'
# For each fuzz target: a count, so that a slow machine tries as many inputs as a fast one. A time such as 10m works too.
FUZZ_TIME ?= 20000x
# The tests leave go vet to `make check`.
GO_RACE = go test -race -vet=off -count=1 -timeout $(TEST_TIMEOUT)
# Hashing is slow under the race detector, so the larger packages run only their concurrent tests, picked by name.
RACE_TESTS ?= TimesAtOnce|RequestsAtOnce|CallersShare|Unicode|WrongCodes|TwoServers|Shutdown|Scrapes

.PHONY: help run test race bench fuzz check generate install postgres

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' Makefile

run: postgres ## Start Latch on a private PostgreSQL, with a demo account
	go build -o bin/latch ./cmd/latch
	@exec bin/latch serve --dev

test: postgres ## Run the tests, and list any that were skipped and why
	go tool gotestsum --format standard-quiet -- -vet=off -count=1 -timeout $(TEST_TIMEOUT) $(PACKAGES)

race: postgres ## Run the tests of concurrent code under the race detector
	$(GO_RACE) ./internal/auth/... ./internal/mail/...
	$(GO_RACE) -run '$(RACE_TESTS)' ./internal/credential/breach ./internal/test/flows

fuzz: ## Run each fuzz target briefly
	@grep -rHo --include '*_test.go' '^func Fuzz[A-Za-z0-9_]*' cmd internal | while IFS=': ' read -r file _ target; do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 100x "./$${file%/*}" || exit; \
	done

bench: postgres ## Run the benchmarks, or those matching BENCH=regexp; .ci/install-bench adds the peers
	@.ci/describe-machine
	$(GO_BENCH) -v -benchtime 1x ./internal/test/bench/sqlbench
	$(GO_BENCH) -v -benchtime 1x ./internal/test/bench/httpbench
	$(GO_BENCH) ./internal/credential/breach
	$(GO_BENCH) ./internal/test/gate
	$(GO_BENCH) -benchtime 1x ./cmd/latch

check: postgres $(GOLANGCI_LINT) ## Check that generated code is current; lint Go and SQL
	go run ./internal/store/generate -check
	go tool sqlc diff
	go vet ./...
	$(GOLANGCI_LINT) run --build-tags plpgsql_check
	go test -count=1 -tags plpgsql_check -run '^TestPlpgsqlCheck$$' ./internal/store

generate: postgres ## Rebuild the next migration, sql/schema.sql and db/ after editing sql/ or queries/
	go run ./internal/store/generate
	go tool sqlc generate

install: ## Install the latch command in Go's bin folder
	go install ./cmd/latch

postgres:
	@.ci/need-postgres

bin/golangci-lint-%/golangci-lint:
	GOBIN="$$PWD/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*
