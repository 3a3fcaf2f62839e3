add_test(NAME ci_layers COMMAND Python3::Interpreter -B -m unittest -v test_layers
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
