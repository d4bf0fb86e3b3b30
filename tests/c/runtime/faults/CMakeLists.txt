# Tests that fail each allocation and each driver call in turn. See sweep.h.

add_library(fault_harness OBJECT allocator.c steps.c sweep.c)
target_link_libraries(fault_harness PUBLIC runtime_harness)
target_link_options(fault_harness INTERFACE ${wrapped_allocators})

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE test_ faults_ name ${name})
    ptxjit_add_test(${name} ${source})
    target_link_libraries(${name} PRIVATE fault_harness runtime_harness)
    # The allocator's lock would hide races.
    set_tests_properties(${name} PROPERTIES LABELS no-tsan)
endforeach()
