# Coverage-guided fuzzing of hlslsmith's own code, with the targets in fuzz/.
name: ClusterFuzzLite

on:
  pull_request:
  schedule:
    - cron: "43 4 * * *"

permissions:
  actions: read
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: ${{ github.event_name == 'schedule' && 'batch' || 'code-change' }}
          fuzz-seconds: ${{ github.event_name == 'schedule' && 3600 || 600 }}
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
