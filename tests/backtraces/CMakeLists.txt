# Real backtraces of some cases, as tests/cases/backtraces saved them.
file(GLOB saved CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.O0-g.gdb.txt)
list(TRANSFORM saved REPLACE "\\..*" "")
add_test(NAME backtraces COMMAND Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/tests/cases/backtraces"
                                 --tool $<TARGET_FILE:exitlint> --keep "${CMAKE_CURRENT_SOURCE_DIR}"
                                 --build O0-g --build O2 --taker gdb --taker eu-stack ${saved})
set_tests_properties(backtraces PROPERTIES ENVIRONMENT EXITLINT_ASSERT=1)
