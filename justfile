# Every task. `just` lists them, and `just tools` installs what they need on Debian.

tools_folder := env("XDG_CACHE_HOME", home_directory() / ".cache") / "rps-ci"
export PATH := tools_folder / "python/bin" + PATH_VAR_SEP + tools_folder / "conda/bin" + PATH_VAR_SEP + env("PATH")

set shell := ["bash", "-euo", "pipefail", "-c"]

[private]
default:
    @just --list --unsorted

# Installs the linters and the programs that the tests use. Needs Debian, root and micromamba.
tools:
    source .ci/tools && install_tools

# Formats all the code.
fmt:
    cargo fmt
    cd fuzz && cargo fmt
    buf format --write
    ruff format .
    biome format --write

# Runs every linter.
lint: lint-rust lint-proto lint-python lint-page lint-workflows

lint-rust:
    cargo fmt --check
    cd fuzz && cargo fmt --check
    cargo clippy --locked --all-targets -- -D warnings
    cargo clippy --locked -p rps-client --no-default-features -- -D warnings
    cargo deny --locked check bans licenses sources

lint-proto:
    buf lint
    buf format --diff --exit-code
    buf breaking --against proto/released.binpb

lint-python: python-stubs
    ruff check .
    ruff format --check .
    git ls-files -z '*.py' ':!tests' | xargs -0 mypy

# conda-forge's tsc finds itself by CONDA_PREFIX.
[doc]
lint-page:
    biome ci --error-on-warnings
    CONDA_PREFIX={{ tools_folder }}/conda tsc -p server/web
    tests/page/old-browsers/run

# Lints the GitHub workflows, and the scripts that they run.
lint-workflows:
    actionlint
    shellcheck --external-sources release/archives release/lint release/publish

# Generates the modules that examples/client.py imports.
python-stubs:
    python -m grpc_tools.protoc -I proto --python_out=examples --pyi_out=examples \
        --grpc_python_out=examples proto/rps/v1/*.proto

# Runs the tests that need only Rust.
test *arguments:
    cargo test --workspace {{ arguments }}

# Tests the page's pure modules, with no browser.
test-page-modules:
    node --test tests/page/unit/*.test.js

# Plays the page in Chromium, Firefox and WebKit. Arguments go to pytest.
test-page *arguments:
    tests/page/run {{ arguments }}

# Runs the storage and service tests on PostgreSQL.
test-postgres:
    tests/postgres/run

# Upgrades from the released server, with the released client playing.
test-upgrade:
    tests/upgrade/run

# Checks that a program written against the released rps-client still builds.
test-semver:
    tests/semver/run

# Runs the commands of the README and the docs as typed.
test-docs:
    tests/docs/run

# Runs bots in other languages, and a short benchmark of the champion.
test-bots:
    tests/bots/run

# Checks that every self-play kernel of this CPU was tested.
test-kernels:
    tests/kernels/run

# Tests the compose files and the chat example, with no container.
test-deploy:
    cargo build --quiet --workspace --all-targets
    pytest tests/compose tests/chat_bot

# Plays through nginx, Caddy and HAProxy, and validates the files in deploy/. Arguments go to pytest.
test-proxies *arguments:
    tests/proxies/run {{ arguments }}

# Generates a Go client as the docs say to.
test-go:
    tests/go/run

# Builds the image, and calls it with every client that the docs show.
test-docker: python-stubs
    tests/docker/run

# Breaks the parts of the cluster in turn while people play.
test-cluster: python-stubs
    tests/cluster/run

# The steps after the linters take turns. Chromium drops its requests whenever Docker changes a
# network interface, and the container tests need a quiet machine.
[doc("Runs all that CI does.")]
ci: lint-proto lint-python lint-page lint-workflows test-page-modules test-and-build-image test-page-and-lint test-docker test-cluster

# These tests often wait, so the image is built beside them.
[parallel]
[private]
test-and-build-image: test-without-browsers-or-containers build-test-image

[private]
test-without-browsers-or-containers: test test-kernels test-docs test-deploy test-bots test-postgres test-go test-upgrade

[private]
build-test-image:
    source .ci/tools && source tests/support/containers

[parallel]
[private]
test-page-and-lint: test-page test-proxies lint-rust-when-idle

# The linters take only the CPU that the tests leave idle. They have their own build folder, or the
# tests would wait for cargo's lock.
[private]
lint-rust-when-idle:
    CARGO_TARGET_DIR=target/lint chrt --idle 0 just lint-rust

# Runs the benchmarks. docs/performance.md has their arguments.
bench *arguments:
    cargo bench --bench speed -- {{ arguments }}

# Fuzzes every parser. fuzz/README.md has the arguments.
fuzz *arguments:
    fuzz/run {{ arguments }}

# Builds the archives for the given targets, or for Linux and Windows, in target/archives.
archives *targets:
    release/archives {{ targets }}

# Runs a step of the release workflow, on GitHub.
publish step:
    release/publish {{ step }}

# Runs what only a release needs: the library's API, the packages, other targets, the archives and fuzzing.
release-check: build-for-release
    release/check
    fuzz/run 30

# Neither half keeps two cores busy by itself.
[parallel]
[private]
build-for-release: archives check-library-and-other-targets

[private]
check-library-and-other-targets: test-semver
    tests/packages/run
    release/lint x86_64-pc-windows-gnu
    release/lint aarch64-apple-darwin
    tests/kernels/run --emulate-arm
