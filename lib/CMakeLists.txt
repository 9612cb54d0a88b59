# cuport_settings: how all code that uses LLVM is compiled and linked.
add_library(cuport_settings INTERFACE)
target_include_directories(cuport_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(cuport_settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(cuport_settings INTERFACE
  -Wall -Wextra -Werror -Wno-missing-field-initializers
  # GCC raises these falsely once it has inlined code from LLVM's and its own headers.
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-nonnull;-Wno-restrict>"
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)

# libLLVM exports its own isl, with another ABI, and a mix of the two crashes. So ours is linked
# statically, ahead of LLVM, and stays hidden from it.
find_path(CUPORT_ISL_INCLUDE_DIR isl/cpp.h REQUIRED)
find_library(CUPORT_ISL_LIBRARY libisl.a REQUIRED)
find_library(CUPORT_LSP_LIBRARY LLVMSupportLSP REQUIRED HINTS ${LLVM_LIBRARY_DIR})
find_library(CUPORT_GMP_LIBRARY gmp REQUIRED)
target_include_directories(cuport_settings SYSTEM INTERFACE ${CUPORT_ISL_INCLUDE_DIR})
target_link_libraries(cuport_settings INTERFACE
  ${CUPORT_ISL_LIBRARY} ${CUPORT_GMP_LIBRARY} clang-cpp ${CUPORT_LSP_LIBRARY} LLVM)
target_link_options(cuport_settings INTERFACE LINKER:--exclude-libs,libisl.a)

if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld)
  target_link_options(cuport_settings INTERFACE -B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld)
endif()

option(CUPORT_SANITIZE "Build the command and its unit tests with ASan and UBSan")
if(CUPORT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(cuport_settings INTERFACE ${sanitizers} -D_GLIBCXX_ASSERTIONS)
  target_link_options(cuport_settings INTERFACE ${sanitizers})
endif()

# cuport_stages: every folder here. The frontend is compiled apart, since it reads Clang's AST.
file(GLOB stage_sources CONFIGURE_DEPENDS */*.cpp */*.h)
file(GLOB frontend_sources CONFIGURE_DEPENDS Frontend/*.cpp)
list(FILTER stage_sources EXCLUDE REGEX "/Frontend/[^/]*$")

add_library(cuport_stages STATIC ${stage_sources})
set_target_properties(cuport_stages PROPERTIES LINKER_LANGUAGE CXX UNITY_BUILD_MODE GROUP)
foreach(source ${stage_sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder})
endforeach()
target_link_libraries(cuport_stages PUBLIC cuport_settings)
set_property(SOURCE Driver/Installation.cpp PROPERTY COMPILE_DEFINITIONS
  CUPORT_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  CUPORT_NVCC="$<$<TARGET_EXISTS:cuport_runtime>:${CMAKE_CUDA_COMPILER}>")

# `explain --id` quotes the manual.
set(manual ${PROJECT_SOURCE_DIR}/docs/diagnostics.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} manual_text)
file(CONFIGURE OUTPUT Manual.inc CONTENT "R\"manual(@manual_text@)manual\"\n" @ONLY)
set_property(SOURCE Driver/Wording.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_library(cuport_frontend OBJECT ${frontend_sources})
target_link_libraries(cuport_frontend PRIVATE cuport_settings)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(cuport_frontend PRIVATE Frontend/ClangAST.h)
  target_compile_options(cuport_frontend PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endif()
find_file(CUPORT_HOST_OMP_HEADER omp.h HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
target_compile_definitions(cuport_frontend PRIVATE
  CUPORT_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}"
  CUPORT_HOST_OMP_HEADER="${CUPORT_HOST_OMP_HEADER}")
target_sources(cuport_stages PRIVATE $<TARGET_OBJECTS:cuport_frontend>)
