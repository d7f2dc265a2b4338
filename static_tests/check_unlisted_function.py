"""An elementwise function that is missing from fn::All must give one error, in bounded memory.

The arguments are the compiler, and flags that find Boost.
"""

import resource
import sys
import tempfile
from pathlib import Path

from check_errors import ERROR, compile_program

PROGRAM = """#include <axial/core.hpp>
using namespace axial;
struct Twice : detail::fn::Function<detail::fn::Floats, false> {
  template <class T> static T scalar(T a) { return a + a; }
};
auto example(const Data<Batch>& x) { return eval(detail::map<Twice>("twice", lazy(x)) + 1); }
"""


def main() -> int:
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "unlisted.cpp"
        source.write_text(PROGRAM)
        _, output = compile_program(sys.argv[1:], source)
    print(output)
    return 0 if len(ERROR.findall(output)) == 1 and "Add it to fn::All" in output else 1


if __name__ == "__main__":
    sys.exit(main())
