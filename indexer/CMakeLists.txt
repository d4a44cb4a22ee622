heatlens_layer(heatlens_indexer ${CLANG_TIDY_LIBRARIES} ${CLANG_CPP_LIBRARY} LLVM Boost::headers
               nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB ${ZSTD_LIBRARY})
target_precompile_headers(heatlens_indexer PRIVATE ${HEATLENS_COMMON_HEADERS})
set_source_files_properties(support/installation.cpp PROPERTIES COMPILE_DEFINITIONS
    HEATLENS_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
set_source_files_properties(support/version.cpp PROPERTIES COMPILE_DEFINITIONS
    HEATLENS_VERSION="${PROJECT_VERSION}")
