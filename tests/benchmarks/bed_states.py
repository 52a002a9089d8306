"""The room's state on real clips with a bed or a sofa: `python -m tests.benchmarks.bed_states`."""

from collections import Counter

from tabulate import tabulate

from tests.support import needs
from training.evaluation import bed_states
from vision.analysis import analyse
from vision.models.detector import Detector
from vision.room.states import State

if __name__ == "__main__":
    detector, labelled, counts, endings = Detector(), bed_states.read(), Counter(), Counter()
    for name, labels in labelled.items():
        analysis = analyse(needs.research("evaluate") / name, detector)
        counts += bed_states.tenths(labels, analysis)
        last = analysis.states[-1].state
        endings["right" if last is labels[-1].state else last.value] += 1
    true_states = [state for state in State if any(true is state for true, _ in counts)]
    rows = [(true, *(counts[true, given] / 10 for given in State)) for true in true_states]
    print(tabulate(rows, ("Seconds of", *State), "github"))
    right = sum(counts[state, state] for state in State) / counts.total()
    unknown = sum(counts[state, State.UNKNOWN] for state in State) / counts.total()
    print(f"Right {right:.0%} of the time, and unknown {unknown:.0%}. Of {len(labelled)} clips, these end: {endings}")
