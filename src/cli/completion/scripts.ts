// Each script only passes the words on, so it stays right when fluxgate gains a command or a flag.

const bash = `_fluxgate() {
  local IFS=$'\\n' current=\${COMP_WORDS[COMP_CWORD]} words=() word
  # Bash makes three words of --flag=value.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ $current == = ]] && words+=("")
  COMPREPLY=()
  while read -r word; do
    [[ -n $word ]] && COMPREPLY+=("$word")
  done <<<"$("\${COMP_WORDS[0]}" __complete -- "\${words[@]}" 2>/dev/null)"
  [[ \${COMPREPLY[0]-} == */ ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _fluxgate fluxgate
`;

const zsh = `#compdef fluxgate
_fluxgate() {
  local -a found
  found=(\${(f)"$("\${words[1]}" __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( ! $#found )); then
    _files
    return
  fi
  compadd -- \${found:#*/}
  compadd -S '' -- \${(M)found:#*/}
}
if [[ $funcstack[1] == _fluxgate ]]; then
  _fluxgate "$@"
else
  compdef _fluxgate fluxgate
fi
`;

const fish = `function __fluxgate_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l command $words[1]
    set -e words[1]
    set -l found ($command __complete -- $words "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c fluxgate -f -a '(__fluxgate_complete)'
`;

export const SCRIPTS = {
  bash: { script: bash, load: 'source <(fluxgate completion bash)' },
  zsh: { script: zsh, load: 'source <(fluxgate completion zsh)' },
  fish: { script: fish, load: 'fluxgate completion fish | source' },
};

export type Shell = keyof typeof SCRIPTS;
