"""Accuracy, confidence and CPU seconds a column of the built-in naming.

For example: naming_accuracy.py business:open domains:given t2d-classes:classes --untitled
"""

import argparse
import time
from dataclasses import replace

from naming_sets import cases
from naming_weights import rank, report

from labelwright.learning.language_model import CHOICES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="SET:PROTOCOL")
    parser.add_argument("--model", choices=CHOICES, default=CHOICES[0])
    parser.add_argument("--untitled", action="store_true", help="withhold the files' names")
    asked = parser.parse_args()
    for run in asked.runs:
        started = time.process_time()
        tables = [
            rank(replace(case, title="") if asked.untitled else case, asked.model)
            for case in cases(*run.split(":"))
        ]
        seconds = (time.process_time() - started) / sum(table.case.sample.width for table in tables)
        print(f"{run}: {report(tables)}; {seconds:.2f} s of CPU a column", flush=True)


if __name__ == "__main__":
    main()
