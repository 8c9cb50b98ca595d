if(HARNESS_LLVM)
  set(with_llvm html profile_view)
endif()
harness_layer(formats
  SOURCES format.cpp table_formats.cpp
  USES base gbench_json report result result_json ${with_llvm})
target_compile_definitions(harness_formats PRIVATE HARNESS_LLVM=$<BOOL:${HARNESS_LLVM}>)
