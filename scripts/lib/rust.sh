# Builds the server and its page. Sourced after common.sh.

wasm_target=wasm32-unknown-unknown

# Cargo itself checks the compiler against `rust-version`.
require_rust() {
  has_command cargo || die "Rust 1.100 or later is required. Install it with rustup (https://rustup.rs) and try again."
  [ -d "$(rustc --print sysroot)/lib/rustlib/$wasm_target" ] ||
    { has_command rustup && rustup target add "$wasm_target" >&2; } ||
    die "The Rust target $wasm_target is missing. Run 'rustup target add $wasm_target' and try again."
}

# build_server [CARGO ARGUMENTS]: prints the path of the binary, which depends on cargo's configuration.
build_server() {
  (cd "$root" && SWITCHBACK_SKIP_PAGE=0 cargo build --locked --message-format json-render-diagnostics "$@") |
    sed -n 's/.*"executable":"\([^"]*\/switchback\)".*/\1/p'
}

# Prints the path of the release binary. The subshell keeps binaryen off the caller's PATH.
build_release_server() (
  require_rust
  # conda-forge comes first because a distribution's wasm-opt may be too old for server/build/wasm.rs.
  use_conda_package binaryen || has_command wasm-opt || log "wasm-opt (binaryen) is not on PATH, so the page will be larger."
  build_server --release --package switchback
)
