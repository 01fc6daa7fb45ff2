name: fluxgate
description: Builds a Flux repository as Flux would, marks the lines that will fail, and says what a change will do.
branding:
  icon: shield
  color: blue

inputs:
  entries:
    description: The clusters' folders, one a line. By default they are found.
  policy:
    description: The policy file.
  base:
    description: A Git revision. Only faults that its merge base with HEAD does not have are denied, and the job's summary says what Flux will do.
  fail-on:
    description: The least that fails the job, which is deny, warn or unchecked.
    default: deny
  offline:
    description: With true, the check fetches no other source and no remote base.
    default: 'false'
  exclude:
    description: Globs of paths to leave out, one a line.

# Inputs reach the scripts through `env` alone: an expression inside a script would be run as part of it.
runs:
  using: composite
  steps:
    - name: Look for what fluxgate needs
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        OFFLINE: ${{ inputs.offline }}
      run: |
        fail() {
          echo "::error title=fluxgate::$1"
          exit 2
        }
        command -v npm > /dev/null || fail 'Node is not on PATH; add actions/setup-node before this step'
        command -v kustomize > /dev/null || fail 'kustomize is not on PATH; install it before this step'
        command -v helm > /dev/null || fail 'helm is not on PATH; install it before this step'
        [[ $OFFLINE == true || $OFFLINE == false ]] || fail 'the input "offline" must be true or false'
        if [[ -n $BASE ]]; then
          git rev-parse --git-dir > /dev/null || fail 'git cannot read the checkout; its reason is above'
          git merge-base --end-of-options "$BASE" HEAD > /dev/null ||
            fail 'the checkout lacks the merge base of "base" and HEAD; give actions/checkout "fetch-depth: 0"'
        fi

    - name: Install fluxgate
      shell: bash
      # In the action's own folder, so that no npm setting of the repository under review applies.
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run --silent build

    - name: Check the repository
      shell: bash
      env:
        ENTRIES: ${{ inputs.entries }}
        POLICY: ${{ inputs.policy }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        OFFLINE: ${{ inputs.offline }}
        EXCLUDE: ${{ inputs.exclude }}
      run: |
        args=()
        if [[ -n $POLICY ]]; then args+=("--policy=$POLICY"); fi
        if [[ -n $BASE ]]; then args+=("--base=$BASE"); fi
        if [[ -n $FAIL_ON ]]; then args+=("--fail-on=$FAIL_ON"); fi
        if [[ $OFFLINE == true ]]; then args+=(--offline); fi
        while read -r glob; do
          if [[ -n $glob ]]; then args+=("--exclude=$glob"); fi
        done <<< "$EXCLUDE"
        args+=(--)
        while read -r entry; do
          if [[ -n $entry ]]; then args+=("$entry"); fi
        done <<< "$ENTRIES"
        fluxgate() { node "$GITHUB_ACTION_PATH/dist/cli/main.js" "$@" "${args[@]}"; }
        # Status 1 is a verdict, which the check gives too.
        if [[ -n $BASE ]]; then fluxgate diff --output markdown >> "$GITHUB_STEP_SUMMARY" || [[ $? == 1 ]]; fi
        fluxgate check --build --output github
