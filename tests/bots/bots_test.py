"""The arena with bots in Python and other languages. `tests/bots/run` runs this."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

import kaggle_environments
from kaggle_environments.envs.rps import agents as samples

RPS = os.path.abspath(os.environ["RPS_BINARY"])
# Unbuffered output would hide a bot's missing flush.
os.environ.pop("PYTHONUNBUFFERED", None)


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"cells": cells})


# Ten hand-ins, by path. Each throws paper, and then what beats the opponent's last
# throw. Some have helpers and decoys beside the program.
BEAT_LAST = {
    "lines.py": """
def choose(last): return {"r": "paper", "p": "scissors", "s": "rock"}[last[0]]
def main():
    print("paper")
    while True: print(choose(input()))
if __name__ == "__main__": main()
""",
    "kaggle/main.py": """
from helper import beat  # No numpy, sys.stdin or input() here.
def mine(observation, configuration):
    print("thinking")
    return beat(observation.get("lastOpponentAction", 0))
""",
    "kaggle/helper.py": "def beat(sign): return (sign + 1) % 3",
    "kaggle/plot.py": "print('a chart')",
    "camp/RPS.py": """
def player(prev_play, history=[]):
    return {"": "P", "R": "P", "P": "S", "S": "R"}[prev_play]
""",
    "camp/RPS_game.py": "def human(prev_opponent_play): return input()",
    "camp/main.py": "import RPS, RPS_game\nprint(RPS.player(RPS_game.human('')))",
    "camp/test_module.py": "import RPS",
    "contest.py": """
if input == "": after = dict(zip("RPS", "PSR"))
output = after[input or "R"]
""",
    "numbers/bot.py": """
import numpy
def agent(o, c): return int(numpy.roll([0, 1, 2], -1)[o.get("lastOpponentAction", 0)])
""",
    "node/bot.js": """
const beat = require("beat");
console.log("paper");
require("readline").createInterface({ input: process.stdin })
    .on("line", (last) => console.log(beat[last]));
""",
    "node/node_modules/beat/index.js": """
module.exports = { rock: "paper", paper: "scissors", scissors: "rock" };
""",
    "notebook.ipynb": notebook(
        "!pip install numpy\nfrom not_installed import chart",
        "def player(prev_play): return AFTER[prev_play or 'R']",
        "AFTER = {'R': 'P', 'P': 'S', 'S': 'R'}",
        "chart(play(player, quincy, 1000))",
    ),
    "c.c": r"""#include <stdio.h>
int main(void) {
    char last[16] = "r";
    do { puts(*last == 'r' ? "p" : *last == 'p' ? "s" : "r"); fflush(stdout); }
    while (scanf("%15s", last) == 1);
}""",
    "cpp/linked.cpp": 'const char *opening() { return "rock"; }',
    "cpp/included.cpp": "const char *opening(); int unused;",
    "cpp/bot.cpp": """#include <iostream>
#include "included.cpp"
int main() {
    std::string last = opening();
    do std::cout << (last == "rock" ? "p" : last == "paper" ? "s" : "r") << std::endl;
    while (std::cin >> last);
}""",
    "java_12_Bot-1.java": """\ufeffpackage school.rps;
public class Bot {
    public static void main(String[] arguments) {
        System.out.println("paper");
        for (var in = new java.util.Scanner(System.in); in.hasNext();)
            System.out.println("psr".charAt("rps".indexOf(in.next().charAt(0))));
    }
}""",
}

# A Kaggle agent whose throws are a hash of everything that Kaggle gives an agent, so
# that any difference in the adapter changes them. It returns None in place of rock.
OBSERVER = """
from __future__ import annotations
import dataclasses, os, sys, zlib

@dataclasses.dataclass
class Memory:
    turns: int = 0

memory = Memory()
is_last = os.path.exists(sys.path[-1] + "/observer.py")

def agent(seen, rules):
    memory.turns += 1
    facts = [memory.turns, is_last, seen.step, seen["reward"], rules.signs]
    facts += [getattr(seen, "lastOpponentAction", None), seen.remainingOverageTime]
    facts += [rules.episodeSteps, rules.actTimeout, rules.agentTimeout]
    facts += [rules.runTimeout, rules.tieRewardThreshold]
    return zlib.crc32(repr(facts).encode()) % rules.signs or None

if __name__ == "__main__":
    raise AssertionError("an agent is not run as a script")
"""


# A bot that tries what Landlock alone would allow, on the test's own file, socket and
# process. It throws paper if all is refused, and otherwise crashes with what was not.
PROWLER = """
import ctypes, fcntl, mmap, os, resource, socket, subprocess
libc = ctypes.CDLL(None)
def call(function, *arguments):
    if function(*arguments) == -1: raise OSError
attempts = [
    "open(FILE).read()",
    "os.open(FILE, os.O_TRUNC | 3)",
    "os.truncate(FILE, 0)",
    "os.setxattr(FILE, 'user.mark', b'A')",
    "open(LIBRARY, 'w')",
    "socket.socket(socket.AF_UNIX).connect(SOCKET)",
    "socket.socket(type=socket.SOCK_DGRAM)",
    "os.kill(OTHER, 0)",
    "open(f'/proc/{OTHER}/environ')",
    "os.readlink(f'/proc/{OTHER}/cwd')",
    "call(libc.ptrace, 0x4206, OTHER, 0, 0)",
    "call(libc.process_vm_readv, OTHER, 0, 0, 0, 0, 0)",
    "resource.prlimit(OTHER, resource.RLIMIT_CORE, (0, 0))",
    "resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))",
    "os.setpriority(os.PRIO_PROCESS, OTHER, 19)",
    "os.sched_setaffinity(OTHER, os.sched_getaffinity(0))",
    "fcntl.fcntl(2, fcntl.F_SETOWN, OTHER)",
    "call(libc.inotify_init)",
    "os.memfd_create('hoard')",
    "mmap.mmap(-1, 4096)",
    "open('/dev/tty')",
    "subprocess.run('true', start_new_session=True)",
]
allowed = []
for attempt in attempts:
    try:
        eval(attempt)
        allowed.append(attempt)
    except (OSError, ValueError):
        pass
os.chmod(FILE, 0o777)
os.utime(FILE, (0, 0))
import library
def player(prev_play):
    assert not allowed, allowed
    return "P"
"""
NOBODY = 65534


def kaggle_sample_agents():
    """Returns each of Kaggle's sample agents as a file's name and its whole source."""
    module = Path(samples.__file__)
    shared = module.read_text().replace("from .utils import get_score", "")
    shared += module.with_name("utils.py").read_text()
    # The samples open at random. A fixed opening lets two runs be compared.
    shared += "\nrandom = type('Fixed', (), {'randrange': lambda *_: 1})\n"
    return {
        f"{name}.py": f"{shared}def agent(o, c): return agents[{name!r}](o, c)\n"
        for name in samples.agents
    }


class Arena(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def hand_in(self, files):
        """Writes each file's text to its path within the folder `class`."""
        for name, text in files.items():
            path = self.folder / "class" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def arena(self, flags):
        """Runs `rps arena`, and returns what it prints as JSON."""
        command = [RPS, "arena", "--json", *flags.split()]
        ran = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE)
        return json.loads(ran.stdout)

    def matches(self, flags):
        """Plays one match for each pair, and returns the entries of the log."""
        log = self.folder / "log"
        log.unlink(missing_ok=True)
        self.arena(f"{flags} --matches 1 --log log")
        return [json.loads(line) for line in log.read_text().splitlines()]

    def assert_all_beat_the_last_throw(self, entrants, count):
        played = self.matches(f"{entrants} --against cycle --rounds 6 --turn-time 30s")
        throws = [match["throws"][0] for match in played]
        self.assertEqual(throws, ["ppsrps"] * count, played)

    def test_every_style_and_language_plays_as_written(self):
        self.hand_in(BEAT_LAST)
        self.assert_all_beat_the_last_throw("--class class", 10)
        files = "class/contest.py class/kaggle/main.py class/camp/RPS.py class/c.c"
        self.assert_all_beat_the_last_throw(f"{files} class/notebook.ipynb", 5)

    def throws_on_kaggle(self, names, rounds, signs):
        """Plays two hand-ins in Kaggle's own environment, and returns their letters."""
        rules = {"episodeSteps": rounds + 1, "signs": signs}
        game = kaggle_environments.make("rps", rules, debug=True)
        steps = game.run([f"{self.folder}/class/{name}" for name in names])
        throws = ["", ""]
        # The first step is the state before any round.
        for step in steps[1:]:
            for seat in (0, 1):
                throws[seat] += "rpskl"[step[seat].action]
        return throws

    def test_the_adapter_agrees_with_kaggle(self):
        agents = kaggle_sample_agents()
        self.assertGreaterEqual(len(agents), 7)
        self.hand_in({**agents, "observer.py": OBSERVER})
        for variant, signs in [("classic", 3), ("lizard-spock", 5)]:
            for match in self.matches(f"--class class --rounds 40 --variant {variant}"):
                expected = self.throws_on_kaggle(match["bots"], 40, signs)
                self.assertEqual(match["throws"], expected, match["bots"])
                self.assertEqual(len(expected[0]), 40)

    def test_a_style_is_read_from_syntax_and_not_from_words(self):
        # Each of these throws paper, but only if it is run in the right style.
        sources = [
            "def player(n): return 'p'\nfor n in range(9): print(player(n))",
            "def agent(obs): return 'p'\nwhile True: print(agent(0)); input()",
            "output = 'paper'\nwhile True: print(output)",
            "def player(last): return 'P'\noutput = player(input)",
            "output = 'P'",
            "def player(input):\n output = 'P'\n return output",
            "class Bot:\n def __call__(self, o, c): return 1\nbot = Bot()",
            "import random\nrandom.seed(1)\ndef mine(a, b): return 1",
            "def agent(obs, conf): return 1\nif __name__ == '__main__': input()",
            "output = 0\ndef f(obs, conf):\n global output\n input = 1\n return input",
            "from kaggle_environments.envs.rps.utils import get_score as score\n"
            "import not_installed\ndef agent(o, c): return int(score(1, 0))",
            "def player(a, b): return 1\ndef agent(o, c): return player(o, c)",
            "def player(input): return 'P'\nif __name__ == '__main__': output = 'S'",
            "def unused(x): pass\nfor n in range(9): print('p')",
            "if __name__ == '__main__':\n output = 'P' if not input else 'P'",
            "from operator import neg as unused\nplayer = lambda last: 'P'",
            "# coding: shift_jis\noutput = 'P' * len('\u30bd')".encode("shift_jis"),
            "output = 'P'  # caf\xe9".encode("cp1252"),
            "output = 'P'\r\n".encode("utf-16"),
        ]
        self.hand_in({f"{index}.py": source for index, source in enumerate(sources)})
        for match in self.matches("--class class --against rock --rounds 2"):
            self.assertEqual(match["throws"], ["pp", "rr"], match)

    def test_a_verdict_says_what_keeps_a_function_from_being_called(self):
        trial = "n = int(input('Games? '))\nfor _ in range(n): print(player(''))"
        self.hand_in(
            {
                "ada.py": f"def player(prev_play): return 'P'\n{trial}",
                "bo.py": "class Bot:\n def move(self, last): return 'P'",
                "cy.py": "output = 'P'",
            }
        )
        table = self.arena("--class class --against rock --rounds 2 --matches 1")
        forfeits = {row["name"]: row["first_forfeit"] for row in table["standings"]}
        self.assertIn("Do not call input()", forfeits["ada.py"]["hint"])
        self.assertIn("ends with a class", forfeits["bo.py"]["error_output"][-1])

    def test_the_file_that_main_imports_is_the_one_that_is_graded(self):
        files = {
            "main.py": "from RPS import player\nprint(player(''))",
            "RPS_old.py": "def player(prev_play): return 'S'",
        }
        sources = {
            "ada": "def player(x):\n player.n = 1\n print(player.n)\n return 'P'",
            "bo": "def player(prev_play):\n return 'P' +",
        }
        for name, source in sources.items():
            self.hand_in({f"{name}/{file}": text for file, text in files.items()})
            self.hand_in({f"{name}/RPS.py": source})
        table = self.arena("--class class --against rock --rounds 2 --matches 1")
        rows = [(row["file"], row["style"], row["mean"]) for row in table["standings"]]
        self.assertEqual(rows, [("RPS.py", "freecodecamp", mean) for mean in (2, -2)])

    def test_a_kaggle_agent_has_overtime(self):
        self.hand_in({"a.py": "import time\ndef agent(o): time.sleep(o.step / 4)"})
        played = self.matches("--class class --bot rock --rounds 3 --turn-time 10ms")
        self.assertEqual(played[0]["throws"], ["rrr", "rrr"])

    def test_one_seed_gives_the_same_throws(self):
        sources = [
            "import random\ndef agent(o, c): return random.randrange(3)",
            "import numpy\ndef agent(o): return numpy.random.randint(3)",
            "import numpy\ndef agent(o): return numpy.random.default_rng().integers(3)",
            "import random\nrandom.seed()\nwhile True: print(random.choice('rps'))",
            "def agent(o): return hash(str(o.step)) % 3",
        ]
        self.hand_in({f"{index}.py": source for index, source in enumerate(sources)})
        node = "for (const _ of Array(30)) console.log('rps'[Math.random() * 3 | 0])"
        self.hand_in({"node.js": node})
        by_the_clock = """#include <stdio.h>
            #include <stdlib.h>
            #include <time.h>
            int main() { srand(time(0)); for (;;) printf("%c\\n", "rps"[rand() % 3]); }
        """
        self.hand_in({"c.c": by_the_clock, "cpp.cpp": by_the_clock})

        def throws(entrants, seed):
            flags = f"{entrants} --against rock --rounds 30 --seed {seed}"
            return {
                match["bots"][0]: match["throws"][0] for match in self.matches(flags)
            }

        first = throws("--class class", 1)
        self.assertEqual(throws("class/*", 1), first)
        for name, other in throws("--class class", 2).items():
            self.assertNotEqual(other, first[name], name)

    def test_java_is_reported_unless_it_seeds_itself(self):
        source = """class Bot { public static void main(String[] arguments) {
            var random = new java.util.Random(%s);
            while (true) System.out.println("rps".charAt(random.nextInt(3)));
        } }"""
        seed = 'Long.parseLong(System.getenv("RPS_BOT_SEED"))'
        self.hand_in({"ada.java": source % seed, "bo.java": source % ""})
        report = self.arena("--class class --rounds 50 --matches 1 --turn-time 30s")
        self.assertEqual(report["unrepeatable"], ["bo.java"])

    def test_the_sandbox_holds_for_root_and_for_an_ordinary_user(self):
        # The class lies in a virtual environment, of which only the code is readable.
        python = "/usr/bin/python3"
        subprocess.run([python, "-m", "venv", "--without-pip", self.folder], check=True)
        library = next(self.folder.glob("lib/*/site-packages")) / "library.py"
        library.touch()
        grades = self.folder / "grades"
        grades.write_text("marks")
        before = grades.stat()
        listener = self.enterContext(socket.socket(socket.AF_UNIX))
        listener.bind(f"{self.folder}/socket")
        listener.listen()
        rps = shutil.copy(RPS, self.folder)

        for user in [0, NOBODY] if os.getuid() == 0 else [os.getuid()]:
            other = self.enterContext(subprocess.Popen(["sleep", "60"], user=user))
            self.addCleanup(other.kill)
            names = f"FILE = '{grades}'; LIBRARY = '{library}'; OTHER = {other.pid}\n"
            names += f"SOCKET = '{self.folder}/socket'"
            hider = "import os\nos.mkdir('d', 0o300)\nopen('d/f', 'w')\noutput = 'P'"
            self.hand_in({"prowler.py": names + PROWLER, "hider.py": hider})
            (self.folder / "tmp").mkdir(exist_ok=True)
            for path in [self.folder, *self.folder.rglob("*")]:
                os.chown(path, user, -1, follow_symlinks=False)

            flags = "--class class --against rock --rounds 1 --matches 1 --json"
            variables = {"PATH": f"{self.folder}/bin:/usr/bin", "TMPDIR": "tmp"}
            output = subprocess.check_output(
                [rps, "arena", *flags.split()],
                cwd=self.folder,
                user=user,
                env=variables,
            )
            rows = {row["name"]: row for row in json.loads(output)["standings"]}
            self.assertEqual(rows["prowler.py"]["mean"], 1, rows)
            # Only root can see into a folder that its owner may not read.
            self.assertEqual(rows["hider.py"]["forfeits"], int(user != 0), rows)
            self.assertEqual(list((self.folder / "tmp").iterdir()), [])
            after = grades.stat()
            for field in ["st_mode", "st_mtime", "st_size"]:
                self.assertEqual(getattr(after, field), getattr(before, field))

    def test_advice_fits_the_language_and_the_cause(self):
        never_flushes = '#include <stdio.h>\nint main() { puts("r"); getchar(); }'
        # Each file has its source, and words that its verdict has to contain.
        cases = {
            "a.c": (never_flushes, "fflush"),
            "b.c": ("int main() {\noops }", "cc reported an error, at line 2 of b.c"),
            "c.py": (
                "import no_such\ndef agent(o): no_such.f()",
                "Install that module",
            ),
            "d.py": ("print 'rock'", "line 1 of d.py.*is Python 2"),
            "e.py": ("def agent(o, c): return 3", "returned 3, not one of 0 to 2"),
            "f.py": ("\ndef player(prev_play): pass", "line 2 of f.py.*returned None"),
            "g.py": ("while True: print('Your move?'); input()", "file=sys.stderr"),
            "h.py": ("def agent(o): return o.lastOpponentAction", "AttributeError"),
            "i.py": ("n = 2\noutput = 'RPS'[n/2]", "line 2 of i.py.*In Python 2"),
            "j.py": (
                "def player(prev_play):\n while 1: pass",
                "within.*line 2 of j.py",
            ),
            "k.js": ("\nnull.throw", "line 2 of k.js.*TypeError"),
            "l.ipynb": (notebook("", "def player(x):\n 1/0"), "line 2 of cell 2 of l"),
            "m.py": ("import socket\nsocket.socket()", "no network"),
            "n.py": ("hoard = b'x' * 150_000_000\noutput = 'P'", "over 100 MiB"),
            "o.py": ("def player(x)\n return 'R'", "SyntaxError(?!.*Python 2)"),
            "p.py": ("output = 'R' if 1 <> 2 else 'P'", "is Python 2"),
        }
        self.hand_in({name: source for name, (source, _) in cases.items()})
        flags = "--class class --check --memory 100M --turn-time 500ms --jobs 4"
        checks = self.arena(flags)["checks"]
        for check, (_, advice) in zip(checks, cases.values(), strict=True):
            verdict = f"{check['reason']} {check['error_output']} {check['hint']}"
            self.assertRegex(verdict, advice)
            self.assertNotIn("adapter.py", verdict)


if __name__ == "__main__":
    unittest.main()
