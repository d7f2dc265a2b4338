# Copies the name and the sentence of each error struct into a table, from which the Sketch space reads them.
set(errors_header ${PROJECT_SOURCE_DIR}/include/axial/rules/errors.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${errors_header})
file(READ ${errors_header} text)
string(REPLACE ";" "\\x3B\"\"" text "${text}")
string(REGEX MATCHALL "struct [A-Za-z]+ {\n  static_assert[^\n]*\n[^\n]*" structs "${text}")
list(TRANSFORM structs REPLACE "struct ([A-Za-z]+) [^\"]*(\".*\")," "{\"\\1\", \\2},\n")
string(JOIN "" table ${structs})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/sentences.inc CONTENT "@table@" @ONLY)
