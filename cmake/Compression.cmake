# Finds the system's zstd and LZ4, which fatbins are compressed with. Not every distribution gives
# them a CMake package, so this looks for the files.
set(compression_includes "")
set(compression_libraries "")
foreach(name zstd lz4)
    string(TOUPPER ${name} prefix)
    find_path(${prefix}_INCLUDE_DIR ${name}.h)
    find_library(${prefix}_LIBRARY ${name})
    if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
        message(FATAL_ERROR "ptxjit needs ${name} to read fatbins. Install lib${name}-dev or your "
                            "system's equivalent, or set ${prefix}_INCLUDE_DIR and ${prefix}_LIBRARY.")
    endif()
    list(APPEND compression_includes ${${prefix}_INCLUDE_DIR})
    # The installed package gives the bare name, since the path may differ where it is used.
    list(APPEND compression_libraries
         $<BUILD_INTERFACE:${${prefix}_LIBRARY}> $<INSTALL_INTERFACE:${name}>)
endforeach()
