name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            # A bundle needs a glibc at least as new as the one it was built on, and the runner's is too new.
            container: debian:12
          - os: macos-15
            container: ""
          - os: windows-2022
            container: ""
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y git ca-certificates binutils nodejs xvfb xdotool xclip fonts-dejavu-core \
            python-is-python3 python3-venv python3-tk libpython3.11
        env:
          DEBIAN_FRONTEND: noninteractive
      - uses: actions/checkout@v5
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Not every Windows image has it.
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - if: runner.os == 'Linux'
        run: python packaging/launch.py check
      - run: python packaging/launch.py test
      - run: python packaging/launch.py bundle
      - name: Install the .deb, run it and remove it
        if: runner.os == 'Linux'
        run: |
          apt-get install -y --no-install-recommends ./dist/notes-app-*.deb
          notes-app --version
          apt-get remove -y notes-app
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist/notes-app-*
          if-no-files-found: error
          compression-level: 0

  release:
    # A system that failed has uploaded nothing, and does not hold back the others.
    if: ${{ !cancelled() && startsWith(github.ref, 'refs/tags/v') }}
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: builds
      - name: Gather the files, with one copy of the Claude Desktop extension, which every system builds
        run: |
          mkdir files
          find builds -type f -exec cp {} files \;
      - name: Make the release, or add to it when a failed system is run again
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null; then
            gh release upload "$GITHUB_REF_NAME" files/* --clobber
          else
            gh release create "$GITHUB_REF_NAME" files/* --generate-notes
          fi
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
