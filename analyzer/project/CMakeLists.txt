exitlint_library(exitlint_project .)
target_link_libraries(exitlint_project PUBLIC exitlint_db)

# Stored facts are parsed again when the code that extracts them, or libclang, is not the same.
file(GLOB_RECURSE extractor CONFIGURE_DEPENDS ../extract/*.[ch])
file(GLOB encoding CONFIGURE_DEPENDS ../../db/facts*.[ch] protocol.[ch])
file(REAL_PATH "${LibClang_LIBRARY}" libclang)
file(SIZE "${libclang}" libclang_size)
set(identity "${PROJECT_BINARY_DIR}/generated/analyzer/project/identity.inc")
add_custom_command(OUTPUT "${identity}" DEPENDS ${extractor} ${encoding} COMMENT "Hashing the extractor" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${extractor};${encoding}" "-DSALT=${libclang_size}" "-DOUTPUT=${identity}"
          -P "${PROJECT_SOURCE_DIR}/cmake/Identity.cmake")
add_custom_target(extractor_identity DEPENDS "${identity}")
add_dependencies(exitlint_project extractor_identity)
add_dependencies(embedded extractor_identity)
