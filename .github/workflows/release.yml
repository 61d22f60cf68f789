name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

jobs:
  create:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: taiki-e/create-gh-release-action@v1
        with:
          token: ${{ github.token }}

  # action.yml downloads these archives by their names.
  binaries:
    needs: create
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest image, so that the binary asks for an old C library. Workers load libraries, which rules out musl.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, name: Linux-X64 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, name: Windows-X64 }
          - { os: macos-latest, target: aarch64-apple-darwin, name: macOS-ARM64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: cargo run --release --locked --target ${{ matrix.target }} -- fuzz --cases 2000
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: hlslsmith
          target: ${{ matrix.target }}
          archive: hlslsmith-${{ matrix.name }}
          include: LICENSE-APACHE,LICENSE-MIT
          tar: all
          zip: windows
          checksum: sha256
          locked: true
          token: ${{ github.token }}
