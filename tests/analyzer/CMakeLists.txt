exitlint_suites(project exitlint_project)
exitlint_suites(index exitlint_index)
exitlint_suites(extract test_source)
exitlint_suites(git test_findings)
exitlint_suites(triage test_findings exitlint_triage)
exitlint_suites(gate test_findings exitlint_gate)
exitlint_suites(cli test_findings exitlint_cli)
add_subdirectory(binary)

foreach(suite index_index index_manifest index_overlay)
  target_compile_definitions(${suite} PRIVATE WORKER="$<TARGET_FILE:exitlint-worker>")
  add_dependencies(${suite} exitlint-worker)
endforeach()

add_test(NAME index_identity COMMAND Python3::Interpreter -B -m unittest -v test_identity
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/index")
get_target_property(hashed extractor_identity HASHED_FILES)
list(JOIN hashed ":" hashed)
set_tests_properties(index_identity PROPERTIES ENVIRONMENT "HASHED_FILES=${hashed}")
