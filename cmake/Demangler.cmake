# Takes libiberty's two demanglers into an object of ours, under our own names. So programs link
# nothing more, and meet no symbol of libiberty's.
find_library(IBERTY_LIBRARY libiberty.a)
if(NOT IBERTY_LIBRARY)
    message(FATAL_ERROR "ptxjit needs libiberty.a to read C++ and Rust names. Install libiberty-dev "
                        "or binutils-devel, or set IBERTY_LIBRARY.")
endif()

set(demangler_object ${PROJECT_BINARY_DIR}/iberty.o)
add_custom_command(OUTPUT ${demangler_object} DEPENDS ${IBERTY_LIBRARY} VERBATIM
    COMMAND ${CMAKE_LINKER} -r -u cplus_demangle_v3_callback -u rust_demangle_callback
            ${IBERTY_LIBRARY} -o ${demangler_object}
    COMMAND ${CMAKE_OBJCOPY} ${demangler_object}
            --redefine-sym cplus_demangle_v3_callback=ptxjit_iberty_cpp -G ptxjit_iberty_cpp
            --redefine-sym rust_demangle_callback=ptxjit_iberty_rust -G ptxjit_iberty_rust)
add_custom_target(ptxjit_demangler DEPENDS ${demangler_object})
