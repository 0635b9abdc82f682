#!/usr/bin/env bash
# Runs the README's program from an empty crate outside the checkout, as a new user would.
#
#   scripts/new-user.sh [git] [renamed] [archives]
#
# git       depends on a git URL
# renamed   the same, under another name
# archives  depends on what `cargo package --workspace` makes
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$scratch/target

# A repository of its own, so that changes that are not yet committed are tried too.
source=$scratch/source
git init --quiet "$source"
git -C "$source" --work-tree="$checkout" add --all
git -C "$source" -c user.name=test -c user.email= commit --quiet --no-gpg-sign --message "Snapshot"
git -C "$source" checkout --quiet -- .

new_crate() {
    cargo new --quiet --vcs none "$scratch/with_$1"
    cd "$scratch/with_$1"
    awk '/^```/ && inside { exit } inside; /^```rust/ { inside = 1 }' "$source/README.md" >src/main.rs
}

add_archives() {
    (cd "$source" && cargo package --quiet --workspace --no-verify)
    printf 'asc-vf = "*"\n\n[patch.crates-io]\n' >>Cargo.toml
    for name in asc-vf asc-ir asc-jit asc-macros asc-runtime; do
        mkdir "$scratch/$name"
        tar -xf "$CARGO_TARGET_DIR/package/$name"-*.crate -C "$scratch/$name" --strip-components=1
        echo "$name = { path = \"../$name\" }" >>Cargo.toml
    done
}

for way in ${*:-git renamed archives}; do
    new_crate "$way"
    case $way in
    git) cargo add asc-vf --git "file://$source" ;;
    renamed)
        cargo add asc-vf --git "file://$source" --rename vf
        sed -i.old 's/asc_vf::/vf::/g' src/main.rs
        ;;
    archives) add_archives ;;
    *) echo "unknown way \`$way\`: use git, renamed or archives" >&2 && exit 2 ;;
    esac
    cargo rustc -- --deny warnings --forbid unsafe_code
    "$CARGO_TARGET_DIR/debug/with_$way"
    echo "$way: the README's program ran"
done
