find_package(Catch2 2.13 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(unit_tests PRIVATE heatlens_lsp Catch2::Catch2WithMain)
target_precompile_headers(unit_tests REUSE_FROM heatlens_providers)
add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)

add_subdirectory(fuzz)

# These run the built program as its users do.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(module ${modules})
  string(REGEX REPLACE "test_(.*)\\.py$" "\\1" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "HEATLENS=$<TARGET_FILE:heatlens>;HEATLENS_SHARED_DIR=${HEATLENS_SHARED_DIR}"
      SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
endforeach()

add_test(NAME editors/vscode COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-vscode)
set_tests_properties(editors/vscode PROPERTIES
    ENVIRONMENT HEATLENS_SERVER=$<TARGET_FILE:heatlens>
    SKIP_REGULAR_EXPRESSION "Skipped the tests in VS Code" RUN_SERIAL TRUE)
add_test(NAME editors/others COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-editors)
set_tests_properties(editors/others PROPERTIES ENVIRONMENT HEATLENS=$<TARGET_FILE:heatlens>
    SKIP_REGULAR_EXPRESSION "Skipped the tests in")
