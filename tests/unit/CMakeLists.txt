harness_test(unit_test LABEL unit
  SOURCES analysis_test.cpp binary_test.cpp event_list_test.cpp shared_counters_test.cpp
          log_libraries_test.cpp log_reader_test.cpp model_test.cpp region_recorder_test.cpp
          report_test.cpp target_file_test.cpp text_test.cpp thread_counter_test.cpp
          transfer_test.cpp wire_firmware_test.cpp wire_log_test.cpp
  LIBRARIES harness_qemu harness_report)
add_dependencies(unit_test test_programs)
