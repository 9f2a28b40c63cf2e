find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

sources_under(${CMAKE_CURRENT_SOURCE_DIR} sources)
list(FILTER sources EXCLUDE REGEX "^fuzz/")
add_executable(photofinish-tests ${sources})
show_folder(photofinish-tests PRIVATE tests)
compile_by_folder(photofinish-tests)
target_link_libraries(photofinish-tests PRIVATE photofinish_cli GTest::gmock GTest::gtest_main)
target_compile_options(photofinish-tests PRIVATE -O0 ${asan_by_calls})  # Most of the build's time otherwise.
target_compile_definitions(photofinish-tests PRIVATE $<$<BOOL:${hwy_FOUND}>:HAS_HIGHWAY>)
add_dependencies(photofinish-tests photofinish)        # Some tests run the program that lies beside them.
file(GLOB inputs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} saved-runs/* programs/*)
foreach(file IN LISTS inputs)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${file} COPYONLY)
endforeach()
gtest_discover_tests(photofinish-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
add_test(NAME Toolchain.SuitsTheDriverAndTheCards COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.sh ${CMAKE_COMMAND})

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(photofinish-fuzz fuzz/parsers.cpp)
  target_link_libraries(photofinish-fuzz PRIVATE photofinish_cli -fsanitize=fuzzer)
endif()
