# Where Debian's packages differ from an installation in /usr/local. CPack runs it on the staged files.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip --best --no-name ${share}/man/man1/penstock.1 COMMAND_ERROR_IS_FATAL ANY)
