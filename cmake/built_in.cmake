# Generates what base/built_in.h declares. As a script it runs at every build, so the commit is never stale.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(built_in_source ${PROJECT_BINARY_DIR}/built_in.cpp)
  add_custom_target(hearsay-built-in BYPRODUCTS ${built_in_source}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${built_in_source}
            -P ${CMAKE_CURRENT_LIST_FILE})
  return()
endif()

execute_process(COMMAND git describe --always --dirty --abbrev=12 WORKING_DIRECTORY ${ROOT}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()

function(gather folder entries)
  file(GLOB files ${folder}/*.yaml)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    file(READ ${file} text)
    string(APPEND all "{\"${name}\", R\"yaml(${text})yaml\"},\n")
  endforeach()
  set(${entries} "${all}" PARENT_SCOPE)
endfunction()
gather(${ROOT}/configs presets)
gather(${ROOT}/configs/grids grids)
file(READ ${ROOT}/src/report/page.css style)

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "base/built_in.h"
namespace hearsay::base {
std::string version() { return "@VERSION@"; }
std::string commit() { return "@commit@"; }
std::map<std::string, std::string> presets() { return {@presets@}; }
std::map<std::string, std::string> grids() { return {@grids@}; }
std::string page_style() { return R"css(@style@)css"; }
}
]])
