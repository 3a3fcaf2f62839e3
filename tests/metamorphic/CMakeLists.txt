add_test(NAME metamorphic COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/metamorphic.py"
                                  --tool $<TARGET_FILE:exitlint> --share 0.01)
set_tests_properties(metamorphic PROPERTIES COST 30 LABELS slow)
