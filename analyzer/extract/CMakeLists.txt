exitlint_library(exitlint_extract . lower)
target_link_libraries(exitlint_extract PUBLIC exitlint_facts LibClang::LibClang)
add_subdirectory(worker)
