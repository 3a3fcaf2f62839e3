# `cmake --install` installs the component "exitlint". The .deb adds "debian", and the tarball adds "bundle".
include(GNUInstallDirs)

# The executables look in the bundle's folder first, which only the tarball has. The old kind of search path
# also covers the libraries' own dependencies.
set(bundle lib/exitlint/lib)
target_link_options(exitlint PRIVATE LINKER:--disable-new-dtags)
target_link_options(exitlint-worker PRIVATE LINKER:--disable-new-dtags)
set_target_properties(exitlint PROPERTIES INSTALL_RPATH "$ORIGIN/../${bundle}")
set_target_properties(exitlint-worker PROPERTIES INSTALL_RPATH "$ORIGIN/../../${bundle}")
set_target_properties(exitlint exitlint-worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# exitlint finds its worker by this relative path, so these two folders are fixed.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME exitlint)
install(TARGETS exitlint DESTINATION bin)
install(TARGETS exitlint-worker DESTINATION libexec/exitlint)

configure_file(exitlint.1.in exitlint.1 @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/exitlint.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES exitlint.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME exitlint)
install(FILES exitlint.zsh DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions" RENAME _exitlint)
install(FILES exitlint.zsh DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions" RENAME _exitlint
        COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright COMPONENT debian EXCLUDE_FROM_ALL)

# The manual and all that it links to, laid out as in the source tree.
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY ../docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES ../ci/github/example-workflow.yml DESTINATION "${CMAKE_INSTALL_DOCDIR}/ci/github")
install(FILES ../ci/gitlab/exitlint.yml DESTINATION "${CMAKE_INSTALL_DOCDIR}/ci/gitlab")
install(FILES ../examples/README.md ../examples/CMakeLists.txt DESTINATION "${CMAKE_INSTALL_DOCDIR}/examples")
install(DIRECTORY ../examples/src DESTINATION "${CMAKE_INSTALL_DOCDIR}/examples")

file(GLOB header_folders "${LibClang_PREFIX}/lib/clang/*/include" "${LibClang_PREFIX}/lib64/clang/*/include")
list(SORT header_folders COMPARE NATURAL)
list(POP_BACK header_folders builtin_headers)
configure_file(bundle.cmake.in bundle.cmake.in @ONLY)
file(GENERATE OUTPUT bundle.cmake INPUT "${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake.in")
install(SCRIPT "${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake" COMPONENT bundle EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_SOURCE_DIR}/generators.cmake")
set(CPACK_PACKAGE_FILE_NAME "exitlint-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The exitlint authors")
set(CPACK_PACKAGE_VENDOR "The exitlint authors")
set(CPACK_PACKAGE_DESCRIPTION "Finds locks that are held across a call to exit(), exceptions that leave destructors,\n\
and other faults of teardown and loading, from a project's compile database.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_EXITLINT_BINARY_DIR "${PROJECT_BINARY_DIR}")
set(CPACK_EXITLINT_BUILTIN_HEADERS "${builtin_headers}")
include(CPack)
