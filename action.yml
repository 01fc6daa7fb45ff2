name: fluxgate
description: Builds a Flux repository as Flux would, marks the lines that will fail, and says what a change will do.
branding:
  icon: shield
  color: blue

inputs:
  entries:
    description: The clusters' folders, one a line. By default those in .fluxgate.yaml, or else they are found.
  policy:
    description: A policy file, in place of the policy in .fluxgate.yaml.
  base:
    description: A Git revision. Only the change from its merge base with HEAD is judged, and the job's summary says what Flux will do.
  fail-on:
    description: The least that fails the job, which is deny, warn or unchecked. By default that in .fluxgate.yaml, or else warn with a base and deny without.
  offline:
    description: With true, the check fetches no other source and no remote base.
    default: 'false'
  exclude:
    description: Globs of paths to leave out, one a line.
  comment:
    description: With true, one comment on the pull request holds the summary. It needs a base.
    default: 'false'
  token:
    description: The token that writes the comment, and is used for nothing else.
    default: ${{ github.token }}

# Inputs reach the scripts through `env` alone: an expression inside a script would be run as part of it.
runs:
  using: composite
  steps:
    - name: Install fluxgate
      shell: bash
      # In the action's own folder, so that no npm setting of the repository under review applies.
      run: |
        cd "$GITHUB_ACTION_PATH"
        if ! command -v npm > /dev/null || [[ ! $(node --version) =~ ^v(20\.(19|2[0-9])|2[2-9]|[3-9][0-9])\. ]]; then
          echo '::error title=fluxgate::Node 20.19, 22 or later is not on PATH; add actions/setup-node before this step'
          exit 2
        fi
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run --silent build

    - name: Check the repository
      shell: bash
      env:
        INPUT_ENTRIES: ${{ inputs.entries }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_OFFLINE: ${{ inputs.offline }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: node "$GITHUB_ACTION_PATH/dist/cli/action/main.js"
