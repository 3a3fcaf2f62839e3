# The worker links the protocol, and nothing else of this folder.
add_library(exitlint_protocol STATIC protocol.c)
target_link_libraries(exitlint_protocol PUBLIC exitlint_facts)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/protocol\\.c$")
add_library(exitlint_index STATIC ${sources})
target_link_libraries(exitlint_index PUBLIC exitlint_protocol exitlint_project)

# Stored facts are parsed again when the worker's sources, or libclang, are not the same. The test index_identity
# checks that these patterns cover all that the worker is built from.
set(extractor "")
foreach(pattern analyzer/extract/*.[ch] analyzer/extract/*_prelude.txt analyzer/index/protocol.[ch] db/base/*.[ch]
                db/facts/*.[ch])
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${pattern}")
  if(NOT files)
    message(FATAL_ERROR "No file matches ${pattern}, which the extractor's hash is meant to cover.")
  endif()
  list(APPEND extractor ${files})
endforeach()
file(REAL_PATH "${LibClang_LIBRARY}" libclang)
file(SIZE "${libclang}" libclang_size)
set(identity "${PROJECT_BINARY_DIR}/generated/analyzer/index/identity.inc")
add_custom_command(OUTPUT "${identity}" DEPENDS ${extractor} COMMENT "Hashing the extractor" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${extractor}" "-DSALT=${libclang_size}" "-DOUTPUT=${identity}"
          -P "${PROJECT_SOURCE_DIR}/cmake/Identity.cmake")
add_custom_target(extractor_identity DEPENDS "${identity}")
set_target_properties(extractor_identity PROPERTIES HASHED_FILES "${extractor}")
add_dependencies(exitlint_protocol extractor_identity)
add_dependencies(embedded extractor_identity)
