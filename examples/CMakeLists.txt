add_executable(example_saxpy c/saxpy.c)
target_link_libraries(example_saxpy PRIVATE ptxjit::static)
set_target_properties(example_saxpy PROPERTIES OUTPUT_NAME saxpy)
