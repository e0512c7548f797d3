"""Plays a Python bot of any style on the arena's line protocol, with its chance seeded.

python3 adapter.py lines|kaggle|freecodecamp|rpscontest FILE

The adapter starts for every match, so it imports as little as it can.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import sys
import time

# Type checkers treat this name as true. Importing it from `typing` would cost time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from importlib.machinery import ModuleSpec
    from traceback import FrameSummary
    from types import CodeType, FrameType, TracebackType
    from typing import Any, NoReturn

# A sign is a throw's index in this list. As on Kaggle, Spock comes before lizard.
NAMES = ["rock", "paper", "scissors", "spock", "lizard"]
SIGNS = 5 if os.environ.get("RPS_VARIANT") == "lizard-spock" else 3
LETTERS = list("RPSKL"[:SIGNS])
ROUNDS = int(os.environ.get("RPS_ROUNDS", "1000"))
SEED = int(os.environ.get("RPS_BOT_SEED", "0"))
BOTS_FOLDER = os.path.dirname(os.path.abspath(sys.argv[-1]))
RANDOM_MODULES = ("random", "numpy.random")

# Kaggle tells an agent of these limits. The arena itself does the timing.
KAGGLE_TURN_SECONDS = 1
KAGGLE_OVERTIME_SECONDS = 60
KAGGLE_HELPERS = "kaggle_environments.envs.rps.utils"

STDIN = 0
STDOUT = 1
STDERR = 2

# How many of the innermost calls an error is shown with.
SHOWN_FRAMES = 2


def seed_module(module: Any) -> None:  # noqa: ANN401
    """Seeds a random module, and the generators that a bot makes with no seed."""
    # A bot's own file may be called random.py.
    if hasattr(module, "seed"):
        module.seed(SEED)
    if not hasattr(module, "SystemRandom"):
        return
    # `secrets` and numpy's `default_rng` draw their bytes from this too.
    source = module.Random(SEED + 1)
    module._urandom = lambda size: bytes(source.getrandbits(8) for _ in range(size))
    seed_with = module.Random.seed

    def seed(self: object, a: object = None, version: int = 2) -> None:
        seed_with(self, source.getrandbits(64) if a is None else a, version)

    module.Random.seed = seed
    module.seed = module._inst.seed


class SeedingFinder:
    """An import hook that seeds each random module if and when the bot imports it."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name not in RANDOM_MODULES:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_seed(module: object) -> None:
            load(module)
            seed_module(module)

        spec.loader.exec_module = load_and_seed
        return spec  # type: ignore[no-any-return]


def seed_random_modules() -> None:
    """Seeds the random modules that are loaded now, and those that are loaded later."""
    sys.meta_path.insert(0, SeedingFinder())
    for name in RANDOM_MODULES:
        if name in sys.modules:
            seed_module(sys.modules[name])


class AttributeDict(dict):  # type: ignore[type-arg]
    """A dict that can be read both as `observation.step` and `observation["step"]`."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        self.__dict__ = self


def reward(own: int, other: int) -> int:
    """Scores one round: 1 if the sign `own` wins, -1 if it loses, and 0 for a draw."""
    if own == other:
        return 0
    is_one_odd_and_one_even = own % 2 != other % 2
    winner = max(own, other) if is_one_odd_and_one_even else min(own, other)
    return 1 if winner == own else -1


def refuse_answer(complaint: str, function: object) -> NoReturn:
    """Ends the bot for an answer that is no throw, and says which function gave it."""
    code = getattr(function, "__code__", None)
    if code and is_bots_own(code.co_filename):
        place = f'File "{code.co_filename}", line {code.co_firstlineno}'
        print(f"  {place}, in {code.co_name}", file=sys.stderr)
    sys.exit(complaint)


def kaggle_signs(bot_globals: dict[str, Any], theirs: list[int]) -> Iterator[int]:
    """Yields a Kaggle agent's signs. The caller adds each reply to `theirs`."""
    functions = [value for value in bot_globals.values() if callable(value)]
    if not functions:
        sys.exit("the file has no function to call")
    agent = functions[-1]
    if isinstance(agent, type):
        example = "agent(observation, configuration)"
        sys.exit(f"the file ends with a class, not a function such as {example}")
    # Like Kaggle, the adapter passes only as many arguments as the agent takes.
    argument_count = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
    configuration = AttributeDict(
        signs=SIGNS,
        episodeSteps=ROUNDS + 1,  # Kaggle counts the state before the first round too.
        actTimeout=KAGGLE_TURN_SECONDS,
        agentTimeout=KAGGLE_OVERTIME_SECONDS,
        runTimeout=1200,
        tieRewardThreshold=20,
        __raw_path__=bot_globals["__file__"],
    )
    observation: dict[str, float] = {
        "remainingOverageTime": KAGGLE_OVERTIME_SECONDS,
        "step": 0,
        "reward": 0,
    }
    while True:
        arguments = [AttributeDict(**observation), configuration]
        started = time.monotonic()
        own = agent(*arguments[:argument_count])
        overrun = time.monotonic() - started - KAGGLE_TURN_SECONDS
        observation["remainingOverageTime"] -= max(0, overrun)
        if own is None:
            own = 0
        if not hasattr(own, "__index__") or own not in range(SIGNS):
            complaint = f"the agent returned {own!r}, not one of 0 to {SIGNS - 1}"
            refuse_answer(complaint, agent)
        sign = int(own)
        yield sign
        observation["reward"] += reward(sign, theirs[-1])
        observation["step"] = len(theirs)
        observation["lastOpponentAction"] = theirs[-1]


def letter_signs(
    choose: Callable[[str], object], theirs: list[int], complaint: str
) -> Iterator[int]:
    """Yields the signs of a bot that is given a letter and answers with a letter.

    `complaint` begins the message about an answer that is no throw.
    """
    while True:
        their_last = LETTERS[theirs[-1]] if theirs else ""
        own = choose(their_last)
        if own not in LETTERS:
            allowed = ", ".join(repr(letter) for letter in LETTERS)
            refuse_answer(f"{complaint} {own!r}, not one of {allowed}", choose)
        yield LETTERS.index(str(own))


def compile_bot(path: str) -> CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


def compile_without_unused_imports(path: str) -> CodeType:
    import ast

    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    used |= {"*", "player", "agent"}

    def is_needed(statement: ast.stmt) -> bool:
        if not isinstance(statement, (ast.Import, ast.ImportFrom)):
            return True
        names = {(each.asname or each.name).split(".")[0] for each in statement.names}
        return bool(names & used) or getattr(statement, "module", "") == "__future__"

    tree.body = [statement for statement in tree.body if is_needed(statement)]
    return compile(tree, path, "exec", dont_inherit=True)


def new_globals(module_name: str, path: str) -> dict[str, Any]:
    # Dataclasses and pickle look up a class's module by name, so the bot needs one.
    module = type(sys)(module_name)
    module.__file__ = path
    sys.modules[module_name] = module
    return vars(module)


def import_bot(path: str) -> dict[str, Any]:
    """Runs the bot's file, and returns its globals."""
    bot_globals = new_globals("__bot__", path)
    try:
        exec(compile_bot(path), bot_globals)
    except ModuleNotFoundError:
        # A bot that was written in a notebook often imports what only its trials and
        # charts need, or Kaggle's one helper. Neither has to be installed.
        new_globals(KAGGLE_HELPERS, __file__)["get_score"] = reward
        bot_globals = new_globals("__bot__", path)
        exec(compile_without_unused_imports(path), bot_globals)
    return bot_globals


def load_bot(style: str, path: str, theirs: list[int]) -> Iterator[int]:
    """Loads the bot's file, and returns the signs that the bot will throw."""
    if style == "kaggle":
        return kaggle_signs(import_bot(path), theirs)
    if style == "freecodecamp":
        return letter_signs(import_bot(path)["player"], theirs, "player returned")

    code = compile_bot(path)
    bot_globals = new_globals("__bot__", path)
    bot_globals["xrange"] = range  # rpscontest ran Python 2, which has xrange.

    def run_whole_script(their_last: str) -> object:
        bot_globals["input"] = their_last
        exec(code, bot_globals)
        # Some scripts play only if they are the main program.
        if "output" not in bot_globals and "__name__" in code.co_names:
            bot_globals["__name__"] = "__main__"
            exec(code, bot_globals)
        return bot_globals.get("output")

    return letter_signs(run_whole_script, theirs, "the script's output is")


def is_bots_own(path: str) -> bool:
    """Whether a file of code is the bot's, and not a library's or the adapter."""
    adapter = is_bots_own.__code__.co_filename
    if path == adapter or path.startswith("<") or "site-packages" in path:
        return False
    return os.path.abspath(path).startswith(BOTS_FOLDER + os.sep)


def print_own_frames(frames: list[FrameSummary]) -> None:
    import traceback

    own = [frame for frame in frames if is_bots_own(frame.filename)]
    sys.stderr.writelines(traceback.format_list(own[-SHOWN_FRAMES:]))


def print_error(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Prints an uncaught exception, with the lines of the bot's that led to it."""
    import traceback

    print_own_frames(traceback.extract_tb(trace))
    sys.stderr.writelines(traceback.format_exception_only(kind, error))


def print_place_and_exit(number: int, frame: FrameType | None) -> None:
    """Shows where the bot is when the arena stops it, as for taking too long."""
    import traceback

    print("Stopped at:", file=sys.stderr)  # launch.rs looks for these words.
    print_own_frames(traceback.extract_stack(frame))
    sys.stderr.flush()
    os._exit(1)


def import_from_bots_folder(style: str) -> None:
    """Puts the bot's folder on the import path, in place of the adapter's."""
    del sys.path[0]
    # Kaggle looks in the agent's folder last, whereas Python looks there first.
    if style == "kaggle":
        sys.path.append(BOTS_FOLDER)
    else:
        sys.path.insert(0, BOTS_FOLDER)


def run_as_script(path: str) -> None:
    """Runs a bot that prints its own throws, so that it need not flush them."""
    # Under `python3 -u`, each `print` would be two writes, and wake the arena twice.
    sys.stdout.reconfigure(line_buffering=True, write_through=False)  # type: ignore[union-attr]
    exec(compile_bot(path), new_globals("__main__", path))


def call_each_round(style: str, path: str) -> None:
    # The adapter keeps the arena's pipes to itself. The bot's input is empty, and what
    # the bot prints goes to standard error, so neither disturbs the protocol.
    from_arena = os.fdopen(os.dup(STDIN))
    to_arena = os.dup(STDOUT)
    os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN)
    os.dup2(STDERR, STDOUT)
    sys.stdout = sys.stderr

    theirs: list[int] = []
    signs = load_bot(style, path, theirs)
    for _ in range(ROUNDS):
        os.write(to_arena, f"{NAMES[next(signs)]}\n".encode())
        line = from_arena.readline()
        if not line:
            return
        theirs.append(NAMES.index(line.strip()))


def main(style: str, path: str) -> None:
    sys.argv = [path]
    sys.excepthook = print_error
    sys.dont_write_bytecode = True
    _signal.signal(_signal.SIGTERM, print_place_and_exit)
    import_from_bots_folder(style)
    seed_random_modules()
    if style == "lines":
        run_as_script(path)
    else:
        call_each_round(style, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
