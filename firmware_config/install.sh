#!/bin/bash
# Installs or updates the edge-tracker service on 64-bit Raspberry Pi OS.
set -euo pipefail
umask 022

readonly usage="usage: sudo $0 [--web | --no-web] [--board zero2w|pi4|pi5]
  --web, --no-web  turn the web page on for the local network, or leave it as it is, without asking
  --board          whose settings to start from (default: this board's)
Settings, saved targets and logs that are already there are kept."
readonly name=edge-tracker
readonly venv=/opt/$name settings=/etc/$name/settings.toml
here=$(dirname "$(realpath "$0")")
web=ask board=

say() { printf '\n== %s\n' "$*"; }
refuse() {
    echo "error: $1" >&2
    exit "${2:-1}"
}
systemd_runs() { [[ -d /run/systemd/system ]]; }
is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

read_options() {
    while (($#)); do
        case $1 in
        --web) web=yes ;;
        --no-web) web=no ;;
        --board)
            board=${2:-}
            [[ $board =~ ^(zero2w|pi4|pi5)$ ]] || refuse "--board takes zero2w, pi4 or pi5" 2
            shift
            ;;
        -h | --help) echo "$usage" && exit ;;
        *) refuse "unknown option $1"$'\n'"$usage" 2 ;;
        esac
        shift
    done
}

check_system() {
    command -v dpkg >/dev/null || refuse "this installer is for Raspberry Pi OS and Debian"
    # Not uname: the 32-bit OS runs a 64-bit kernel on newer boards.
    [[ $(dpkg --print-architecture) == *64 ]] ||
        refuse "this is a 32-bit OS, for which numba is not built. Write Raspberry Pi OS (64-bit) to the card."
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        refuse "this needs Python 3.11 or newer: Raspberry Pi OS Bookworm or later"
    ((EUID == 0)) || refuse "run this with sudo"
}

offer_web_page() {
    if [[ $web == ask && ! -e $settings && -t 0 ]]; then
        echo "The web page shows the camera's picture and lets you choose the target. Only its secret link opens it."
        read -r -p "Turn it on for the local network? [y/N] " answer
        [[ $answer != [yY]* ]] || web=yes
    fi
}

install_system_packages() {
    local package absent=()
    for package in passwd python3-venv python3-numpy python3-picamera2; do
        is_installed "$package" || absent+=("$package")
    done
    ((${#absent[@]})) || return 0
    say "Installing ${absent[*]}"
    apt-get update --quiet
    if ! apt-cache show python3-picamera2 >/dev/null 2>&1; then
        echo "warning: this OS has no python3-picamera2, so only USB cameras and streams will work" >&2
        unset 'absent[-1]'
    fi
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${absent[@]}"
}

stop_service() {
    if systemd_runs && systemctl is-active --quiet $name; then
        systemctl stop $name
        # Should the update fail, as with no network, the version that is there runs on.
        trap 'systemctl start --no-block $name' EXIT
    fi
}

install_program() {
    say "Installing the program in $venv"
    local python_version numpy_version
    read -r python_version numpy_version < <(
        /usr/bin/python3 -I -c 'import numpy, sysconfig; print(sysconfig.get_python_version(), numpy.__version__)'
    )
    if [[ ! -d $venv/lib/python$python_version/site-packages/pip ]]; then
        /usr/bin/python3 -m venv --clear --system-site-packages $venv
    fi
    # Left alone, pip would bring a newer NumPy for OpenCV, and picamera2 would no longer load.
    # /tmp can lie in memory, of which a Zero 2 W has too little for the downloads.
    TMPDIR=/var/tmp $venv/bin/python -I -m pip install --no-cache-dir --only-binary=:all: \
        "numpy==$numpy_version" "$here/.."
    ln -sfn $venv/bin/$name /usr/local/bin/$name
}

create_user() {
    getent passwd $name >/dev/null ||
        useradd --system --user-group --home-dir /var/lib/$name --no-create-home --shell /usr/sbin/nologin $name
    # The unit names these groups, for servos, and only Raspberry Pi OS has them already.
    groupadd --system --force gpio
    groupadd --system --force i2c
    usermod --append --groups video,dialout,gpio,i2c $name
    install --directory --owner=$name --group=$name --mode=0700 /var/lib/$name
    install --directory --owner=$name --group=$name /var/cache/$name /var/log/$name
}

this_board() {
    case $(tr -d '\0' 2>/dev/null </sys/firmware/devicetree/base/model) in
    *"Pi 5"* | *"Compute Module 5"*) echo pi5 ;;
    *"Pi 4"* | *"Compute Module 4"*) echo pi4 ;;
    *) echo zero2w ;;
    esac
}

install_settings() {
    if [[ -e $settings ]]; then
        say "Keeping your settings in $settings"
    else
        board=${board:-$(this_board)}
        say "Writing the $board settings to $settings"
        install -D --group=$name --mode=0640 "$here/settings/$board.toml" $settings
    fi
    if [[ $web == yes ]] && ! grep -Eq '^\s*(web\.)?listen\s*=' $settings; then
        sed -i 's/^# \(listen = "0.0.0.0:8080"\)/\1/' $settings
        grep -q '^listen' $settings ||
            echo "warning: to turn the page on, put listen = \"0.0.0.0:8080\" under [web] in $settings" >&2
    fi
}

warm_cache() {
    say "Compiling the tracker for this board, which can take several minutes"
    # The installed doctor works as the service's user, in the service's folders.
    $venv/bin/$name doctor cache
    $venv/bin/$name doctor golden || echo "warning: going on, but this board's tracks may not replay elsewhere" >&2
}

start_service() {
    say "Starting the service"
    install -D --mode=0644 "$here/$name.service" /etc/systemd/system/$name.service
    systemctl enable --quiet $name
    trap - EXIT
    if systemd_runs; then
        systemctl daemon-reload
        systemctl restart $name || true # The doctor says why.
    fi
    $venv/bin/$name doctor service camera port broker rig web ||
        echo "Installed. Mend what is marked FAIL, then run: sudo $name doctor"
}

read_options "$@"
check_system
offer_web_page
install_system_packages
stop_service
install_program
create_user
install_settings
warm_cache
start_service
