# Tests the WSL driver against real WSL. The runners' timings are nested and shared, and say nothing of speed.
name: WSL

on:
  workflow_dispatch:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  real-wsl:
    name: WSL ${{ matrix.start }}
    runs-on: windows-2025
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        start: [as installed, updated from 2.6.3]
    env:
      INSTALLER: wsl.2.6.3.0.x64.msi
      INSTALLER_URL: https://github.com/microsoft/WSL/releases/download/2.6.3/wsl.2.6.3.0.x64.msi
      INSTALLER_SHA256: 562c79aba6ce9b6e9170f069d31e3717f10d76dd8bfbee39b07eae0ca4a02ca0
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod

      - name: Download an earlier release
        shell: pwsh
        run: |
          $file = Join-Path $env:RUNNER_TEMP $env:INSTALLER
          Invoke-WebRequest $env:INSTALLER_URL -OutFile $file
          if ((Get-FileHash $file).Hash -ne $env:INSTALLER_SHA256) { throw 'The installer has another hash.' }

      # osdelta never does this. It can break a WSL, but the runner is thrown away.
      - name: Install it, so that there is an update to make
        if: matrix.start != 'as installed'
        shell: pwsh
        run: |
          $file = Join-Path $env:RUNNER_TEMP $env:INSTALLER
          $installer = Start-Process msiexec.exe -ArgumentList '/i', $file, '/qn', '/norestart' -Wait -PassThru
          if ($installer.ExitCode -ne 0) { throw "msiexec ended with status $($installer.ExitCode)." }

      - name: Test
        shell: pwsh
        env:
          UPDATE: ${{ matrix.start != 'as installed' }}
        run: |
          $file = Join-Path $env:RUNNER_TEMP $env:INSTALLER
          ./.ci/wsl.ps1 -Yes -Installer $file -Update:($env:UPDATE -eq 'true')
