#pragma once

#include <string>

/// The files in style/ and script/, which embed.cmake joins as harness is built.
namespace harness::html {

struct PageAsset {
  std::string text;
  std::string hash;  ///< by which a Content-Security-Policy allows it
};

PageAsset page_style();
PageAsset page_script();

}  // namespace harness::html
