// Each script hands the words so far to `turnback __complete`. The answer's first line is `words`, `files` or
// `directories`, and each further line is a word, a tab and its meaning. No script evaluates any of it.

const BASH = String.raw`_turnback() {
  local words current replaced kind word
  # Bash's own words are also split at = and :, as in op:1. The dot keeps an empty last word.
  read -a words <<< "#{COMP_LINE:0:COMP_POINT}."
  current=#{words[#{#words[@]}-1]%.}
  current=#{current#[\"\']}
  IFS= read replaced <<< "$2"
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r word _; do
      word=#{word#"#{current%"$replaced"}"}
      # Within an open quote, bash inserts the word as it is.
      case #{words[#{#words[@]}-1]} in
        \'*) [[ $word == *\'* ]] && continue ;;
        \"*) [[ $word == *[\"\\\$\!$'\x60']* ]] && continue ;;
        *) printf -v word %q "$word" ;;
      esac
      COMPREPLY+=("$word")
    done
  } < <(command turnback __complete "#{words[@]:1:#{#words[@]}-2}" "$current" 2> /dev/null)
  [[ $kind == files ]] || compopt +o default 2> /dev/null
  [[ $kind == directories ]] && compopt -o dirnames 2> /dev/null
  return 0
}
complete -o default -F _turnback turnback`;

const ZSH = String.raw`#compdef turnback
_turnback() {
  local -a lines choices
  local line
  lines=("#{(@f)$(command turnback __complete "#{(@Q)words[2,CURRENT-1]}" "#{(Q)PREFIX}" 2> /dev/null)}")
  if [[ $lines[1] != words ]]; then
    compset -P '--[^=]#='
    if [[ $lines[1] == files ]]; then _files; else _files -/; fi
    return
  fi
  for line in "#{(@)lines[2,-1]}"; do
    choices+=("#{#{#{line%%$'\t'*}//\\/\\\\}//:/\\:}#{#{line#*$'\t'}:+:#{line#*$'\t'}}")
  done
  _describe -V turnback choices
}
# The first holds when this file is loaded from fpath.
if [[ $funcstack[1] == _turnback ]]; then _turnback; else compdef _turnback turnback; fi`;

const FISH = String.raw`function __turnback_complete
  set -l current (commandline -ct)
  set -l typed (string unescape -- "$current")
  set -l lines (command turnback __complete (commandline -opc)[2..-1] "$typed" 2> /dev/null)
  switch "$lines[1]"
    case files
      __fish_complete_path "$typed"
    case directories
      __fish_complete_directories "$typed"
    case words
      string join \n -- $lines[2..-1]
  end
end
complete -c turnback -f -k -a '(__turnback_complete)'`;

/** Above, `#{` stands for the shells' `${`, which a template cannot hold. */
export const COMPLETION_SCRIPTS = new Map(
  Object.entries({ bash: BASH, zsh: ZSH, fish: FISH }).map(([shell, script]) => [shell, script.replaceAll('#{', '${')]),
);
