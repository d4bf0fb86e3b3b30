# find_package(ptxjit) defines ptxjit::static and ptxjit::shared.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/ptxjit-targets.cmake")
