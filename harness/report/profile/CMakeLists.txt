harness_layer(profile_view
  SOURCES annotation.cpp callgrind.cpp exports.cpp profile_view.cpp
  USES analysis base binary model profile report)
