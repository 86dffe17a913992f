#!/bin/sh
# Unpacks Debian 12's two cloud kernels under DIR, for the tests that boot
# guests. Nothing is installed. apt's package lists must be up to date.
#
#   DIR/kernels/VERSION/   the package
#   DIR/vmlinuz-VERSION    a link to its image
set -eu

mkdir -p "${1:?usage: rigs-qemu.sh DIR}/kernels"
cd "$1"
work=$(mktemp -d "$PWD/download.XXXXXX")
trap 'rm -rf "$work"' EXIT

unpack() {
	version=$1 meta=$2
	[ -e "vmlinuz-$version" ] && return
	package=$(apt-cache depends "$meta" | awk '$1 == "Depends:" && $2 ~ /^linux-image-/ { print $2; exit }')
	if [ -z "$package" ]; then
		echo "apt does not know $meta: run apt-get update, on Debian 12" >&2
		exit 1
	fi
	(cd "$work" && apt-get -q -o APT::Sandbox::User="$(id -un)" download "$package")
	dpkg-deb -x "$work/$package"_*.deb "$work/$version"
	rm -rf "kernels/$version"
	mv "$work/$version" "kernels/$version"
	ln -sf "kernels/$version"/boot/vmlinuz-* "vmlinuz-$version"
}

unpack 6.1 linux-image-cloud-amd64
unpack 6.12 linux-image-6.12-cloud-amd64
