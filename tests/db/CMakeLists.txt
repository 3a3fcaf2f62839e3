add_library(scratch_folder STATIC ../project/support.c)
target_link_libraries(scratch_folder PUBLIC exitlint_db PkgConfig::CMOCKA)
exitlint_suites(scratch_folder)
