# shellcheck shell=bash
# Sourced by each packaging test. It leaves the test in an empty folder outside the checkout.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
here=$root/tests/packaging
work=$(mktemp -d "${TMPDIR:-/tmp}/ptxjit-user-XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
cp "$here/kernels.ptx" .

# Only the finished programs are told where ptxas is.
ptxas=${PTXJIT_PTXAS:?must name a ptxas; the Makefile sets it}
unset "${!PTXJIT_@}" "${!CUDA@}" MAKEFLAGS

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
    "$@" >"$work/log" 2>&1 && return
    cat "$work/log" >&2
    fail "$*"
}

# compiles_kernel WHAT COMMAND...: the command must write a cubin of add_one alone to out.cubin.
compiles_kernel() {
    rm -f out.cubin
    quietly env -i PTXJIT_PTXAS="$ptxas" PTXJIT_CACHE_DISABLE=1 "${@:2}"
    [[ $(head -c 4 out.cubin) == $'\x7fELF' ]] || fail "$1 wrote no cubin"
    grep -q add_one out.cubin || fail "the cubin from $1 lacks the kernel"
    ! grep -q add_two out.cubin || fail "the cubin from $1 has a kernel that was not asked for"
    echo "ok: $1"
}

# has_licences FOLDER
has_licences() {
    local name
    for name in LICENSE-MIT LICENSE-APACHE; do
        cmp "$root/$name" "$1/$name" || fail "$1 lacks $name"
    done
}

# publish_head WHAT: sets git_url to a repository of what is committed, or says that WHAT is skipped.
# It is a copy, since cargo cannot fetch from a shallow clone.
publish_head() {
    if [[ ! -e $root/.git ]]; then
        echo "SKIPPED $1, since $root is not a git repository" >&2
        return 1
    fi
    local repository=$work/${work##*/}
    local git=(env GIT_CONFIG_GLOBAL=/dev/null git -C "$repository" -c user.name=test -c user.email=)
    quietly git -C "$root" archive --prefix "${repository##*/}/" --output "$work/head.tar" HEAD
    quietly tar -xf "$work/head.tar" -C "$work"
    quietly "${git[@]}" init --initial-branch main
    quietly "${git[@]}" add --all --force
    quietly "${git[@]}" commit --message HEAD
    # shellcheck disable=SC2034
    git_url=file://$repository
}

# slices_under WHAT COMMAND...: a program on the test driver, run by the command, must be sliced.
slices_under() {
    local build=$root/build/cmake
    rm -f report
    quietly env -i LD_LIBRARY_PATH="$build/tests/as-libcuda" XDG_CACHE_HOME="$work/cache" \
        PTXJIT_SHIM_MIN_SIZE=0 PTXJIT_SHIM_COMPILE_AHEAD=0 PTXJIT_SHIM_REPORT=report \
        "${@:2}" "$build/shim-tests/ask" kernels.ptx add_one
    grep -q '"first_kernel":"add_one"' report || fail "$1 did not compile the kernel by itself"
    ! grep -q add_two report || fail "$1 compiled a kernel that was not asked for"
    echo "ok: $1"
}

# check_shim WHAT FILE
check_shim() {
    "$root/tests/shim/hooked" "$2" "$root/.tools/cuda-newer/include/cuda.h"
    slices_under "$1" LD_PRELOAD="$(realpath "$2")"
}
