heatlens_layer(heatlens_providers heatlens_indexer)
target_precompile_headers(heatlens_providers PRIVATE ${HEATLENS_COMMON_HEADERS} <nlohmann/json.hpp>)
