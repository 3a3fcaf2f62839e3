# oracle.py compiles the harness itself, without the sanitizers. This target holds it to the project's warnings.
add_library(oracle_harness OBJECT harness.c)

add_test(NAME oracle COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/oracle.py"
                             --tool $<TARGET_FILE:exitlint> --count 40)
set_tests_properties(oracle PROPERTIES COST 10 LABELS slow)
