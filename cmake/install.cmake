# What `cmake --install` and the Debian package hold. Include it once the target heatlens exists.
include(GNUInstallDirs)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The man page and the completions come from the program's own --help.
set(manuals ${PROJECT_BINARY_DIR}/manuals)
set(manual_files heatlens.1.gz heatlens.bash _heatlens heatlens.fish)
list(TRANSFORM manual_files PREPEND ${manuals}/)
file(GLOB manual_makers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/packaging/*.py)
add_custom_command(OUTPUT ${manual_files}
    COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/packaging/make_manuals.py
            $<TARGET_FILE:heatlens> ${manuals}
    DEPENDS heatlens ${manual_makers}
    COMMENT "Writing the man page and the completions" VERBATIM)
add_custom_target(heatlens_manuals ALL DEPENDS ${manual_files})

# LLVM's libraries may lie where the loader does not look.
set_target_properties(heatlens PROPERTIES INSTALL_RPATH_USE_LINK_PATH TRUE)
install(TARGETS heatlens)

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${manuals}/heatlens.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manuals}/heatlens.bash DESTINATION ${data}/bash-completion/completions
        RENAME heatlens)
install(FILES ${manuals}/heatlens.fish DESTINATION ${data}/fish/vendor_completions.d)
# Under /usr, Debian's zsh looks in a folder of its own. The prefix is known only on installing.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()]])
install(FILES ${manuals}/_heatlens DESTINATION "${data}/zsh/\${zsh_folder}")

install(DIRECTORY ${PROJECT_SOURCE_DIR}/editors DESTINATION ${data}/heatlens PATTERN ".*" EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The heatlens project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "language server that shows a profile on C and C++ source")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
heatlens runs beside clangd and says of each line how hot it is, which calling
contexts reach it, which CPU ports it loads, and which variable lost its
register there. It gives the same answers on the command line.

Set-ups for Neovim, Helix and Emacs are included.]])
set(CPACK_STRIP_FILES TRUE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS TRUE)
# heatlens compiles the user's files, so it needs Clang's built-in headers and a standard library's.
# dpkg-shlibdeps misses libLLVM, since it finds it through a link that llvm-dev owns.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS libclang-common-${LLVM_VERSION_MAJOR}-dev
       "libstdc++-12-dev | libstdc++-dev" libllvm${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clangd-${LLVM_VERSION_MAJOR}, libdebuginfod1")
include(CPack)
