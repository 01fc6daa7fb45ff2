# Add this job to .gitlab-ci.yml.
fluxgate:
  image: ghcr.io/OWNER/fluxgate:0.2.0-ci
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # Only a merged results pipeline has the first.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - |
      if [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then fork=--no-logins; fi
      if [ -z "$base" ]; then
        # A merge request's report has only what is new. GitLab would call each finding of this one fixed by it.
        echo '[]' > code-quality.json
        fluxgate check --build $fork --report junit=junit.xml
      else
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --unshallow origin "$CI_COMMIT_SHA"
        fi
        fluxgate diff --base "$base" --fail-on warn $fork --report gitlab=code-quality.json --report junit=junit.xml
      fi
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
      junit: junit.xml
