# libptxjit-shim.so is preloaded into every child of a program, so it may need nothing but libc.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
set(CMAKE_REQUIRED_LIBRARIES ${CMAKE_DL_LIBS})
check_symbol_exists(dlvsym dlfcn.h PTXJIT_HAS_GLIBC)
find_library(ZSTD_STATIC_LIBRARY libzstd.a)
find_library(LZ4_STATIC_LIBRARY liblz4.a)
if(NOT PTXJIT_HAS_GLIBC OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$"
   OR NOT ZSTD_STATIC_LIBRARY OR NOT LZ4_STATIC_LIBRARY)
    message(WARNING "libptxjit-shim.so is left out. It needs glibc on x86-64 or 64-bit Arm, and "
                    "libzstd.a and liblz4.a. PTXJIT_BUILD_SHIM=OFF silences this.")
    return()
endif()

list_sources(shim_sources shim no-demangler)
add_library(ptxjit_shim_objects OBJECT ${shim_sources})
target_include_directories(ptxjit_shim_objects PRIVATE include c)
set_target_properties(ptxjit_shim_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

set(shim_exports ${PROJECT_SOURCE_DIR}/c/shim/exports.map)
add_library(ptxjit_shim MODULE $<TARGET_OBJECTS:ptxjit_shim_objects>)
set_target_properties(ptxjit_shim PROPERTIES OUTPUT_NAME ptxjit-shim LINK_DEPENDS ${shim_exports})
add_dependencies(ptxjit_shim ptxjit_static)
target_link_libraries(ptxjit_shim PRIVATE $<TARGET_FILE:ptxjit_static> ${ZSTD_STATIC_LIBRARY}
    ${LZ4_STATIC_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
# It is also the helper's program, and so has an entry point.
target_link_options(ptxjit_shim PRIVATE
    LINKER:--version-script=${shim_exports},-e,ptxjit_helper_main,-z,now,-z,nodelete,--gc-sections)
if(NOT PTXJIT_SANITIZE)
    target_link_options(ptxjit_shim PRIVATE LINKER:--no-undefined)
endif()

set(PTXJIT_HOST_C_COMPILER cc CACHE STRING "When cross-compiling, the building machine's compiler")
set(host_compiler ${CMAKE_C_COMPILER})
if(CMAKE_CROSSCOMPILING)
    set(host_compiler ${PTXJIT_HOST_C_COMPILER})
endif()
list_sources(loosen_source loosen)
set_property(TARGET ptxjit_shim APPEND PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/${loosen_source})
add_custom_command(TARGET ptxjit_shim POST_BUILD VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${host_compiler} ${loosen_source} -o ${generated}/loosen_imports
    COMMAND ${generated}/loosen_imports $<TARGET_FILE:ptxjit_shim>)
