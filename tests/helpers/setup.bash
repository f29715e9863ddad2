# Installing and building, for the scripts that set a machine up. They run in the source's top folder.

BUILD_PACKAGES=(build-essential autoconf automake pkg-config libarchive-dev libacl1-dev libzstd-dev
    libelf-dev zlib1g-dev libssl-dev libjansson-dev patchelf squashfs-tools)

# install_packages PACKAGE...: installs the Debian packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu: make sure that you have the likes of $*" >&2
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "Installing ${missing[*]}" >&2
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# build FOLDER [CONFIGURE ARGUMENT]... builds both programs in a folder below the top.
build() {
    local folder=$1
    shift
    install_packages "${BUILD_PACKAGES[@]}"
    [[ -x configure ]] || autoreconf --install 2>&1 | { grep -v installing || true; }
    mkdir -p "$folder"
    (cd "$folder" && ../configure --quiet "$@")
    echo "Building in $folder/" >&2
    make --silent -j"$(nproc)" -C "$folder" >/dev/null
}
