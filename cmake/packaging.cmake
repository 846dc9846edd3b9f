# What `cmake --install` and the .deb hold.
include(GNUInstallDirs)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(share ${CMAKE_INSTALL_DATADIR})

install(TARGETS penstock)

# A sanitizer's build is for the tests, and may need their settings to start at all.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_custom_command(TARGET penstock POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:penstock> -DFOLDER=${generated}
                             -P ${packaging}/generate.cmake VERBATIM)
  set_property(TARGET penstock APPEND PROPERTY LINK_DEPENDS ${packaging}/generate.cmake)
  install(FILES ${generated}/penstock.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/penstock.bash DESTINATION ${share}/bash-completion/completions
          RENAME penstock)
  install(FILES ${generated}/penstock.zsh DESTINATION ${share}/zsh/site-functions RENAME _penstock)
  install(FILES ${generated}/penstock.fish DESTINATION ${share}/fish/vendor_completions.d)
endif()

# As in the checkout, so that the links between them hold.
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
file(RELATIVE_PATH examples ${CMAKE_INSTALL_FULL_DOCDIR}/config ${CMAKE_INSTALL_FULL_DATADIR}/penstock/examples)
file(MAKE_DIRECTORY ${generated})
file(CREATE_LINK ${examples} ${generated}/examples SYMBOLIC)
install(FILES ${generated}/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/config)

install(DIRECTORY config/examples DESTINATION ${share}/penstock
        PATTERN var EXCLUDE PATTERN "*.db*" EXCLUDE) # What a run in the checkout has left.
install(FILES monitoring/alerts.yml monitoring/dashboard.json
        DESTINATION ${share}/penstock/monitoring)

# systemd looks in lib, whatever the folder for libraries is.
install(FILES ${packaging}/penstock@.service DESTINATION lib/systemd/system)
install(FILES ${packaging}/sysusers.conf DESTINATION lib/sysusers.d RENAME penstock.conf)
install(FILES ${packaging}/tmpfiles.conf DESTINATION lib/tmpfiles.d RENAME penstock.conf)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT Penstock CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "applies database change events from Kafka, and loses no row")
set(CPACK_PACKAGE_DESCRIPTION
    "Each row ends up in the target as it was published, or is listed as held,
with the reason. Penstock also copies, verifies and repairs a live database,
and switches its users over.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${packaging}/debian/layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# systemd provides the last two. Without it, the standalone tools keep it out of a container.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates tzdata
       "systemd-standalone-sysusers | systemd-sysusers"
       "systemd-standalone-tmpfiles | systemd-tmpfiles")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, odbc-postgresql, sqlite3")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${packaging}/debian/postinst ${packaging}/debian/prerm ${packaging}/debian/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
