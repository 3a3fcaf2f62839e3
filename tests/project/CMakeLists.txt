add_compile_definitions(WORKER="$<TARGET_FILE:exitlint-worker>")
exitlint_suites(exitlint_project)
add_dependencies(project_index exitlint-worker)
