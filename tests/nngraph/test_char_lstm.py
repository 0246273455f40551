import re

from helpers import ROOT, th

WORDS = {"the", "quick", "sleepy", "small", "brave", "fox", "heron", "otter", "badger", "follows", "greets", "watches"}


def test_the_example_learns_to_spell():
    done = th(ROOT / "examples" / "char_lstm.lua", "-steps", 80, "-hidden", 48)
    assert done.returncode == 0, done.stderr
    first, last, sample = re.search(r"(\S+) at first, (\S+) at last\s+(.*)", done.stdout, re.DOTALL).groups()
    assert float(first) > 3 and float(last) < 0.6
    words = re.findall("[a-z]+", sample)
    assert sum(word in WORDS for word in words) > 0.8 * len(words) > 20
