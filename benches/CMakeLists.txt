add_executable(load_bench fail.c main.c raw_driver.c runner.c sample.c tables.c)
target_include_directories(load_bench SYSTEM PRIVATE ${PTXJIT_CUDA_INCLUDE})
target_link_libraries(load_bench PRIVATE ptxjit::static ${CMAKE_DL_LIBS})
set_target_properties(load_bench PROPERTIES OUTPUT_NAME load-bench)
