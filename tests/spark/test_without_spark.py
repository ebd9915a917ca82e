import subprocess
import sys

SCRIPT = """
import sys
sys.modules["pyspark"] = None
from fibe import GiniSelector, LRSelector, MergeSelector
import fibe.spark
"""


def test_only_the_stages_need_pyspark_and_they_say_how_to_install_it():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    last_line = result.stderr.splitlines()[-1]
    assert last_line.startswith("ImportError") and "pip install pyspark" in last_line
