find_package(Catch2 2.13 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(unit_tests PRIVATE heatlens_lsp heatlens_mcp Catch2::Catch2WithMain)
target_precompile_headers(unit_tests REUSE_FROM heatlens_providers)
add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES ENVIRONMENT HEATLENS=$<TARGET_FILE:heatlens> LABELS fast)

add_subdirectory(fuzz)

# Under CI a skip is a failure. Without the reference workloads, scripts/test says so itself.
if("$ENV{CI}" AND HEATLENS_SHARED_DIR)
  set(on_skip FAIL_REGULAR_EXPRESSION)
else()
  set(on_skip SKIP_REGULAR_EXPRESSION)
endif()

# These run the built program as its users do.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(module ${modules})
  string(REGEX REPLACE "test_(.*)\\.py$" "\\1" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "HEATLENS=$<TARGET_FILE:heatlens>;HEATLENS_SHARED_DIR=${HEATLENS_SHARED_DIR}"
      ${on_skip} "\nOK \\(skipped=")
endforeach()

# What runs the user's program is tested again as an ordinary user with no perf, and then also where
# perf_event is forbidden.
set(running_suites recording.test_record.Record recording.test_record_safety recording.test_attach
    recording.test_tracing recording.test_recorder recording.test_crowded recording.test_harmless
    recording.test_runs
    recording.test_kept recording.test_waits.Waits recording.test_timed_waits recording.test_servers
    recording.test_allocations.Counting cli.test_race)
foreach(suite ${running_suites})
  string(REGEX REPLACE "^[a-z]+\\.test_([a-z_]+).*" "\\1" name ${suite})
  add_test(NAME user/${name} COMMAND Python3::Interpreter support/as_user.py ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  list(APPEND user_tests user/${name})
  if(HEATLENS_SHARED_DIR AND NOT name STREQUAL "race")
    add_test(NAME user-without-events/${name}
             COMMAND Python3::Interpreter support/as_user.py ${suite}
                     --forbid-with ${HEATLENS_SHARED_DIR}/cases/lib/without-perf.c
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    list(APPEND user_tests user-without-events/${name})
  endif()
endforeach()
set_tests_properties(${user_tests} PROPERTIES ENVIRONMENT HEATLENS=$<TARGET_FILE:heatlens>
    ${on_skip} "\nOK \\(skipped=")

add_test(NAME editors/vscode COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-vscode)
set_tests_properties(editors/vscode PROPERTIES
    ENVIRONMENT HEATLENS_SERVER=$<TARGET_FILE:heatlens>
    SKIP_REGULAR_EXPRESSION "Skipped the tests in VS Code")
add_test(NAME editors/others COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-editors)
set_tests_properties(editors/others PROPERTIES ENVIRONMENT HEATLENS=$<TARGET_FILE:heatlens>
    SKIP_REGULAR_EXPRESSION "Skipped the tests in")

# These judge by how long something takes, so they get the cores for themselves.
list(FILTER user_tests INCLUDE REGEX "/(race|servers|waits|timed_waits|crowded)$")
set_tests_properties(editors/vscode editors/others cli/race cli/measure recording/loop_causes
    recording/findings recording/servers recording/waits recording/timed_waits recording/crowded
    ${user_tests}
    PROPERTIES RUN_SERIAL TRUE)
