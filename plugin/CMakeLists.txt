# Its LLVM is that of the Clang that loads it, so it links none.
add_library(heatlens_advisor MODULE advisor.cpp ../indexer/codegen/eviction_policy.cpp)
set_target_properties(heatlens_advisor PROPERTIES PREFIX "" OUTPUT_NAME heatlens-advisor
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heatlens CXX_VISIBILITY_PRESET hidden)
# That Clang has no sanitizer's runtime either.
target_compile_options(heatlens_advisor PRIVATE -fno-sanitize=all)
target_link_options(heatlens_advisor PRIVATE -fno-sanitize=all)
add_dependencies(heatlens heatlens_advisor)
install(TARGETS heatlens_advisor DESTINATION lib/heatlens)
