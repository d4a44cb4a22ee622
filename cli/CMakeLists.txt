heatlens_layer(heatlens_cli heatlens_present CLI11::CLI11)
target_precompile_headers(heatlens_cli REUSE_FROM heatlens_providers)

# Runs in every build. Only version.cpp includes the header, so a commit compiles nothing else.
add_custom_target(heatlens_commit
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DHEADER=generated/commit.h
            -P ${PROJECT_SOURCE_DIR}/cmake/write_commit.cmake
    BYPRODUCTS generated/commit.h COMMENT "Looking up the commit" VERBATIM)
add_dependencies(heatlens_cli heatlens_commit)
set_source_files_properties(version.cpp PROPERTIES
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
