name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The editor tests make a network namespace, and use Debian's Chromium.
    container:
      image: node:20-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci
      - run: npm run test:portable

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, other-systems]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run package
      - uses: actions/attest-build-provenance@v2
        with:
          subject-path: |
            turnback.vsix
            turnback.tgz
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes turnback.vsix turnback.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
