# exitlint_embed(TARGET FILE...) turns each file into the initialiser of a NUL-terminated char array:
#
#     static const char schema[] = {
#     #include "db/store/schema.sql.inc"
#     };
#
# The name is the file's path from the top of the project, plus ".inc".

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${INPUT}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(WRITE "${OUTPUT}" "${bytes}0\n")
  return()
endif()

# Makes every .inc file and compiles nothing, which is all that a linter needs.
add_custom_target(embedded)

function(exitlint_embed target)
  foreach(file IN LISTS ARGN)
    get_filename_component(input "${file}" ABSOLUTE)
    file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${input}")
    set(output "${PROJECT_BINARY_DIR}/generated/${name}.inc")
    add_custom_command(OUTPUT "${output}" DEPENDS "${input}" COMMENT "Embedding ${name}" VERBATIM
      COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
    target_sources(${target} PRIVATE "${output}")
    string(MAKE_C_IDENTIFIER "embed_${name}" step)
    add_custom_target(${step} DEPENDS "${output}")
    add_dependencies(embedded ${step})
  endforeach()
endfunction()
