# Shared objects for the suite to read. They are never loaded, so they are built without the sanitizers, whose
# runtimes would show up among what they need.
function(fixture name source)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.so")
  get_filename_component(soname "${output}" NAME)
  get_filename_component(folder "${output}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${output}" DEPENDS objects/${source} ${fixtures} VERBATIM
    COMMAND "${CMAKE_C_COMPILER}" -shared -fPIC -o "${output}" "${CMAKE_CURRENT_SOURCE_DIR}/objects/${source}"
            -Wl,-soname,${soname} -Wl,--no-as-needed -Ldeps ${ARGN})
  set(fixtures ${fixtures} "${output}" PARENT_SCOPE)
endfunction()

fixture(deps/libcompiler compiler.c)
fixture(deps/libmiddle driver.c -lcompiler)
fixture(libsymbolic compiler.c -Wl,-Bsymbolic)
fixture(libversioned compiler.c -Wl,--default-symver)
fixture(libdriver driver.c -lcompiler "-Wl,--enable-new-dtags,-rpath,$ORIGIN/deps")
fixture(liblost driver.c -lcompiler)
fixture(librpath quiet.c -lmiddle "-Wl,--disable-new-dtags,-rpath,$ORIGIN/deps")
fixture(librunpath quiet.c -lmiddle "-Wl,--enable-new-dtags,-rpath,$ORIGIN/deps")
fixture(libfatal fatal.c)
add_custom_target(binary_fixtures DEPENDS ${fixtures})

add_compile_definitions(FIXTURES="${CMAKE_CURRENT_BINARY_DIR}")
exitlint_suites(. exitlint_binary exitlint_models)
add_dependencies(binary_libraries binary_fixtures)
