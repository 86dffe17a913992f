#!/bin/sh
# Prepares what the Wine tests need under DIR, which they find through
# OSDELTA_RIGS: a Wine prefix in which Go programs start. Each test run makes
# a private prefix from it. Running this again changes nothing.
set -eu

dir=${1:?usage: rigs-wine.sh DIR}
mkdir -p "$dir"
dir=$(cd "$dir" && pwd)

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
		wine wine64 gcc-mingw-w64-x86-64-win32
fi

[ -d "$dir/wine" ] && exit 0

work=$(mktemp -d "$dir/wine.XXXXXX")
trap 'rm -rf "$work"' EXIT
export TMPDIR="$work" WINEPREFIX="$work/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
wine wineboot --init
wine winecfg -v win10
wineserver -w

# Go's runtime takes its random numbers from a DLL that Wine 8 lacks.
dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$dll" ]; then
	x86_64-w64-mingw32-gcc -shared -O2 -o "$dll" -x c - -ladvapi32 <<'C'
#include <windows.h>

BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size)
{
	return SystemFunction036(data, (ULONG)size);
}
C
fi

rm -f "$WINEPREFIX/wineserver" # it names a directory under TMPDIR
mv "$WINEPREFIX" "$dir/wine"
