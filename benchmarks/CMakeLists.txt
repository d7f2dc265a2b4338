find_package(benchmark REQUIRED)
set(BLA_VENDOR OpenBLAS)
find_package(BLAS REQUIRED)

add_executable(bench main.cpp kernels.cpp minilm.cpp)
target_link_libraries(bench PRIVATE minilm benchmark::benchmark BLAS::BLAS)
axial_warnings(bench)
