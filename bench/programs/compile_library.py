"""A benchmark workload: parse, compile, unparse and pickle files of the standard library."""

import ast
import itertools
import pathlib
import pickle
import sys
import sysconfig


def process(path: pathlib.Path) -> None:
    tree = ast.parse(path.read_bytes())
    compile(tree, str(path), "exec")
    ast.unparse(tree)
    pickle.loads(pickle.dumps(tree))


def main() -> None:
    sys.setrecursionlimit(10_000)
    library = pathlib.Path(sysconfig.get_path("stdlib"))
    skipped = {"test", "tests", "lib2to3"}
    paths = sorted(path for path in library.rglob("*.py") if skipped.isdisjoint(path.parts))
    for path in itertools.islice(itertools.cycle(paths), int(sys.argv[1])):
        process(path)


if __name__ == "__main__":
    main()
