# What grew between two builds, whatever files they are given as.

harness_script_tests(size_diff diff_builds diff_tables)
set_property(TEST size_diff.diff_builds size_diff.diff_tables APPEND
             PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/size_maps)
