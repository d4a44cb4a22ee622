# These are loaded into other programs, which may have no C++ library and no sanitizer's runtime.
function(heatlens_preloaded name)
  add_library(heatlens_${name} MODULE ${ARGN})
  set_target_properties(heatlens_${name} PROPERTIES PREFIX "" OUTPUT_NAME heatlens-${name}
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heatlens CXX_VISIBILITY_PRESET hidden)
  target_compile_options(heatlens_${name} PRIVATE -O2 -g0 -fno-sanitize=all -fno-plt
      -DLLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING
      -fno-exceptions -fasynchronous-unwind-tables -fno-threadsafe-statics -ftls-model=initial-exec)
  target_link_options(heatlens_${name} PRIVATE -fno-sanitize=all -nodefaultlibs
      LINKER:-z,now,-z,defs)
  target_link_libraries(heatlens_${name} PRIVATE c)
  add_dependencies(heatlens heatlens_${name})
  install(TARGETS heatlens_${name} DESTINATION lib/heatlens)
endfunction()

heatlens_preloaded(compilers compiler_hook.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  heatlens_preloaded(allocations call_frames.cpp callers.cpp counting.cpp interposed.cpp
                     live_blocks.cpp loaded_module.cpp next_allocator.cpp)
endif()
