#include <axial/version.hpp>
#include <cstdio>

int main() { std::printf("%d.%d.%d\n", AXIAL_VERSION_MAJOR, AXIAL_VERSION_MINOR, AXIAL_VERSION_PATCH); }
