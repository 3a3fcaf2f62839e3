# CPack reads this once for each generator.

if(CPACK_GENERATOR STREQUAL "DEB")
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_EXITLINT_BINARY_DIR}" exitlint debian /)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb)

  # libclang's package does not depend on the one with its built-in headers, and nothing parses without them.
  execute_process(COMMAND dpkg-query --search "${CPACK_EXITLINT_BUILTIN_HEADERS}/stddef.h"
                  OUTPUT_VARIABLE owner RESULT_VARIABLE failure ERROR_QUIET)
  if(failure)
    message(FATAL_ERROR "A .deb needs a libclang that came from a Debian package. `cpack -G TGZ` takes any.")
  endif()
  string(REGEX MATCH "^[^:]+" CPACK_DEBIAN_PACKAGE_DEPENDS "${owner}")
else()
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_EXITLINT_BINARY_DIR}" exitlint bundle /)
endif()
