// Each script hands the command line to `kgc __complete`, and takes its answer as data: see answer.ts.

const BASH = `# Completes kgc in bash 4 or later.
_kgc() {
  local answer candidate
  mapfile -t answer < <(command kgc __complete -- "\${COMP_LINE:0:COMP_POINT}" "$COMP_LINE" 2>/dev/null)
  COMPREPLY=()
  case \${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words)
      # Bash replaces $2, which starts where COMP_WORDBREAKS says: at "=" and ":", but not at ",".
      local kept=\${2%"\${2##*[=,:]}"}
      for candidate in "\${answer[@]:2}"; do COMPREPLY+=("$kept\${candidate%%$'\\t'*}"); done
      if [[ \${COMPREPLY[0]-} == *= ]]; then compopt -o nospace; fi
      ;;
  esac
}
complete -F _kgc kgc
`;

const ZSH = `#compdef kgc
_kgc() {
  local -a answer candidates ending
  answer=("\${(@f)$(command kgc __complete -- "\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" "$words" 2>/dev/null)}")
  compset -P "\${(b)answer[2]}"
  case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    words)
      candidates=("\${(@)answer[3,-1]//\\\\/\\\\\\\\}")
      [[ \${candidates[1]%%$'\\t'*} == *= ]] && ending=(-S '')
      candidates=("\${(@)\${(@)candidates%$'\\t'}/$'\\t'/:}")
      _describe kgc candidates "$ending[@]"
      ;;
    *) return 1 ;;
  esac
}
# From a folder in $fpath this file is the function's own body. Otherwise it is being sourced.
if [[ $funcstack[1] == _kgc ]]; then _kgc "$@"; else compdef _kgc kgc; fi
`;

const FISH = `# Completes kgc in fish.
function __kgc_complete
    set -l typed (commandline --current-process --cut-at-cursor | string collect)
    set -l line (commandline --current-process | string collect)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l answer (command kgc __complete -- "$typed" "$line" 2>/dev/null)
    switch "$answer[1]"
        case files
            # For a command that it doesn't know, fish offers files.
            complete --do-complete "__kgc_unknown $token"
        case folders
            complete --do-complete "__kgc_unknown $token" | string match -- '*/'
        case words
            for candidate in $answer[3..]
                printf '%s%s\\n' "$answer[2]" $candidate
            end
    end
end
complete --command kgc --erase
complete --command kgc --no-files --arguments '(__kgc_complete)'
`;

export const SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH };
export type Shell = keyof typeof SCRIPTS;
