file(GLOB sources CONFIGURE_DEPENDS *.c pch/*.c)
add_executable(exitlint-worker ${sources})
exitlint_embed(exitlint-worker gpu_prelude.txt)
target_link_libraries(exitlint-worker PRIVATE exitlint_extract exitlint_protocol Threads::Threads ${CMAKE_DL_LIBS})
# libclang calls the functions of watch.c.
set_target_properties(exitlint-worker PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
