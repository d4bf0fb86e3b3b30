# Tests for a real GPU. They need only a driver, so gpu-tests/ can be copied to another machine.

add_library(gpu_harness OBJECT ahead.c gpu_test.c image_kernels.c raw_driver.c)
target_link_libraries(gpu_harness PUBLIC ptxjit_test_support)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE test_ gpu_ name ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE gpu_harness)
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gpu-tests)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
endforeach()
