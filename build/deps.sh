#!/usr/bin/env bash
# Unpacks Debian's three generations of libpthreadpool0 under
# third_party/pthreadpool/<architecture>/<suite>/, without root and without
# touching the system's apt state. If one cannot be downloaded, the script says
# so and still succeeds, since the other scripts choose among those that are there.
#
# Usage: build/deps.sh [Debian architecture]
set -euo pipefail
source "$(dirname "$0")/common.sh"

if ! command -v apt-get >/dev/null || ! command -v dpkg >/dev/null; then
	exit 0
fi
architecture=${1:-$(dpkg --print-architecture)}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# debian_mirror prints the address of the Debian mirror that the system uses.
debian_mirror() {
	# shellcheck disable=SC2016 # apt expands these fields itself.
	local format='$(REPO_URI)'
	{
		apt-get indextargets --format "$format" 'Label: Debian'
		# Before the first "apt-get update" no label is known yet.
		apt-get indextargets --no-release-info --format "$format" | grep '/debian/$'
	} 2>/dev/null | sed -n 1p
}

# unpack SUITE MIRROR DIRECTORY downloads and unpacks one library. apt keeps its lists and its
# cache in DIRECTORY.
unpack() {
	local suite=$1 mirror=$2 state=$3
	mkdir -p "$state/lists/partial" "$state/cache" "$state/none" &&
		touch "$state/status" || return
	echo "deb [arch=$architecture signed-by=$keyring] $mirror $suite main" >"$state/sources.list"
	local apt=(apt-get -qq
		-o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status"
		-o "Dir::Cache=$state/cache" -o "Dir::Etc::SourceList=$state/sources.list"
		-o "Dir::Etc::SourceParts=$state/none" -o "APT::Architecture=$architecture"
		-o "APT::Architectures=$architecture" -o Acquire::Languages=none
		-o "APT::Sandbox::User=$(id -un)" -o Acquire::http::Timeout=20)
	"${apt[@]}" update &&
		(cd "$state" && "${apt[@]}" download libpthreadpool0) &&
		dpkg -x "$state"/libpthreadpool0_*.deb "$state/unpacked" &&
		mkdir -p "$unpacked/$architecture" &&
		mv "$state/unpacked" "$unpacked/$architecture/$suite"
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for suite in "${suites[@]}"; do
	[ -d "$unpacked/$architecture/$suite" ] && continue
	mirror=${mirror:-$(debian_mirror || true)}
	if [ -z "$mirror" ] || [ ! -r "$keyring" ]; then
		echo "deps: apt knows no Debian mirror or keyring here, so no libpthreadpool0 is unpacked"
		break
	fi
	if unpack "$suite" "$mirror" "$scratch/$suite" >"$scratch/log" 2>&1; then
		echo "deps: unpacked $suite's libpthreadpool0 for $architecture"
	else
		echo "deps: $suite's libpthreadpool0 could not be had: $(tail -n 1 "$scratch/log")"
	fi
done
