file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heatlens ${sources})
target_link_libraries(heatlens PRIVATE heatlens_lsp heatlens_runner CLI11::CLI11)
target_precompile_headers(heatlens REUSE_FROM heatlens_providers)
