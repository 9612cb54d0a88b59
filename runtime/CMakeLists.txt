# cuport's runtime, for a GPU and for the emulation. It builds alone, with no LLVM, or as a
# subdirectory.
cmake_minimum_required(VERSION 3.24)
project(cuport_runtime LANGUAGES CXX)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
  enable_language(CUDA)
else()
  message(STATUS "No CUDA compiler: cuport's runtime is built for the emulation only")
endif()
find_package(Threads REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

# Ports link these archives whatever way cuport itself was built, so they are always optimised.
add_compile_options(
  -O2
  "$<$<COMPILE_LANGUAGE:CXX>:-fexceptions;-Wall;-Wextra;-Wshadow;-Wconversion;-Werror>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--Werror=all-warnings>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Werror>")

# Sets `result` to a C++ file that is the CUDA file `source`, lowered for the emulation.
function(cuport_lower_launches result source)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cmake/lower_launches.cmake)
  set(input ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${source}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -P ${script}
    DEPENDS ${input} ${script}
    VERBATIM)
  set(${result} ${output} PARENT_SCOPE)
endfunction()

set(host_sources
    src/block.cpp
    src/changes.cpp
    src/checkpoint.cpp
    src/context.cpp
    src/conveyor.cpp
    src/copy_team.cpp
    src/cost.cpp
    src/device.cpp
    src/device_arrays.cpp
    src/entry_points.cpp
    src/failure.cpp
    src/footprint.cpp
    src/fresh_pages.cpp
    src/geometry.cpp
    src/image.cpp
    src/index_facts.cpp
    src/index_scan.cpp
    src/interval_map.cpp
    src/lane.cpp
    src/mirroring.cpp
    src/nest.cpp
    src/out_of_range.cpp
    src/placement.cpp
    src/preparation.cpp
    src/products.cpp
    src/queue.cpp
    src/range_list.cpp
    src/readable.cpp
    src/recorder.cpp
    src/report.cpp
    src/residency.cpp
    src/resources.cpp
    src/result_store.cpp
    src/row_table.cpp
    src/savings.cpp
    src/settings.cpp
    src/shutdown.cpp
    src/startup.cpp
    src/stats.cpp
    src/streams.cpp
    src/table_reading.cpp
    src/team_passes.cpp
    src/team_size.cpp
    src/witness.cpp
    src/workspaces.cpp
    src/zeros.cpp)

if(CMAKE_CUDA_COMPILER)
  # A stream pool serves programs that are CUDA already, which the emulation does not run.
  add_library(cuport_runtime STATIC ${host_sources} src/copies.cu src/cublas.cpp src/kernels.cu
                                    src/pool_calls.cpp src/pool_state.cpp src/pool_streams.cpp
                                    src/stream_pool.cpp)
  target_include_directories(cuport_runtime PUBLIC include)
  target_include_directories(cuport_runtime SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(cuport_runtime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
  # A target that links it may have no CUDA sources, and then gets none of this from CMake.
  find_package(CUDAToolkit REQUIRED)
  set_source_files_properties(src/cublas.cpp PROPERTIES COMPILE_DEFINITIONS
                              "CUPORT_CUDA_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
  find_library(CUPORT_DEVICE_RUNTIME cudadevrt REQUIRED HINTS ${CUDAToolkit_LIBRARY_DIR})
  target_link_libraries(cuport_runtime INTERFACE ${CUPORT_DEVICE_RUNTIME} CUDA::cudart_static)
  target_compile_options(cuport_runtime INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  add_library(cuport::runtime ALIAS cuport_runtime)
endif()

# The two emulations differ only in their fibers, and share the rest of their objects.
add_library(cuport_emulate_headers INTERFACE)
target_include_directories(cuport_emulate_headers INTERFACE include emulate/include)
target_compile_definitions(cuport_emulate_headers INTERFACE CUPORT_EMULATE)

cuport_lower_launches(lowered_kernels src/kernels.cu)
cuport_lower_launches(lowered_copies src/copies.cu)
list(APPEND lowered_kernels ${lowered_copies})
set_property(SOURCE ${lowered_kernels} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
add_library(cuport_emulate_common OBJECT ${host_sources} ${lowered_kernels} emulate/blas.cpp
                                         emulate/children.cpp emulate/device.cpp emulate/faults.cpp
                                         emulate/memory.cpp emulate/shuffle.cpp emulate/streams.cpp)
target_include_directories(cuport_emulate_common PRIVATE src)
target_link_libraries(cuport_emulate_common PRIVATE cuport_emulate_headers)

foreach(emulation cuport_emulate cuport_emulate_races)
  add_library(${emulation} STATIC $<TARGET_OBJECTS:cuport_emulate_common> emulate/fiber.cpp
                                  emulate/scheduler.cpp)
  target_link_libraries(${emulation} PUBLIC cuport_emulate_headers Threads::Threads)
endforeach()

target_sources(cuport_emulate_races PRIVATE emulate/races.cpp)
target_compile_definitions(cuport_emulate_races PRIVATE CUPORT_EMULATE_RACES)
target_compile_options(cuport_emulate_races INTERFACE -fsanitize=thread)
target_link_options(cuport_emulate_races INTERFACE -fsanitize=thread)

add_library(cuport::emulate ALIAS cuport_emulate)

# A copy in another project's tree has no tests.
if((PROJECT_IS_TOP_LEVEL OR CUPORT_RUNTIME_TESTS) AND EXISTS ${PROJECT_SOURCE_DIR}/test)
  enable_testing()
  add_subdirectory(test)
endif()
