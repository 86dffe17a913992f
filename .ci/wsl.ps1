<#
.SYNOPSIS
Tests osdelta against this machine's real WSL. It needs Go and WSL 2, and no administrator.

.DESCRIPTION
The tests run in scratch Alpine distros, swap .wslconfig and put it back, and run `wsl --shutdown`
many times, which stops all your distros. Alpine's root file system (3 MB) is downloaded.

.PARAMETER Installer
A release's wsl.VERSION.msi, to boot its kernel. It is not installed.

.PARAMETER Update
Let `osdelta upgrade` really update WSL, which cannot be undone.

.PARAMETER Yes
Do not ask first.
#>
param([string]$Installer, [switch]$Update, [switch]$Yes)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

function Invoke-Go {
    go @args
    if ($LASTEXITCODE -ne 0) { throw "go $args ended with status $LASTEXITCODE" }
}

if (-not $Yes -and (Read-Host 'This stops all your WSL distros and Docker Desktop. Go on? [y/N]') -ne 'y') { exit 1 }

$variables = 'CGO_ENABLED', 'GOOS', 'OSDELTA_REAL_WSL', 'OSDELTA_REAL_WSL_UPDATE'
$saved = $variables | ForEach-Object { @{ Name = $_; Value = [Environment]::GetEnvironmentVariable($_) } }
$dir = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) "osdelta-wsl-$PID")).FullName
try {
    if ($Installer) { Copy-Item -LiteralPath $Installer $dir }
    Push-Location (Split-Path $PSScriptRoot)

    $arch = Invoke-Go env GOHOSTARCH
    $machine = @{ amd64 = 'x86_64'; arm64 = 'aarch64' }[$arch]
    $url = "https://dl-cdn.alpinelinux.org/alpine/v3.23/releases/$machine/alpine-minirootfs-3.23.0-$machine.tar.gz"
    $rootfs = Join-Path $dir rootfs.tar.gz
    Invoke-WebRequest -UseBasicParsing $url -OutFile $rootfs
    Invoke-WebRequest -UseBasicParsing "$url.sha256" -OutFile "$rootfs.sha256"
    if ((Get-FileHash $rootfs).Hash -ne (Get-Content "$rootfs.sha256").Split(' ')[0]) { throw "$url came damaged" }

    $env:CGO_ENABLED = '0'
    $env:GOOS = 'linux'
    Invoke-Go build -o (Join-Path $dir "osdelta-linux-$arch") ./cmd/osdelta
    $env:GOOS = 'windows'
    Invoke-Go build -o (Join-Path $dir osdelta.exe) ./cmd/osdelta

    $env:OSDELTA_REAL_WSL = $dir
    $env:OSDELTA_REAL_WSL_UPDATE = if ($Update) { '1' } else { $null }
    Invoke-Go test -v -count 1 -p 1 -timeout 60m ./internal/wsl/host ./internal/wsl/journal ./internal/target/wsl
} finally {
    Pop-Location
    $saved | ForEach-Object { [Environment]::SetEnvironmentVariable($_.Name, $_.Value) }
    Remove-Item -Recurse -Force $dir
}
