# cmake --install: the program, and what find_package(photofinish) needs.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/photofinish)

# Both find their own libraries where the build did.
set_target_properties(photofinish photofinish_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS photofinish)
install(TARGETS photofinish_library EXPORT photofinish-targets)
install(DIRECTORY include/photofinish TYPE INCLUDE)
install(EXPORT photofinish-targets NAMESPACE photofinish:: DESTINATION ${package_folder})
write_basic_package_version_file(photofinish-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/photofinish-config.cmake ${PROJECT_BINARY_DIR}/photofinish-config-version.cmake
        DESTINATION ${package_folder})
