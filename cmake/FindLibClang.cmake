# Finds the newest libclang that has clang_visitCXXMethods (version 21 and later), and defines the target
# LibClang::LibClang and LibClang_PREFIX. -DLibClang_ROOT=PREFIX names one that is installed elsewhere.

file(GLOB prefixes /usr/lib/llvm-* /usr/lib/llvm[0-9]* /usr/lib64/llvm[0-9]* /usr/lib/llvm/[0-9]* /usr/local/llvm*)
list(SORT prefixes COMPARE NATURAL ORDER DESCENDING)
list(APPEND prefixes ${CMAKE_PREFIX_PATH} $ENV{CONDA_PREFIX} /usr/local /usr)
if(LibClang_ROOT)
  set(prefixes "${LibClang_ROOT}")
endif()

set(too_old "")
foreach(prefix IN LISTS prefixes)
  if(NOT EXISTS "${prefix}/include/clang-c/Index.h")
    continue()
  endif()
  file(STRINGS "${prefix}/include/clang-c/Index.h" is_new REGEX "clang_visitCXXMethods")
  unset(library)
  find_library(library clang PATHS "${prefix}/lib" "${prefix}/lib64" NO_DEFAULT_PATH NO_CACHE)
  if(is_new AND library)
    set(LibClang_FOUND TRUE)
    set(LibClang_PREFIX "${prefix}")
    set(LibClang_LIBRARY "${library}")
    break()
  endif()
  string(APPEND too_old " ${prefix}")
endforeach()

if(NOT LibClang_FOUND)
  if(too_old)
    set(too_old "Found only older or incomplete ones in:${too_old}. ")
  endif()
  message(FATAL_ERROR "exitlint needs libclang 21 or newer. ${too_old}"
                      "On Debian 12, run `apt-get install libclang-22-dev`. "
                      "For one that is installed elsewhere, pass -DLibClang_ROOT=PREFIX.")
endif()

message(STATUS "Found libclang: ${LibClang_LIBRARY}")
add_library(LibClang::LibClang UNKNOWN IMPORTED)
set_target_properties(LibClang::LibClang PROPERTIES
  IMPORTED_LOCATION "${LibClang_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${LibClang_PREFIX}/include")
