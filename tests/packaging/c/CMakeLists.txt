# A user's project. It takes ptxjit from GIT_URL, or else finds WANTED_VERSION installed.
cmake_minimum_required(VERSION 3.16)
project(user C)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(ptxjit GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(ptxjit)
else()
    find_package(ptxjit ${WANTED_VERSION} REQUIRED)
endif()

foreach(kind static shared)
    add_executable(user-${kind} main.c)
    target_link_libraries(user-${kind} PRIVATE ptxjit::${kind})
endforeach()
