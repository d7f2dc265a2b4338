# Builds the CUDA sources as C++ against the emulator, and tests them.
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)

# emulated(RESULT SOURCE...) gives a C++ file for each source, with its launches written as calls.
function(emulated result)
  set(files)
  foreach(source IN LISTS ARGN)
    get_filename_component(path ${source} ABSOLUTE)
    get_filename_component(name ${source} NAME)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    if(text MATCHES "<<<")
      string(REGEX REPLACE "([a-z_]+(<[0-9]+>)?)<<<([^;]*)>>>" "emulator::chevrons(\\1, \\3)" text "${text}")
      file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp CONTENT "#line 1 \"${path}\"\n${text}")
      list(APPEND files ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    else()
      set_source_files_properties(${path} PROPERTIES LANGUAGE CXX)
      list(APPEND files ${path})
    endif()
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

emulated(sources ${AXIAL_CUDA_SOURCES} ${PROJECT_SOURCE_DIR}/kernels/cuda/cudnn.cpp)
add_library(emulated_cuda STATIC ${sources} blas.cpp blas_lt.cpp convolution.cpp devices.cpp fibers.cpp gemm.cpp
                                 instructions.cpp memory.cpp streams.cpp)
target_include_directories(emulated_cuda PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(emulated_cuda PUBLIC axial::axial PRIVATE Boost::context)
# The backend comes first, as <axial/cuda.cuh> includes it only under nvcc. Packs are moved as words of another type.
target_compile_options(emulated_cuda INTERFACE -include axial/backend/cuda/backend.cuh PUBLIC -fno-strict-aliasing)
target_compile_definitions(emulated_cuda INTERFACE AXIAL_EMULATED)
axial_warnings(emulated_cuda)
join_sources(emulated_cuda all ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cpp ${PROJECT_SOURCE_DIR}/src/backend/cuda/*.cpp
             ${PROJECT_SOURCE_DIR}/src/ops/cuda_capture.cpp)
join_sources(emulated_cuda kernels ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cu)
join_sources(emulated_cuda emulator *.cpp)

emulated(sources ${all_tests})
join_tests(sources joined.cpp)
add_cuda_tests(emulated_tests ../cuda/main.cpp ${sources})
target_include_directories(emulated_tests PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(emulated_tests PRIVATE emulated_cuda)
target_compile_options(emulated_tests PRIVATE -O0)
foreach(order forward reverse)
  add_test(NAME runtime.cuda.${order} COMMAND emulated_tests)
  set_tests_properties(runtime.cuda.${order} PROPERTIES ENVIRONMENT "AXIAL_THREAD_ORDER=${order};OMP_NUM_THREADS=1" COST 200)
endforeach()

# add_emulated(NAME SOURCE LIBRARY...) builds a program of the project's against the emulator.
function(add_emulated name source)
  emulated(sources ${PROJECT_SOURCE_DIR}/${source})
  add_executable(emulated_${name} ${sources})
  target_link_libraries(emulated_${name} PRIVATE ${ARGN} emulated_cuda)
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_compile_options(emulated_${name} PRIVATE -O0)
  endif()
endfunction()

add_emulated(own_kernel examples/own_kernel.cu)
add_test(NAME runtime.cuda.own_kernel COMMAND emulated_own_kernel)
set_tests_properties(runtime.cuda.own_kernel PROPERTIES PASS_REGULAR_EXPRESSION "\\[\\[7, 3\\],\n \\[1, 3\\]\\]\n$")
add_emulated(decode_step examples/decode_step.cu)
add_test(NAME runtime.cuda.decode_step COMMAND emulated_decode_step)
set_tests_properties(runtime.cuda.decode_step PROPERTIES PASS_REGULAR_EXPRESSION "1, 1.*1.98415, 1.98415.*2.99971, 2.99971")

add_emulated(embed examples/minilm/cuda.cu embed_main)
set(one_test Embed.test_reads_windows_text_from_standard_input)
add_test(NAME runtime.cuda.minilm COMMAND ${embed_test} $<TARGET_FILE:emulated_embed> --cuda ${one_test})
add_test(NAME runtime.cuda.minilm.half COMMAND ${embed_test} $<TARGET_FILE:emulated_embed> --cuda --half ${one_test})
set_tests_properties(runtime.cuda.minilm runtime.cuda.minilm.half PROPERTIES SKIP_RETURN_CODE 77 COST 200)

# Under the sanitizers, its encoder would take an hour.
if(TARGET transcribe AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_emulated(transcribe examples/whisper/cuda.cu transcribe_main)
  set_target_properties(emulated_transcribe PROPERTIES EXCLUDE_FROM_ALL ON)
  set(one_test Transcribe.test_one_recording_with_and_without_a_beam)
  add_test(NAME emulated.whisper COMMAND ${transcribe_test} $<TARGET_FILE:emulated_transcribe> --cuda ${one_test})
  add_test(NAME emulated.whisper.half COMMAND ${transcribe_test} $<TARGET_FILE:emulated_transcribe> --cuda --half ${one_test})
  set_tests_properties(emulated.whisper emulated.whisper.half PROPERTIES SKIP_RETURN_CODE 77)
endif()

# The first is for trying the benchmark's code without a GPU, and the second times the host's share of the work.
add_emulated(bench benchmarks/gpu.cu minilm)
add_emulated(models benchmarks/gpu_models.cu)
set_target_properties(emulated_bench emulated_models PROPERTIES EXCLUDE_FROM_ALL ON)

# Never built: it tells clang-tidy how to read the other CUDA files.
file(GLOB others ${PROJECT_SOURCE_DIR}/static_tests/*/*.cu ${PROJECT_SOURCE_DIR}/runtime_tests/package/*.cu)
emulated(sources ${others})
join_tests(sources others.cpp)
add_library(emulated_others OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(emulated_others PRIVATE FIXED)
target_include_directories(emulated_others PRIVATE ${PROJECT_SOURCE_DIR}/static_tests)
target_link_libraries(emulated_others PRIVATE emulated_cuda)
