name: hlslsmith
description: Fuzz an HLSL-to-SPIR-V compiler, and fail on new bugs

inputs:
  target:
    description: The compiler, as --target takes it, such as dxc=build/bin/dxc
    required: true
  baseline:
    description: An older build. Only what it gets right and the target does not fails the step.
    default: ""
  time:
    description: How long to fuzz
    default: 10m
  args:
    description: Further arguments for `hlslsmith fuzz`, one to a line
    default: ""
  setup:
    description: Whether to run `hlslsmith setup`, which installs spirv-val and lavapipe to confirm findings
    default: "true"
  keep:
    description: >-
      Whether to keep findings from run to run in the cache, so that each bug fails one run only.
      A run with a baseline never keeps them.
    default: "true"
  name:
    description: The name of the artifact and the cache. Give each job of a matrix its own.
    default: hlslsmith-findings

outputs:
  findings:
    description: The findings folder, with the report in index.html
    value: ${{ runner.temp }}/${{ inputs.name }}

runs:
  using: composite
  steps:
    - name: Install hlslsmith
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        archive=hlslsmith-$RUNNER_OS-$RUNNER_ARCH.tar.gz
        mkdir -p "$RUNNER_TEMP/hlslsmith/bin"
        cd "$RUNNER_TEMP/hlslsmith/bin"
        if [[ $REF == v[0-9]* ]] && gh release download "$REF" --repo "$REPOSITORY" --pattern "$archive" --clobber; then
          tar -xzf "$archive"
        else
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/hlslsmith"
        fi
        echo "$RUNNER_TEMP/hlslsmith/bin" >> "$GITHUB_PATH"

    - if: inputs.setup == 'true'
      uses: mamba-org/setup-micromamba@v2
    - if: inputs.setup == 'true'
      name: Install the outside tools
      shell: bash
      run: hlslsmith setup || echo "::warning::Some tools are missing, so findings may not be confirmed"

    - if: inputs.keep == 'true' && inputs.baseline == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}
        key: ${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}/

    - id: fuzz
      name: Fuzz
      shell: bash
      env:
        TARGET: ${{ inputs.target }}
        BASELINE: ${{ inputs.baseline }}
        TIME: ${{ inputs.time }}
        ARGS: ${{ inputs.args }}
        OUT: ${{ runner.temp }}/${{ inputs.name }}
      run: |
        args=(--target "$TARGET" --time "$TIME" --out "$OUT" --only-new --summary "$GITHUB_STEP_SUMMARY")
        if [[ -n $BASELINE ]]; then args+=(--baseline "$BASELINE"); fi
        while read -r line; do
          if [[ -n $line ]]; then args+=("$line"); fi
        done <<< "$ARGS"
        status=0
        hlslsmith fuzz "${args[@]}" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
        hlslsmith report "$OUT"

    - if: inputs.keep == 'true' && inputs.baseline == ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}
        key: ${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}

    - uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/${{ inputs.name }}
        overwrite: true

    - name: Fail on new bugs
      shell: bash
      env:
        STATUS: ${{ steps.fuzz.outputs.status }}
      run: exit "$STATUS"
