# The files that c/base/embedded.c holds. build.rs makes the same.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB embedded_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/c/cuda/headers/*)

if(is_linux)
    # It runs in other programs, so it takes none of this build's flags, such as a sanitizer's.
    list_sources(watcher_source watcher)
    add_custom_command(OUTPUT ${generated}/watcher.so VERBATIM
        DEPENDS ${watcher_source} c/os/file_calls.h WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        COMMAND ${CMAKE_C_COMPILER} -D_GNU_SOURCE -O2 -fPIC -shared -s ${watcher_source} -ldl
                -o ${generated}/watcher.so)
    list(APPEND embedded_files ${generated}/watcher.so)
endif()

list(JOIN embedded_files "|" joined_files)
add_custom_command(OUTPUT ${generated}/embedded_files.inc VERBATIM
    DEPENDS ${embedded_files} cmake/embed-files.cmake
    COMMAND ${CMAKE_COMMAND} "-DFILES=${joined_files}" -DOUTPUT=${generated}/embedded_files.inc
            -P ${PROJECT_SOURCE_DIR}/cmake/embed-files.cmake)
