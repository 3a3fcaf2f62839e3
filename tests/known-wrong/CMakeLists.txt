add_test(NAME known_wrong COMMAND Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/tests/cases/score"
                                  --tool $<TARGET_FILE:exitlint> --cases . --known known.txt
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(known_wrong PROPERTIES COST 10)
