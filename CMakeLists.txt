cmake_minimum_required(VERSION 3.16)

file(STRINGS include/ptxjit/base.h version_line REGEX "^#define PTXJIT_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(ptxjit VERSION ${version} LANGUAGES C
        DESCRIPTION "Loads CUDA code at run time and compiles only the kernels asked for")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)

option(PTXJIT_INSTALL "Install the library; off inside another project" ${top_level})
option(PTXJIT_BUILD_SHIM "Build libptxjit-shim.so on Linux; off inside another project" ${top_level})
option(PTXJIT_BUILD_TESTS "Build the tests, which need CMocka, cuda.h and HIP's headers" OFF)
option(PTXJIT_BUILD_EXAMPLES "Build the C examples" OFF)
option(PTXJIT_BUILD_BENCHES "Build the benchmarks, which need cuda.h" OFF)
option(PTXJIT_WERROR "Treat warnings as errors" OFF)
set(PTXJIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(PTXJIT_CUDA_INCLUDE "${PROJECT_SOURCE_DIR}/.tools/cuda/include"
    CACHE PATH "The folder of cuda.h, for the tests, the benchmarks and some examples")

if(NOT CMAKE_BUILD_TYPE AND top_level)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The build type" FORCE)
endif()
if((PTXJIT_BUILD_TESTS OR PTXJIT_BUILD_BENCHES) AND NOT EXISTS "${PTXJIT_CUDA_INCLUDE}/cuda.h")
    message(FATAL_ERROR "There is no cuda.h in ${PTXJIT_CUDA_INCLUDE}. "
                        "Run `scripts/setup cuda`, or set PTXJIT_CUDA_INCLUDE.")
endif()

include(cmake/Flags.cmake)
include(cmake/Sources.cmake)
include(cmake/Compression.cmake)
include(cmake/Embedded.cmake)
include(cmake/EmbeddedFiles.cmake)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# Both libraries are made of the same position-independent objects.
list_sources(sources core ${system_groups} ${embedded_groups})
add_library(ptxjit_objects OBJECT ${sources} ${generated}/embedded_files.inc)
target_include_directories(ptxjit_objects PRIVATE include c ${generated})
target_include_directories(ptxjit_objects SYSTEM PRIVATE ${compression_includes})
target_compile_definitions(ptxjit_objects PRIVATE ${embedded_names})
target_link_libraries(ptxjit_objects PRIVATE Threads::Threads)
set_target_properties(ptxjit_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(ptxjit_static STATIC $<TARGET_OBJECTS:ptxjit_objects> ${embedded_objects})
add_library(ptxjit_shared SHARED $<TARGET_OBJECTS:ptxjit_objects> ${embedded_objects})
foreach(kind static shared)
    add_library(ptxjit::${kind} ALIAS ptxjit_${kind})
    add_dependencies(ptxjit_${kind} ptxjit_embedded)
    set_target_properties(ptxjit_${kind} PROPERTIES OUTPUT_NAME ptxjit EXPORT_NAME ${kind})
    target_link_libraries(ptxjit_${kind} PRIVATE
        ${compression_libraries} ${other_libraries} Threads::Threads ${CMAKE_DL_LIBS})
    target_include_directories(ptxjit_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
# The soname follows the ABI in abi/, not the version, so it stays as long as old programs work.
set_target_properties(ptxjit_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(WIN32)
    include(cmake/Exports.cmake)
elseif(is_linux)
    # The library leaves exit and fork handlers behind, so dlclose must not unmap it.
    target_link_options(ptxjit_shared PRIVATE LINKER:-z,nodelete)
    if(NOT PTXJIT_SANITIZE)
        target_link_options(ptxjit_shared PRIVATE LINKER:--no-undefined)
    endif()
endif()

if(PTXJIT_BUILD_SHIM AND is_linux)
    include(cmake/Shim.cmake)
endif()
if(PTXJIT_INSTALL)
    include(cmake/Install.cmake)
endif()
if(PTXJIT_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(PTXJIT_BUILD_BENCHES)
    add_subdirectory(benches)
endif()
if(PTXJIT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
