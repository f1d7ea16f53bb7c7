"""Times `labelwright match` and Splink on 20,000 and 200,000 invented people in three lists, in one run.

    python benchmarks/linking_speed.py

Splink gets blocking rules and comparisons that were written for this table, and learns by EM with no labels.
"""

import csv
import json
import sys
import tempfile
from pathlib import Path

from linking_sets import people
from measure import LABELWRIGHT, run

SIZES = (20_000, 200_000)
#: Splink's F1 hardly changes from 0.9 to 0.999, and is three points lower at 0.5.
THRESHOLD = 0.99
MOST_GROWTH, MOST_MEGABYTES = 15, 2000


def link_with_splink(path: str) -> None:
    import duckdb
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on
    from splink import comparison_library as compare

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    read = "SELECT row_number() OVER () AS unique_id, * FROM read_csv(?, all_varchar = true)"
    connection.execute(f"CREATE TABLE people AS {read}", [path])
    # The town and the postcode would count the address twice more, and make one person of a household.
    names = [compare.NameComparison(name) for name in ("first_name", "last_name")]
    others = [compare.DamerauLevenshteinAtThresholds(name, [1, 2]) for name in ("street", "born")]
    rules = [block_on("born"), block_on("postcode"), block_on("street"), block_on("first_name", "last_name")]
    settings = SettingsCreator(
        "dedupe_only", comparisons=names + others, blocking_rules_to_generate_predictions=rules
    )
    linker = Linker(DuckDBAPI(connection).register("people"), settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match(
        [block_on("first_name", "last_name", "born")], 0.5
    )
    linker.training.estimate_u_using_random_sampling(1e6, seed=1)
    for rule in (block_on("first_name", "born"), block_on("last_name", "street")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=THRESHOLD)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD)
    for (group,) in connection.execute(
        f"SELECT cluster_id FROM {clusters.physical_name} ORDER BY unique_id"
    ).fetchall():
        print(json.dumps({"group": group}))


def main() -> None:
    seconds = []
    for size in SIZES:
        trial = people(size)
        with tempfile.TemporaryDirectory() as folder:
            table, output = Path(folder, "people.csv"), Path(folder, "groups.jsonl")
            with table.open("w", newline="") as file:
                rows = ([source, *row] for source, row in zip(trial.sources, trial.rows, strict=True))
                csv.writer(file).writerows([["source", *trial.header], *rows])
            ours = [*LABELWRIGHT, "match", table, "--format", "jsonl"]
            commands = {
                "Splink": [sys.executable, __file__, table],
                "Labelwright, one source": [*ours, "--ignore", "source"],
                "Labelwright, by source": [*ours, "--source", "source"],
            }
            for name, command in commands.items():
                cost = run(command, output)
                f1 = trial.f1([json.loads(line)["group"] for line in output.read_bytes().splitlines()])
                print(f"{size:,} rows, {name}: {cost}, F1 {f1:.1f}", flush=True)
        seconds.append(cost.seconds)
    print(f"Ten times the rows took {seconds[1] / seconds[0]:.1f} times as long.")
    if seconds[1] > MOST_GROWTH * seconds[0] or cost.peak_megabytes > MOST_MEGABYTES:
        sys.exit(f"That is over {MOST_GROWTH} times, or over {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    link_with_splink(sys.argv[1]) if sys.argv[1:] else main()
