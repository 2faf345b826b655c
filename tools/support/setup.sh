# shellcheck shell=bash
# Set-up that the scripts share. They source this from the root of the repository.

build_packages=(
    gcc g++ libc6-dev meson ninja-build pkg-config
    libyaml-dev libjansson-dev libfftw3-dev libopenblas-dev libsndfile1-dev
    libcsv-dev libhdf5-dev libmatio-dev zlib1g-dev libpng-dev libtiff-dev libexpat1-dev
    libcairo2-dev fonts-dejavu-core fonts-liberation graphviz
    ocl-icd-opencl-dev pocl-opencl-icd libvkfft-dev libclblast-dev libopenmpi-dev openmpi-bin
)

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# Runs a command while no other script does so, since CI runs several at once.
alone() {
    flock "${BASH_SOURCE[0]}" "$@"
}

# Looks where engine/device/cuda/meson.build does.
has_cuda_toolkit() {
    local root
    for root in "${CUDA_HOME-}" "${CUDA_PATH-}" /usr/local/cuda /usr; do
        [[ ! -e $root/include/cuda_runtime_api.h ]] || return 0
    done
    command -v nvcc >/dev/null
}

# Prints those of its arguments that no installed package is or provides.
missing_packages() {
    local installed package
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides}\n' |
        sed -n 's/^installed //p' | tr -s ', ' '\n')
    for package in "$@"; do
        grep --quiet --line-regexp --fixed-strings "$package" <<<"$installed" || echo "$package"
    done
}

install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        say "This is not Debian or Ubuntu, so nothing is installed. Needed are the equals of: $*"
        return
    fi

    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "there is no sudo, so have root run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi

    say "Installing ${missing[*]}"
    # One broken source fails the update, though the packages may come from another.
    alone "${apt[@]}" update || say "Some package lists could not be updated"
    alone "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
        die "could not install the packages; have root run: apt-get install ${missing[*]}"
}

# Usage: copy_source FOLDER
# The files that git tracks, as they are now.
copy_source() {
    mkdir -p "$1"
    git ls-files -z | tar --create --null --files-from=- --ignore-failed-read | tar --extract -C "$1"
}

# Usage: configure FOLDER [MESON OPTION]...
# Looks for the libraries and the toolkit afresh each time, since they come and go.
configure() {
    local folder=$1 again=() log
    shift
    install_packages "${build_packages[@]}"
    say "Configuring $folder"
    if [[ -e $folder/build.ninja ]]; then
        # This fails on a folder from another version of Meson, which setup then renews.
        meson configure --clearcache "$folder" >/dev/null || true
        again=(--reconfigure)
    fi
    log=$(meson setup "${again[@]}" "$@" "$folder" 2>&1) || die "Meson failed:"$'\n'"$log"
}
