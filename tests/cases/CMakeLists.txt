add_test(NAME cases COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/score" --tool $<TARGET_FILE:exitlint>
                            --views)
set_tests_properties(cases PROPERTIES COST 100)
