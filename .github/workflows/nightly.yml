# A campaign over several machines. Findings are kept from night to night, and only a new bug fails the run.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two runs at once would each take the other's findings for new.
concurrency: nightly

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked
      - uses: actions/upload-artifact@v4
        with:
          name: hlslsmith
          path: target/release/hlslsmith
          overwrite: true

  fuzz:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: [builtin, clang, glslang, slang, spirv-opt]
        shard: [0/4, 1/4, 2/4, 3/4]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v4
        with:
          name: hlslsmith
      - run: chmod +x hlslsmith && ./hlslsmith setup
      # Exit status 1 means findings. Whether they are new is for the merge to say.
      - name: Fuzz
        env:
          TARGET: ${{ matrix.target }}
          SHARD: ${{ matrix.shard }}
        run: ./hlslsmith fuzz --target "$TARGET" --shard "$SHARD" --seed "$GITHUB_RUN_NUMBER" --time 45m || test $? -eq 1
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ strategy.job-index }}
          path: findings
          overwrite: true

  merge:
    needs: [build, fuzz]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: hlslsmith
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: actions/cache/restore@v4
        with:
          path: findings
          key: findings-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: findings-
      - name: Merge, and fail on new bugs
        run: chmod +x hlslsmith && ./hlslsmith merge shards/* --out findings --only-new --summary "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        run: ./hlslsmith report findings
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: findings
          key: findings-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: findings
          overwrite: true
