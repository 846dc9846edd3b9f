# Has PROGRAM write its man page and its completions into FOLDER.
function(ask answer)
  execute_process(COMMAND ${PROGRAM} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${answer} "${text}" PARENT_SCOPE)
endfunction()

ask(manual manual)
ask(bash completion bash)
ask(fish completion fish)
ask(zsh completion zsh)

file(WRITE ${FOLDER}/penstock.1 "${manual}")
file(WRITE ${FOLDER}/penstock.bash "${bash}")
file(WRITE ${FOLDER}/penstock.fish "${fish}")
# zsh loads the file at the first Tab. The script only registers a handler, which must answer that Tab too.
file(WRITE ${FOLDER}/penstock.zsh "#compdef penstock\n${zsh}eval \"$_comps[penstock]\"\n")
