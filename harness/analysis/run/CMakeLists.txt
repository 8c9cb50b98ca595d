if(HARNESS_LLVM)
  set(profiles USES profile)
else()
  set(profiles SOURCES without_llvm.cpp)
endif()

harness_layer(analyse
  SOURCES analyse.cpp
  USES analysis result
  ${profiles})
