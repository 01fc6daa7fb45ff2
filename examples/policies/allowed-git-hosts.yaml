# yaml-language-server: $schema=../../docs/policy.schema.json
customRules:
  - id: git-host-allowed
    kinds: [GitRepository]
    path: $.spec.url
    # The host must end at a port or a slash, or git.example.com.attacker.example would pass.
    pattern: '^(https|ssh)://([\w.-]+@)?(git\.example\.com|github\.com)(:\d+)?/'
    message: this Git host is not allowed; use git.example.com or github.com
