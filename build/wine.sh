#!/usr/bin/env bash
# Runs a command with a Wine server, and a Windows of its own, in which Go programs can start.
#
# Usage: build/wine.sh COMMAND...
set -euo pipefail
source "$(dirname "$0")/common.sh"
export WINEPREFIX=$tools/wine WINEDEBUG=-all
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll

mkdir -p "$WINEPREFIX"
# A server that a test starts would keep the test's output open, and go test would wait for that.
wineserver -p >/dev/null 2>&1
trap 'wineserver -k' EXIT
wineboot >/dev/null 2>&1

# Go's runtime needs this function, which Wine 8 lacks.
[ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -xc -o "$library" - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
C
"$@"
